#include "theory/poincare.hpp"

#include <algorithm>
#include <limits>

namespace mixula::theory {
namespace {

/// A finite volume of -(w f')'/w + potential f, whose rates to its neighbours are ratios of the weight w.
struct Cell {
  double down;
  double up;
  double potential;
};

std::vector<Cell> cells_over(const Reduction& reduction, const Panel& range, Index count, bool angular) {
  const auto log_weight = [&](double x) { return reduction.log_target(x) + (angular ? 2 * std::log(x) : 0); };
  const double h = range.width() / double(count);
  std::vector<Cell> cells(count);
  double below = -std::numeric_limits<double>::infinity();
  for (Index i = 0; i < count; ++i) {
    const double x = range.low + (double(i) + 0.5) * h;
    const double here = log_weight(x);
    const double above = i + 1 < count ? log_weight(x + h / 2) : -std::numeric_limits<double>::infinity();
    cells[i] = {std::exp(below - here) / (h * h), std::exp(above - here) / (h * h),
                angular ? reduction.gradient(x) / x : 0};
    below = above;
  }
  return cells;
}

/// Sturm's count. Each pivot is carried less its rate, so that a gap far smaller than the rates keeps its digits.
Index eigenvalues_below(const std::vector<Cell>& cells, double level) {
  Index count = 0;
  double carried = 0;
  for (const Cell& cell : cells) {
    const double rest = cell.potential - level + cell.down * carried;
    const double pivot = cell.up + rest;
    count += pivot < 0 ? 1 : 0;
    carried = rest / pivot;
  }
  return count;
}

double eigenvalue(const std::vector<Cell>& cells, Index rank, double scale) {
  double low = 1e-100 * scale;
  double high = 1e10 * scale;
  while (high > low * (1 + 1e-9)) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (eigenvalues_below(cells, middle) > rank ? high : low) = middle;
  }
  return high;
}

/// With one step of Richardson's extrapolation.
double gap_over(const Reduction& reduction, const Panel& range, Index count, bool angular) {
  const auto with = [&](Index cells) {
    return eigenvalue(cells_over(reduction, range, cells, angular), angular ? 0 : 1, std::pow(reduction.width(), -2));
  };
  return (4 * with(2 * count) - with(count)) / 3;
}

double gap(const Reduction& reduction, bool angular) {
  const double tail_exponent = reduction.problem().target.tail_exponent;
  if (tail_exponent < 1) return 0;
  // Wider than the mass, since an eigenfunction grows towards the tails.
  Panel range{reduction.at_score(-9), reduction.at_score(9)};
  const double median = reduction.at_score(0);
  const auto is_in_range = [&](double x) { return reduction.log_target(x) > reduction.log_target(median) - 200; };
  if (const double high = median + 1.5 * (range.high - median); is_in_range(high)) range.high = high;
  // A ripple needs cells to each of its waves, as it needed panels.
  const auto count = std::clamp<Index>(8 * Index(reduction.target_panels().size()), 4000, 100'000);
  const double found = gap_over(reduction, range, count, angular);
  if (tail_exponent > 1) return found;

  // Under a linear tail the spectrum is continuous from slope^2 / 4, and a mode just below that reaches very far.
  const double far = 1e12 * (range.width() + std::abs(median));
  const double right = reduction.gradient(far);
  const double left = reduction.is_radius() ? right : -reduction.gradient(-far);
  const double continuum = std::pow(std::min(left, right), 2) / 4;
  if (found < continuum / 2) return found;
  const double reach = 1500 / std::min(left, right);
  const auto is_linear = [&](double slope) { return slope < 100 * std::min(left, right); };
  if (is_linear(right)) range.high += reach;
  if (!reduction.is_radius() && is_linear(left)) range.low -= reach;
  return std::min(continuum, gap_over(reduction, range, std::max<Index>(count, 40'000), angular));
}

}  // namespace

Gaps spectral_gaps(const Reduction& reduction) {
  return {gap(reduction, false), reduction.is_radius() ? std::optional(gap(reduction, true)) : std::nullopt};
}

}  // namespace mixula::theory
