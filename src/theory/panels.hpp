// Functions of one variable, held by their values at the Gauss-Legendre nodes of panels.
#pragma once

#include <mixula/maths/base.hpp>

#include <array>
#include <cmath>
#include <functional>
#include <vector>

namespace mixula::theory {

inline constexpr int panel_nodes = 16;
using Nodal = std::array<double, panel_nodes>;
using Function = std::function<double(double)>;

struct Panel {
  double low = 0;
  double high = 0;

  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] double middle() const { return (low + high) / 2; }
  /// The k-th of `parts` equal pieces.
  [[nodiscard]] Panel part(Index k, Index parts) const;
  [[nodiscard]] Nodal nodes() const;
  [[nodiscard]] Nodal weights() const;
  [[nodiscard]] Nodal sample(const Function& f) const;
  [[nodiscard]] double integral(const Function& f) const;
  /// The share of each node's value in the interpolant at x.
  [[nodiscard]] Nodal basis_at(double x) const;
};

/// The polynomial through a panel's nodes, as a Legendre series.
class Interpolant {
 public:
  Interpolant(const Panel& panel, const Nodal& values);

  [[nodiscard]] double operator()(double x) const;
  [[nodiscard]] double slope(double x) const;
  [[nodiscard]] double integral_up_to(double x) const;
  /// The size of the last terms, which stands for the error.
  [[nodiscard]] double roughness() const;

 private:
  Panel panel_;
  Nodal terms_{};
};

/// Equal panels no wider than `widest`, each halved for as long as it `is_too_coarse`. Empty if that takes over `most`.
[[nodiscard]] std::vector<Panel> cover(const Panel& range, double widest, Index most,
                                       const std::function<bool(const Panel&)>& is_too_coarse);

/// Halves the panel until its halves agree with it within the absolute tolerance.
[[nodiscard]] double integrate(const Function& f, const Panel& panel, double tolerance);

}  // namespace mixula::theory
