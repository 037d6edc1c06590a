// One step of ULA on a reduction's variable, as a matrix on quadrature nodes.
#pragma once

#include <optional>
#include <vector>

#include "theory/band.hpp"
#include "theory/blur.hpp"

namespace mixula::theory {

/// A law as the masses at the nodes of adjoining panels.
struct Masses {
  std::vector<Panel> panels;
  Run at_nodes;

  [[nodiscard]] static Masses of(std::vector<Panel> panels, const Function& density);
  /// At the nodes of one panel.
  [[nodiscard]] Nodal densities(Index panel) const;
  /// The panels that hold mass are from the first up to the second.
  [[nodiscard]] std::pair<Index, Index> occupied() const;
};

class Step {
 public:
  explicit Step(const Reduction& reduction);

  [[nodiscard]] const Reduction& reduction() const { return *reduction_; }
  [[nodiscard]] const Blur& blur() const { return blur_; }
  /// The gradient, tamed if the scheme tames it.
  [[nodiscard]] double pull(double x) const;
  /// Where the drift alone takes x.
  [[nodiscard]] double drifted(double x) const { return x - step_size_ * pull(x); }
  /// Beyond them, a chain has diverged.
  [[nodiscard]] const Panel& limits() const { return limits_; }
  /// The range with a margin on each side, within the limits.
  [[nodiscard]] Panel widened(const Panel& range, double margin) const;
  [[nodiscard]] double widest_panel() const { return 5 * blur_.sd(); }
  /// Panels that resolve the noise and the drift. Empty if that takes too many.
  [[nodiscard]] std::vector<Panel> panels_over(const Panel& range, double widest) const;

 private:
  const Reduction* reduction_;
  double step_size_;
  bool is_tamed_;
  Blur blur_;
  Panel limits_;
};

/// Where a step leads, among the nodes of adjoining panels. What lands outside them is lost.
class Transition {
 public:
  Transition(const Step& step, std::vector<Panel> panels);

  [[nodiscard]] const std::vector<Panel>& panels() const { return panels_; }
  /// A column for each node of `sources`.
  [[nodiscard]] Band from(const std::vector<Panel>& sources) const;
  [[nodiscard]] Run from(double x) const { return move(x).first; }
  /// The law in the limit given that nothing is lost, and the share that each step then loses.
  [[nodiscard]] std::optional<std::pair<Masses, double>> settled() const;

 private:
  /// The masses, and the share lost.
  [[nodiscard]] std::pair<Run, double> move(double x) const;

  const Step* step_;
  std::vector<Panel> panels_;
  std::vector<double> nodes_;
  std::vector<double> weights_;
};

/// Nothing if chains escape at a visible rate, or the law is too wide for the step to resolve.
[[nodiscard]] std::optional<Masses> stationary_masses(const Step& step);

}  // namespace mixula::theory
