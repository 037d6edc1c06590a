#pragma once

#include <optional>
#include <vector>

#include "theory/transition.hpp"

namespace mixula::theory {

/// The start's law, for any start but a point.
[[nodiscard]] Masses start_masses(const Step& step);
/// The offset from the centre, if the start is a point.
[[nodiscard]] std::optional<double> start_point(const Reduction& reduction);

/// The law after any number of steps, from the step's matrix and its repeated squares.
///
/// A small step needs far more panels than the law does, which is smooth on the scale of its own width. So the matrix
/// is projected onto the polynomials of groups of panels, and a group is split whenever a law turns out rough on it.
class Evolution {
 public:
  explicit Evolution(const Step& step);

  /// For one step or more. Nothing once a visible share has escaped, or past the allowance of work.
  [[nodiscard]] std::optional<Masses> after(std::int64_t steps);

 private:
  void lay_out(const Panel& range);
  void project();
  /// Nothing past the allowance of work.
  [[nodiscard]] std::optional<Run> carry(std::int64_t steps);
  /// Whether any group was too wide for these masses.
  bool split_where_rough(const Run& masses);

  const Step* step_;
  Panel range_;
  int widenings_left_ = 4;
  double work_left_ = 3e9;
  std::int64_t checked_up_to_ = 1;

  // On the step's own panels.
  std::vector<Panel> panels_;
  Band moves_;
  Run first_;  ///< The law after one step.

  // On groups of them.
  std::vector<Index> group_starts_;  ///< And the end of the last.
  std::vector<Panel> groups_;
  std::vector<Band> squares_;  ///< Entry j takes 2^j steps.
  Run grouped_first_;
  Run settled_;  ///< Stands for the law over this range of steps.
  std::int64_t settled_from_ = 0;
  double settled_until_ = 0;
};

}  // namespace mixula::theory
