#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::schemes {

/// x += sqrt(2 eta) z - eta grad U(x).
struct Ula {
  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, chain).times(Real(eta));
    chain.diffuse(eta + eta, drift);
  }
};

}  // namespace mixula::schemes
