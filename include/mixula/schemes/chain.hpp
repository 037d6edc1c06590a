// What a scheme sees. A back end supplies a Chain: one chain, or a pack of them, held wherever suits the hardware. Each
// coordinate has a position x, and for a scheme that asks for it a second value y.
//   Real                          the number type
//   squared_norm()                |x|^2
//   seek(k)                       selects the noise of step k
//   sweep<Writes>(visit, source)  calls visit(x, y, noise) for each coordinate, and sums what it returns, if anything
//   exponential()                 one Exp(1) value for the chain and step
// For a coupled potential it has further vectors:
//   space, vector<Slot>()         what potentials/evaluation.hpp works with
//   visited<Slot>()               during a sweep, a vector's entry at the coordinate being visited
//   kept_energy                   a value that a scheme may carry from step to step
#pragma once

#include <mixula/potentials/structure.hpp>
#include <mixula/random/counter.hpp>

namespace mixula {

enum class Writes { nothing, position, second, both };

template <Writes What>
inline constexpr bool writes_position = What == Writes::position || What == Writes::both;

template <Writes What>
inline constexpr bool writes_second = What == Writes::second || What == Writes::both;

enum class Slot { position, second, gradient, proposed_gradient, spare };

struct NoNoise {};

template <class Scalar>
struct Normals {
  Scalar variance;
  Purpose purpose = Purpose::step;
  int steps_ahead = 0;
};

/// scale times p-generalised normals. Each try has a counter of its own, so a rejection moves no other draw.
template <class Scalar>
struct GeneralisedNormals {
  Scalar p;
  Scalar scale;
};

/// What a scheme asks of its chain.
struct Needs {
  int vectors = 1;
  bool keeps_second = false;  ///< Between walks. Otherwise y is undefined until a walk writes it.
  bool may_reject = false;    ///< A step then returns 1 if it was accepted, else 0.
  bool samples_rows = false;
};

/// What decides how much a chain holds.
struct Footprint {
  Needs needs{};
  Structure structure = Structure::radial;
  bool whitens = false;

  [[nodiscard]] MIXULA_HD constexpr bool coupled() const {
    return whitens || structure == Structure::summed || structure == Structure::general;
  }

  /// Where a vector from the gradient on lies, among those that are in use.
  [[nodiscard]] MIXULA_HD constexpr int place_of(Slot slot) const {
    return slot == Slot::gradient ? 0 : (slot == Slot::spare && needs.may_reject ? 2 : 1);
  }

  [[nodiscard]] MIXULA_HD constexpr int further_vectors() const {
    return coupled() ? place_of(Slot::spare) + (whitens ? 1 : 0) : 0;
  }
};

template <class T>
inline constexpr bool is_void = false;
template <>
inline constexpr bool is_void<void> = true;

/// A point at which a potential can be evaluated: coordinate(x, y) in each coordinate. A coupled potential
/// reads it from the vector `Held`.
template <class Chain, class Coordinate, Slot Held = Slot::gradient>
struct Point {
  using Real = typename Chain::Real;
  static constexpr Slot slot = Held;

  Chain& chain;
  Coordinate coordinate;
  Real r2;

  [[nodiscard]] MIXULA_HD Real squared_norm() const { return r2; }

  template <class Term>
  MIXULA_HD Real sum(const Term& term) const {
    return chain.template sweep<Writes::nothing>(
        [&](Real x, Real y, Real /*noise*/) MIXULA_INLINE_LAMBDA { return term(coordinate(x, y)); }, NoNoise{});
  }
};

template <class Chain, class Real = typename Chain::Real>
MIXULA_HD auto position_of(Chain& chain) {
  const auto position = [](Real x, Real /*y*/) MIXULA_INLINE_LAMBDA { return x; };
  return Point<Chain, decltype(position), Slot::position>{chain, position, chain.squared_norm()};
}

template <class Chain, class Real>
MIXULA_HD auto second_of(Chain& chain, Real squared_norm) {
  const auto second = [](Real /*x*/, Real y) MIXULA_INLINE_LAMBDA { return y; };
  return Point<Chain, decltype(second), Slot::second>{chain, second, squared_norm};
}

/// Sets y = value(x, noise), and returns it as a point.
template <class Chain, class Value, class Source, class Real = typename Chain::Real>
MIXULA_HD auto set_second(Chain& chain, const Value& value, const Source& source) {
  const auto write = [&](Real x, Real& y, Real noise) MIXULA_INLINE_LAMBDA {
    y = value(x, noise);
    return y * y;
  };
  return second_of(chain, chain.template sweep<Writes::second>(write, source));
}

/// The increment is formed first: added to x one at a time, a small drift would be rounded away.
template <class Real>
MIXULA_HD Real displaced(Real x, Real noise, Real drift) {
  return x + (noise - drift);
}

/// The Langevin move: x += sqrt(2 eta) z - drift(x, y).
template <class Chain, class Scalar, class Drift, class Real = typename Chain::Real>
MIXULA_HD void diffuse(Chain& chain, Scalar eta, const Drift& drift) {
  chain.template sweep<Writes::position>([&](Real& x, Real y, Real noise)
                                             MIXULA_INLINE_LAMBDA { x = displaced(x, noise, drift(x, y)); },
                                         Normals<Scalar>{eta + eta});
}

}  // namespace mixula
