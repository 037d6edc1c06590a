// The energy and the whole gradient of one chain. A back end supplies a Space, which works on a chain's Vectors:
//   dim()
//   sum(x, term)                                 the sum of term(x_j, j)
//   entry(x, j)
//   set(out, x, value)                           out_j = value(x_j, j, out_j)
//   through<Adds>(x, rows, link, batch, out)     the sum of link(<row, x>, response).value, and out = its gradient;
//                                                with a batch, estimated from that many rows picked for chain and step
//   with_views(x, out, use)                      use(view of x, view of out)
#pragma once

#include <mixula/potentials/structure.hpp>
#include <mixula/potentials/table.hpp>

namespace mixula {

enum class Wanted { energy, gradient, both };

/// What a Summed or Linear potential is given. The returned energy is ignored unless it is wanted.
template <Wanted What, class Space>
struct Evaluation {
  using Real = typename Space::Real;
  using Vector = typename Space::Vector;
  static constexpr Wanted wanted = What;
  static constexpr bool wants_energy = What != Wanted::gradient;
  static constexpr bool wants_gradient = What != Wanted::energy;

  Space& space;
  const Vector& x;
  Vector& gradient;
  Vector& spare;  ///< For a preconditioner alone.
  int batch;

  [[nodiscard]] MIXULA_HD int dim() const { return space.dim(); }
  [[nodiscard]] MIXULA_HD Real coordinate(int j) const { return space.entry(x, j); }

  /// The sum of term(x_j, j).
  template <class Term>
  MIXULA_HD Real sum(const Term& term) const {
    return space.sum(x, term);
  }

  /// As sum(), for a term of the energy that the gradient does not need.
  template <class Term>
  MIXULA_HD Real energy_sum(const Term& term) const {
    if constexpr (wants_energy) {
      return space.sum(x, term);
    } else {
      return Real(0);
    }
  }

  /// g_j = value(x_j, j)
  template <class Value>
  MIXULA_HD void set_gradient(const Value& value) const {
    update_gradient([&](Real at, int j, Real /*old*/) MIXULA_INLINE_LAMBDA { return value(at, j); });
  }

  /// g_j = value(x_j, j, g_j)
  template <class Value>
  MIXULA_HD void update_gradient(const Value& value) const {
    if constexpr (wants_gradient) space.set(gradient, x, value);
  }

  /// Returns the sum over rows of link(<row, x>, response), and sets the gradient to that of the sum.
  template <class Function>
  MIXULA_HD Real through(const Rows& rows, const Function& link) const {
    return space.template through<wants_gradient>(x, rows, link, wants_energy ? 0 : batch, gradient);
  }
};

/// A view in which one coordinate changes.
template <class View>
struct DualView {
  using Real = Dual<typename View::Real>;

  const View& view;
  int changing;

  [[nodiscard]] MIXULA_HD int size() const { return view.size(); }
  MIXULA_HD Real operator[](int j) const { return {view[j], typename View::Real(j == changing ? 1 : 0)}; }
};

template <GeneralPotential Potential, class View, class Gradient>
MIXULA_HD void write_gradient(const Potential& potential, const View& x, Gradient& gradient) {
  if constexpr (requires { potential.gradient(x, gradient); }) {
    potential.gradient(x, gradient);
  } else {
    for (int j = 0; j < x.size(); ++j) gradient.set(j, potential.energy(DualView<View>{x, j}).rate);
  }
}

/// Evaluates a potential of any structure.
template <class Potential, class At, class Real = typename At::Real>
MIXULA_HD Real evaluate(const Potential& potential, const At& at) {
  if constexpr (requires { potential.evaluate(at); }) {
    return potential.evaluate(at);
  } else if constexpr (RadialPotential<Potential>) {
    const Real r2 = at.sum([](Real x, int /*j*/) MIXULA_INLINE_LAMBDA { return x * x; });
    const Real slope = At::wants_gradient ? slope_of(potential, r2) : Real(0);
    at.set_gradient([&](Real x, int /*j*/) MIXULA_INLINE_LAMBDA { return slope * x; });
    return At::wants_energy ? potential.energy(r2) : Real(0);
  } else if constexpr (SeparablePotential<Potential>) {
    at.set_gradient([&](Real x, int /*j*/) MIXULA_INLINE_LAMBDA { return derivative_of(potential, x); });
    return at.energy_sum([&](Real x, int /*j*/) MIXULA_INLINE_LAMBDA { return potential.energy(x); });
  } else {
    return at.space.with_views(at.x, at.gradient, [&]<class View>(const View& x, auto& gradient) MIXULA_INLINE_LAMBDA {
      typename View::Real energy(0);
      if constexpr (At::wants_energy) energy = potential.energy(x);
      if constexpr (At::wants_gradient) write_gradient(potential, x, gradient);
      return energy;
    });
  }
}

}  // namespace mixula
