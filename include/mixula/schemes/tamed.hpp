#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::schemes {

/// ULA with the drift eta g / (1 + eta |g|), which is never longer than 1.
struct Tamed {
  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, chain).times(Real(eta));
    chain.diffuse(eta + eta, drift.tamed(chain));
  }
};

/// ULA with the drift eta g_j / (1 + eta |g_j|) in each coordinate.
struct TamedCoordinate {
  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, chain).times(Real(eta)).without_overflow();
    chain.diffuse(eta + eta, [&drift](Real x) {
      const Real entry = drift(x);
      return entry * reciprocal(Real(1) + abs(entry));
    });
  }
};

}  // namespace mixula::schemes
