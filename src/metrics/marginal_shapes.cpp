#include "metrics/marginal_shapes.hpp"

#include <array>
#include <cmath>

#include "metrics/moments.hpp"
#include "ranks/order_statistics.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;
using backend::QuarticSquares;

/// A value, and its influence function as a polynomial in the standardised coordinate.
struct Shape {
  double value;
  std::array<double, 5> influence;
};

Readings shape_readings(const Context& context, StateMoments& moments, const char* method,
                        Shape (*shape_of)(double third, double fourth)) {
  const Spread& x = context.states;
  const auto n = double(x.rows);
  Readings readings;
  std::vector<double> quartics(QuarticSquares::width * x.columns);
  for (const ColumnMoments& column : moments.columns()) {
    const Index j = std::ssize(readings);
    const double sd = std::sqrt(column.variance * (n - 1) / n);
    const Shape shape = shape_of(column.third / std::pow(sd, 3), column.fourth / std::pow(sd, 4));
    const char* obstacle = sd > 0 ? "overflows float64" : "the coordinate does not vary";
    readings.push_back(std::isfinite(shape.value) ? Reading{.value = shape.value, .method = method}
                                                  : Reading{.method = obstacle});
    quartics[j] = column.mean;
    for (int k = 0; k < std::ssize(shape.influence); ++k)
      quartics[(k + 1) * x.columns + j] = shape.influence[k] / std::pow(sd, k);
  }
  const auto [placed, sums] = context.workspace.carve(extents(QuarticSquares::width, x.columns), extents(x.columns));
  upload(context.device, quartics, placed);
  context.device.sum_rows(x.columns, x.own.rows, QuarticSquares{x.own, placed.as<double>()}, sums);
  std::vector<double> squares = download(context.device, sums);
  x.group.add_up(squares);
  for (Index j = 0; j < x.columns; ++j) readings[j].standard_error = std::sqrt(squares[j] / (n * (n - 1)));
  return readings;
}

/// The ranks on either side of a level, and those two binomial standard deviations away.
struct Bracket {
  static constexpr int count = 4;

  Bracket(double level, Index n)
      : position(level * double(n - 1)), rank_sd(std::sqrt(double(n) * level * (1 - level))) {
    const auto within = [n](double rank) { return std::clamp<Index>(Index(rank), 0, n - 1); };
    ranks = {within(position), within(position + 1), within(position - 2 * rank_sd),
             within(position + 2 * rank_sd + 1)};
  }

  [[nodiscard]] Reading read(const double* values) const {
    const double slope = (values[3] - values[2]) / double(ranks[3] - ranks[2]);
    return {std::lerp(values[0], values[1], position - double(ranks[0])), rank_sd > 0 ? slope * rank_sd : missing,
            missing, "sample quantile"};
  }

  double position;
  double rank_sd;
  std::array<Index, count> ranks{};
};

}  // namespace

Readings skewness(const Context& context, StateMoments& moments) {
  return shape_readings(context, moments, "sample skewness", [](double third, double /*fourth*/) {
    return Shape{third, {third / 2, -3, -1.5 * third, 1, 0}};
  });
}

Readings excess_kurtosis(const Context& context, StateMoments& moments) {
  return shape_readings(context, moments, "sample excess kurtosis", [](double third, double fourth) {
    return Shape{fourth - 3, {fourth, -4 * third, -2 * fourth, 0, 1}};
  });
}

Readings quantiles(const Context& context) {
  const Spread& x = context.states;
  std::vector<Bracket> brackets;
  std::vector<Index> ranks;
  for (const double level : context.spec.quantiles) {
    const Bracket& bracket = brackets.emplace_back(level, x.rows);
    ranks.append_range(bracket.ranks);
  }
  const Index width = std::ssize(ranks);
  const Index at_once =
      std::clamp<Index>(workspace_bytes(x) / (2 * x.usual_extents().rows * x.scalar_bytes + 8 * width), 1, x.columns);
  Readings readings(brackets.size() * x.columns);
  for (Index first = 0; first < x.columns; first += at_once) {
    const Matrix lines = extents(std::min(at_once, x.columns - first), x.own.rows, x.scalar_bytes);
    const auto [keys, spare, placed, picked] =
        context.workspace.carve(lines, lines, extents(width), extents(lines.rows, width));
    context.device.upload(placed.data, ranks.data(), placed.bytes());
    context.device.map(keys.rows, keys.columns, backend::TransposeColumns{x.own, first, keys});
    context.device.sort_rows(keys, spare.data);
    order_statistics(context.device, x.group, keys, placed.as<Index>(), picked);
    const std::vector<double> values = download(context.device, picked);
    for (Index j = 0; j < picked.rows; ++j) {
      for (Index level = 0; level < std::ssize(brackets); ++level) {
        readings[level * x.columns + first + j] = brackets[level].read(&values[j * width + level * Bracket::count]);
      }
    }
  }
  return readings;
}

}  // namespace mixula::metrics
