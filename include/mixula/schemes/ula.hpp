#pragma once

#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// x += sqrt(2 eta) z - eta grad U(x).
struct Ula {
  static constexpr Needs needs{};

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, position_of(chain)).times(Real(eta));
    diffuse(chain, eta, [&](Real x, Real /*y*/) MIXULA_INLINE_LAMBDA { return drift(x); });
  }
};

}  // namespace mixula::schemes
