#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::schemes {

/// x += sqrt(2 eta) z - eta grad U(x).
struct Ula {
  template <class Potential, class Chain, class Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Real eta) const {
    const auto drift = gradient_at(potential, chain).times(eta);
    chain.diffuse(eta + eta, drift);
  }
};

}  // namespace mixula::schemes
