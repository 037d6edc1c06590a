#pragma once

#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// ULA with the sum over a Linear potential's rows estimated from a batch, drawn with replacement. Each chain draws its
/// own: a shared batch would move the chains together, and hide its noise from every estimate.
struct Sgld {
  static constexpr Needs needs{.samples_rows = true};

  int batch_size;

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, position_of(chain), batch_size).times(Real(eta));
    diffuse(chain, eta, [&](Real x, Real /*y*/) MIXULA_INLINE_LAMBDA { return drift(x); });
  }
};

}  // namespace mixula::schemes
