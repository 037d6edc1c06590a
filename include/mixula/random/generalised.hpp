// The p-generalised normal, with density proportional to exp(-|x|^p / p), for p >= 1.
#pragma once

#include <mixula/random/normal.hpp>

namespace mixula {

template <class Real>
struct Attempt {
  Real value;
  Real rejected;  ///< 1 or 0.
};

/// One try at V (p G)^(1/p), with V uniform on (-1, 1) and G a gamma variate of shape 1 + 1/p by Marsaglia and Tsang's
/// method. At least 95% succeed. Each word is read as a signed integer.
template <class Real, class Scalar>
MIXULA_HD Attempt<Real> attempt_generalised_normal(Real radius_word, Real angle_word, Real test_word, Real size_word,
                                                   Scalar p) {
  const Scalar inverse_p = reciprocal(p);
  const Scalar d = inverse_p + Scalar(2.0 / 3);
  const Real z = box_muller(radius_word, angle_word, Real(1)).first;
  const Real root = max(fma(z, Real(reciprocal(sqrt(9 * d))), Real(1)), Real(Maths<Scalar>::smallest_normal));
  const Real log2_cube = Real(3) * log2_of_normal(root);
  const Real bound = fma(Real(d), fma(Real(ln2), log2_cube, Real(1) - root * root * root), Real(0.5) * z * z);
  const Real test = Real(ln2) * log2_of_normal(uniform_of(test_word));
  const Real size = exp2_flushing((log2_cube + Real(log2(p * d))) * Real(inverse_p));
  return {fma(size_word, Real(0x1p-31), Real(0x1p-32)) * size, select(test < bound, Real(0), Real(1))};
}

}  // namespace mixula
