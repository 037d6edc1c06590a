#pragma once

#include <mixula/potentials/evaluation.hpp>
#include <mixula/potentials/gen_gaussian.hpp>

namespace mixula::potentials {

/// sum_j |w_j / scale|^q / q over the weights; flat if the scale is infinite.
struct WeightPrior {
  double inverse_scale;
  double q;

  template <class Real>
  MIXULA_HD Real energy(Real w) const {
    const Real t = w * Real(inverse_scale);
    return q == 2 ? Real(0.5) * t * t : GenGaussian{{}, q}.energy(t);
  }

  template <class Real>
  MIXULA_HD Real derivative(Real w) const {
    const Real t = w * Real(inverse_scale);
    return Real(inverse_scale) * (q == 2 ? t : GenGaussian{{}, q}.derivative(t));
  }
};

template <class Real>
struct Logit {
  Real softplus;  ///< log(1 + e^z)
  Real sigmoid;
};

template <class Real>
MIXULA_HD Logit<Real> logit_of(Real z) {
  const Real small = exp2_flushing(abs(z) * Real(-1 / ln2));
  const Real sum = Real(1) + small;
  return {fma(Real(ln2), log2_of_normal(sum), max(z, Real(0))), select(z < Real(0), small, Real(1)) * reciprocal(sum)};
}

/// U(w) = sum_i log(1 + exp(z_i)) - y_i z_i, with z = X w, plus the prior.
struct LogisticRegression : Linear {
  Rows data;
  WeightPrior prior;

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    const Real misfit = at.through(data, [](Real z, Real y) MIXULA_INLINE_LAMBDA {
      if constexpr (At::wants_energy) {
        const Logit<Real> logit = logit_of(z);
        return Link<Real>{logit.softplus - y * z, logit.sigmoid - y};
      } else {
        // An overflow gives the right limit here.
        return Link<Real>{Real(0), reciprocal(Real(1) + exp2_flushing(z * Real(-1 / ln2))) - y};
      }
    });
    at.update_gradient([&](Real w, int /*j*/, Real g) MIXULA_INLINE_LAMBDA { return g + prior.derivative(w); });
    return misfit + at.energy_sum([&](Real w, int /*j*/) MIXULA_INLINE_LAMBDA { return prior.energy(w); });
  }
};

/// U(w) = |y - X w|^2 / (2 sigma^2) plus the prior. An unknown sigma is the last coordinate, as s = log sigma, and adds
/// (N - 1) s and its own prior. The rows may be a QR reduction of the data.
struct LinearRegression : Linear {
  enum class Scale { known, flat, half_cauchy };

  Rows data;
  WeightPrior prior;
  Scale scale;
  double log_width;     ///< Of a known sigma, or of its half-Cauchy prior.
  double observations;  ///< N
  double unexplained;   ///< The part of |y - X w|^2 / 2 that the rows leave out.

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    const int weights = scale == Scale::known ? at.dim() : at.dim() - 1;
    const Real s = scale == Scale::known ? Real(log_width) : at.coordinate(weights);
    const Real precision = exp(Real(-2) * s);
    const Real misfit = precision * (at.through(data, HalfSquare{}) + Real(unexplained));
    Link<Real> of_scale{Real(0), Real(observations - 1)};
    if (scale != Scale::known) of_scale.value = of_scale.rate * s;
    if (scale == Scale::half_cauchy) {
      const Logit<Real> logit = logit_of(Real(2) * (s - Real(log_width)));
      of_scale = {of_scale.value + logit.softplus, fma(Real(2), logit.sigmoid, of_scale.rate)};
    }
    at.update_gradient([&](Real w, int j, Real g) MIXULA_INLINE_LAMBDA {
      return j < weights ? fma(precision, g, prior.derivative(w)) : of_scale.rate - misfit - misfit;
    });
    return misfit + of_scale.value +
           at.energy_sum([&](Real w, int j) MIXULA_INLINE_LAMBDA { return j < weights ? prior.energy(w) : Real(0); });
  }
};

}  // namespace mixula::potentials
