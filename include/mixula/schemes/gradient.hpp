// Energies and gradients as a scheme takes them, whatever the potential's structure.
#pragma once

#include <mixula/potentials/evaluation.hpp>
#include <mixula/schemes/chain.hpp>

namespace mixula {

/// Limits a drift to a size whose square can still be summed. Taming makes no difference between such sizes.
template <class Real>
MIXULA_HD Real capped(Real drift) {
  constexpr double cap = sizeof(typename Maths<Real>::Scalar) == sizeof(float) ? 1e15 : 1e150;
  return min(max(drift, Real(-cap)), Real(cap));
}

/// A multiple of grad U at one point, evaluated coordinate by coordinate.
template <class Real>
struct RadialGradient {
  Real slope;

  MIXULA_HD Real operator()(Real x) const { return slope * x; }
  [[nodiscard]] MIXULA_HD RadialGradient times(Real factor) const { return {slope * factor}; }

  [[nodiscard]] MIXULA_HD RadialGradient without_overflow() const { return {capped(slope)}; }

  /// This over 1 + its norm.
  template <class Point>
  MIXULA_HD RadialGradient tamed(const Point& point) const {
    const Real bounded = capped(slope);
    return {bounded * reciprocal(Real(1) + abs(bounded) * sqrt(point.squared_norm()))};
  }
};

template <class Real, class Entry>
struct EntrywiseGradient {
  Entry entry_at;
  Real scale;

  MIXULA_HD Real operator()(Real x) const { return scale * entry_at(x); }
  [[nodiscard]] MIXULA_HD EntrywiseGradient times(Real factor) const { return {entry_at, scale * factor}; }

  [[nodiscard]] MIXULA_HD auto without_overflow() const {
    return [*this](Real x) { return capped((*this)(x)); };
  }

  template <class Point>
  MIXULA_HD auto tamed(const Point& point) const {
    const auto bounded = without_overflow();
    const Real norm = sqrt(point.sum([&bounded](Real x) {
      const Real entry = bounded(x);
      return entry * entry;
    }));
    return [bounded, factor = reciprocal(Real(1) + norm)](Real x) { return factor * bounded(x); };
  }
};

/// What an earlier evaluation left in one of the chain's vectors.
template <Slot Where, class Chain, class Real = typename Chain::Real>
MIXULA_HD auto stored_gradient(Chain& chain) {
  const auto entry = [&chain](Real /*x*/) MIXULA_INLINE_LAMBDA { return chain.template visited<Where>(); };
  return EntrywiseGradient<Real, decltype(entry)>{entry, Real(1)};
}

template <Wanted What, Slot Into, class Potential, class Point, class Real = typename Point::Real>
MIXULA_HD Real evaluate_at(const Potential& potential, const Point& point, int batch = 0) {
  auto& chain = point.chain;
  auto& x = chain.template vector<Point::slot>();
  if constexpr (Point::slot == Slot::gradient) {
    static_assert(What == Wanted::energy, "a computed point borrows the gradient's vector");
    chain.space.set(x, chain.template vector<Slot::second>(),
                    [](Real y, int /*j*/, Real /*old*/) MIXULA_INLINE_LAMBDA { return y; });
    chain.space.set(x, chain.template vector<Slot::position>(),
                    [&](Real at, int /*j*/, Real y) MIXULA_INLINE_LAMBDA { return point.coordinate(at, y); });
  }
  return evaluate(potential, Evaluation<What, decltype(chain.space)>{chain.space, x, chain.template vector<Into>(),
                                                                     chain.template vector<Slot::spare>(), batch});
}

/// With a batch, the sum over a Linear potential's rows is estimated from that many.
template <class Potential, class Point, class Real = typename Point::Real>
MIXULA_HD auto gradient_at(const Potential& potential, const Point& point, [[maybe_unused]] int batch = 0) {
  if constexpr (RadialPotential<Potential>) {
    return RadialGradient<Real>{slope_of(potential, point.squared_norm())};
  } else if constexpr (SeparablePotential<Potential>) {
    const auto entry = [&potential](Real x) MIXULA_INLINE_LAMBDA { return derivative_of(potential, x); };
    return EntrywiseGradient<Real, decltype(entry)>{entry, Real(1)};
  } else {
    evaluate_at<Wanted::gradient, Slot::gradient>(potential, point, batch);
    return stored_gradient<Slot::gradient>(point.chain);
  }
}

template <class Potential, class Point, class Real = typename Point::Real>
MIXULA_HD Real energy_at(const Potential& potential, const Point& point) {
  if constexpr (RadialPotential<Potential>) {
    return potential.energy(point.squared_norm());
  } else if constexpr (SeparablePotential<Potential>) {
    return point.sum([&potential](Real x) { return potential.energy(x); });
  } else {
    return evaluate_at<Wanted::energy, Slot::gradient>(potential, point);
  }
}

template <class Real, class Gradient>
struct Survey {
  Real energy;
  Gradient gradient;
};

template <class Real, class Gradient>
MIXULA_HD Survey<Real, Gradient> survey_of(Real energy, Gradient gradient) {
  return {energy, gradient};
}

/// Both at once, which a coupled potential does in one pass.
template <Slot Into, class Potential, class Point>
MIXULA_HD auto survey_at(const Potential& potential, const Point& point) {
  if constexpr (CoupledPotential<Potential>) {
    return survey_of(evaluate_at<Wanted::both, Into>(potential, point), stored_gradient<Into>(point.chain));
  } else {
    return survey_of(energy_at(potential, point), gradient_at(potential, point));
  }
}

/// Returns U at the chain's position, and on request leaves grad U in its second vector.
template <class Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD Real inspect(const Potential& potential, Chain& chain, bool with_gradient) {
  if (!with_gradient) return energy_at(potential, position_of(chain));
  const auto here = survey_at<Slot::gradient>(potential, position_of(chain));
  set_second(chain, [&](Real x, Real /*noise*/) MIXULA_INLINE_LAMBDA { return here.gradient(x); }, NoNoise{});
  return here.energy;
}

}  // namespace mixula
