#pragma once

#include <mixula/maths/type_list.hpp>
#include <mixula/potentials/evaluation.hpp>

namespace mixula {

/// x = centre + diag(scale) A^T A u. The dense factor is symmetric, so one product serves points and gradients alike.
struct Whitening {
  Table centre_and_scale{};  ///< Two rows.
  Rows factor{};             ///< A, with zero responses; no rows for a diagonal preconditioner.
};

/// A potential in the coordinates u. Any scheme is preconditioned by running on it.
template <class Inner>
struct Whitened : Either<GeneralPotential<Inner>, General, Summed>::Type {
  const Inner& inner;
  const Whitening& map;

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    const Table table = map.centre_and_scale;
    const bool dense = map.factor.count > 0;
    if (dense) at.space.template through<true>(at.x, map.factor, HalfSquare{}, 0, at.spare);
    at.space.set(at.spare, at.x, [&](Real u, int j, Real mixed) MIXULA_INLINE_LAMBDA {
      return fma(table.at<Real>(1, j), dense ? mixed : u, table.at<Real>(0, j));
    });
    const Real energy = mixula::evaluate(inner, At{at.space, at.spare, at.gradient, at.spare, at.batch});
    if constexpr (At::wants_gradient) {
      const auto scaled = [&](Real g, int j, Real /*old*/) MIXULA_INLINE_LAMBDA { return table.at<Real>(1, j) * g; };
      if (dense) {
        at.space.set(at.spare, at.gradient, scaled);
        at.space.template through<true>(at.spare, map.factor, HalfSquare{}, 0, at.gradient);
      } else {
        at.space.set(at.gradient, at.gradient, scaled);
      }
    }
    return energy;
  }
};

}  // namespace mixula
