#pragma once

#include <optional>
#include <vector>

#include "theory/transition.hpp"

namespace mixula::theory {

/// A law of a reduction's variable, normalised, and its distances to the target.
class Density {
 public:
  Density(const Reduction& reduction, const Masses& masses);

  /// Nothing if it depends on where the tails are cut.
  [[nodiscard]] std::optional<double> mean(const Function& f) const;
  [[nodiscard]] double kl() const;
  [[nodiscard]] double fisher() const;
  /// Of the bulk. Nothing if it depends on where the tails are cut.
  [[nodiscard]] std::optional<double> renyi2() const;
  [[nodiscard]] double total_variation() const;
  [[nodiscard]] double wasserstein(double order) const;

 private:
  struct Node {
    double x;
    double mass;
    double log_ratio;  ///< Of this density to the target's.
    double log_ratio_slope;
    double tail = 0;  ///< The mass from here to the nearer end.
  };

  struct Piece {
    Panel panel;
    Interpolant density;
    double mass;
    double below = 0;
    double above = 0;
  };

  void add_pieces(const Panel& panel, const Nodal& densities);
  [[nodiscard]] std::optional<double> bulk_mean(const std::function<double(const Node&)>& f) const;
  /// The sum of the pieces' integrals, each to a share of the whole.
  [[nodiscard]] double integral(const std::function<double(const Piece&, double x)>& f) const;

  const Reduction* reduction_;
  std::vector<Node> nodes_;
  std::vector<Piece> pieces_;
};

}  // namespace mixula::theory
