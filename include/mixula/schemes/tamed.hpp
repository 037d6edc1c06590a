#pragma once

#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// ULA with the drift eta g / (1 + eta |g|), which is never longer than 1.
struct Tamed {
  static constexpr Needs needs{};

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto here = position_of(chain);
    const auto drift = gradient_at(potential, here).times(Real(eta)).tamed(here);
    diffuse(chain, eta, [&](Real x, Real /*y*/) MIXULA_INLINE_LAMBDA { return drift(x); });
  }
};

/// ULA with the drift eta g_j / (1 + eta |g_j|) in each coordinate.
struct TamedCoordinate {
  static constexpr Needs needs{};

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, position_of(chain)).times(Real(eta)).without_overflow();
    diffuse(chain, eta, [&](Real x, Real /*y*/) MIXULA_INLINE_LAMBDA {
      const Real entry = drift(x);
      return entry * reciprocal(Real(1) + abs(entry));
    });
  }
};

}  // namespace mixula::schemes
