#pragma once

#include <mixula/potentials/gen_gaussian.hpp>
#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// The perturbation mu xi, with xi p-generalised normal and new at each step.
struct Smoothing {
  double p = 2;
  double mu = 0;  ///< Zero means sqrt(eta), step by step.

  template <class Scalar>
  [[nodiscard]] MIXULA_HD Scalar width(Scalar eta) const {
    return mu > 0 ? Scalar(mu) : sqrt(eta);
  }

  /// Sets y = value(x, scale xi), and returns it as a point.
  template <class Chain, class Scalar, class Value>
  MIXULA_HD auto perturb(Chain& chain, Scalar scale, const Value& value) const {
    const auto draw = [&](const auto& source)
                          MIXULA_INLINE_LAMBDA { return set_second(chain, value, source).squared_norm(); };
    return second_of(chain, p == 2 ? draw(Normals<Scalar>{scale * scale, Purpose::smoothing})
                                   : draw(GeneralisedNormals<Scalar>{Scalar(p), scale}));
  }
};

/// ULA with the gradient taken at x + mu xi.
struct Smoothed {
  static constexpr Needs needs{.vectors = 2};

  Smoothing smoothing;

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto perturbed = smoothing.perturb(chain, smoothing.width(eta),
                                             [](Real x, Real offset) MIXULA_INLINE_LAMBDA { return x + offset; });
    const auto drift = gradient_at(potential, perturbed).times(Real(eta));
    diffuse(chain, eta, [&](Real /*x*/, Real y) MIXULA_INLINE_LAMBDA { return drift(y); });
  }
};

/// The same smoothed gradient on average, from two energies: (U(x + mu xi) - U(x - mu xi)) / (2 mu) times the score
/// sign(xi) |xi|^(p - 1). Its variance grows with dim, so the step must fall like 1 / dim.
struct ZerothOrder {
  static constexpr Needs needs{.vectors = 2};

  Smoothing smoothing;

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const Scalar mu = smoothing.width(eta);
    smoothing.perturb(chain, Scalar(1), [](Real /*x*/, Real xi) MIXULA_INLINE_LAMBDA { return xi; });
    const auto energy_along = [&](Real reach) MIXULA_INLINE_LAMBDA {
      const auto moved = [reach](Real x, Real xi) MIXULA_INLINE_LAMBDA { return fma(reach, xi, x); };
      return energy_at(potential, point_for<Potential>(chain, moved));
    };
    const Real rate = (energy_along(Real(mu)) - energy_along(Real(-mu))) * Real(eta * reciprocal(mu + mu));
    const potentials::GenGaussian law{{}, smoothing.p};
    diffuse(chain, eta, [&](Real /*x*/, Real xi) MIXULA_INLINE_LAMBDA {
      return rate * (smoothing.p == 2 ? xi : law.derivative(xi));
    });
  }

 private:
  /// Only a radial potential reads the norm, which costs a sweep.
  template <class Potential, class Chain, class Coordinate, class Real = typename Chain::Real>
  static MIXULA_HD auto point_for(Chain& chain, const Coordinate& coordinate) {
    Point<Chain, Coordinate> point{chain, coordinate, Real(0)};
    if constexpr (RadialPotential<Potential>) point.r2 = point.sum([](Real v) MIXULA_INLINE_LAMBDA { return v * v; });
    return point;
  }
};

}  // namespace mixula::schemes
