#pragma once

#include <mixula/potentials/structure.hpp>

/// Double wells on a ring, each tied to the next: U = sum_j (x_j^2 - 1)^2 / 4 + coupling (x_(j+1) - x_j)^2 / 2.
struct Lattice : mixula::General {
  double coupling = 1;

  template <class View, class Real = typename View::Real>
  MIXULA_HD Real energy(const View& x) const {
    Real total(0);
    for (int j = 0; j < x.size(); ++j) {
      const Real well = x[j] * x[j] - Real(1);
      const Real stretch = x[(j + 1) % x.size()] - x[j];
      total = total + Real(0.25) * well * well + Real(coupling / 2) * stretch * stretch;
    }
    return total;
  }

  /// Optional. Without it, the gradient takes an evaluation of the energy for each coordinate.
  template <class View, class Gradient, class Real = typename View::Real>
  MIXULA_HD void gradient(const View& x, Gradient& g) const {
    const int n = x.size();
    for (int j = 0; j < n; ++j) {
      const Real bend = x[j] + x[j] - x[(j + 1) % n] - x[(j + n - 1) % n];
      g.set(j, x[j] * (x[j] * x[j] - Real(1)) + Real(coupling) * bend);
    }
  }
};
