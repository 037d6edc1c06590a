#pragma once

#include <map>
#include <vector>

#include "model/tabulated_law.hpp"

namespace mixula::metrics {

/// Each of n sorted values is coupled with a cell of 1/n of a law. The middle of a cell stands for it well, except
/// for the outermost few: in a heavy tail they hold much of a moment, far beyond their middles.
class OuterCells {
 public:
  OuterCells(const model::TabulatedLaw& law, Index n, double order);

  [[nodiscard]] bool has(Index rank) const { return cells_.contains(rank); }

  /// The mean cost of moving `value` to the cell of this rank.
  [[nodiscard]] double cost(Index rank, double value) const;

 private:
  struct Node {
    double quantile;
    double share;
  };

  /// Adds the part of a cell with between `from` and `to` of the mass beyond it, on the side of `sign`.
  void add_part(const model::TabulatedLaw& law, double sign, double from, double to, std::vector<Node>& nodes) const;
  void add_tail(const model::TabulatedLaw& law, double sign, double mass, std::vector<Node>& nodes) const;

  double n_;
  double order_;
  std::map<Index, std::vector<Node>> cells_;
};

}  // namespace mixula::metrics
