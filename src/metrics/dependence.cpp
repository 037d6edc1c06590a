#include "metrics/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "metrics/blocking.hpp"
#include "metrics/reading.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

constexpr Index most_examined_coordinates = 1024;

/// How often independent rows may be taken for dependent ones, which costs only precision.
constexpr double risk_between_blocks = 0.001;
constexpr double risk_between_groups = 0.01;

/// The most that dependence may add to a variance once the rows are thinned.
constexpr double tolerated_excess = 0.125;

/// Where a series has this score at some level, or this inflation between groups, it is dependent.
struct Evidence {
  double score;
  double inflation_of_groups;

  [[nodiscard]] bool is_in(const BlockedSeries& series) const {
    return series.inflation_of_groups > inflation_of_groups ||
           std::ranges::any_of(series.levels, [&](const BlockLevel& level) { return level.score > score; });
  }
};

Evidence evidence_among(Index series, Index rows, const RowOrigin& origin) {
  const double share = risk_between_blocks / (double(series) * std::log2(double(rows)));
  const Index groups = origin.group_size > 1 ? rows / origin.group_size : 0;
  return {model::normal_score(1 - share, share),
          groups < 2 ? HUGE_VAL
                     : model::gamma_upper_quantile(1, 2 / double(groups - 1), risk_between_groups / double(series))};
}

struct Memory {
  double time = 1;
  double relative_error = 0;
  double stride = 1;
};

/// Rows `stride` apart keep about (time - inflation at that length) / stride of their dependence.
double stride_from(std::span<const BlockLevel> levels, double time) {
  const auto inflation_at = [&](double length) {
    const auto above = std::ranges::upper_bound(levels, length, {}, &BlockLevel::length);
    const BlockLevel& below = *(above - 1);
    // Once blocks are longer than the memory, what they miss of it falls like 1 / length.
    if (above == levels.end()) return time - (time - below.inflation) * below.length / length;
    return std::lerp(below.inflation, above->inflation, length / below.length - 1);
  };
  double stride = 1.25 * time;
  while (time - inflation_at(stride) > tolerated_excess * stride) stride *= 1.05;
  return stride;
}

Memory memory_within_groups(const BlockedSeries& series, double rows, double size) {
  const double time = std::clamp(series.inflation_of_groups, 1.0, size);
  const double correlation = (time - 1) / (size - 1);
  return {time, std::sqrt(2 * size / rows), size * correlation / (correlation + tolerated_excess / 2)};
}

/// Blocks grow past the last level that is clearly dependent, and on for as long as neighbours seem correlated.
Memory memory_of(const BlockedSeries& series, const RowOrigin& origin, const Evidence& evidence) {
  const std::span<const BlockLevel> levels = series.levels;
  if (levels.empty()) return {};
  const double rows = levels.front().blocks;
  const auto size = double(origin.group_size);
  if (!origin.is_foreign) return memory_within_groups(series, rows, size);

  std::size_t last = 0;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    if (levels[k].score > evidence.score) last = k;
  }
  // A few blocks cannot reach a high score, however alike they are.
  while (last + 1 < levels.size() && (levels[last].score > 2 || levels[last].correlation > 0.4)) ++last;
  const BlockLevel& level = levels[last];
  // Each further doubling would add half of what the one before it did.
  const double time = level.inflation * (1 + 2 * std::max(level.correlation, 0.0));
  Memory memory;
  if (time > 1) memory = {time, std::sqrt(4 / level.blocks), stride_from(levels.first(last + 1), time)};
  const bool groups_differ_more = series.inflation_of_groups > evidence.inflation_of_groups * memory.time;
  return groups_differ_more ? memory_within_groups(series, rows, size) : memory;
}

/// Raises `slowest` to the longest of the memories of one feature of each coordinate. The longest of many estimates is
/// too long by chance, and a single one is as often too short, so each is moved to one error above what it stands for.
void raise_to_slowest(Memory& slowest, const std::vector<Memory>& memories) {
  const auto count = double(memories.size());
  const double chance = model::normal_score(count / (count + 1), 1 / (count + 1));
  WeightedMoments times;
  WeightedMoments strides;
  for (const Memory& memory : memories) {
    const double factor = std::exp((1 - chance) * std::min(memory.relative_error, 0.5));
    if (memory.time > 1) slowest.time = std::max(slowest.time, memory.time * factor);
    slowest.stride = std::max(slowest.stride, memory.stride * factor);
    times.add(memory.time);
    strides.add(memory.stride);
  }
  slowest = {std::max(slowest.time, times.mean()), 0, std::max(slowest.stride, strides.mean())};
}

/// A stride that divides the number of interleaved chains would meet only some of them.
Index prime_from(Index least) {
  for (Index number = least;; ++number) {
    Index divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    if (divisor * divisor > number) return number;
  }
}

/// Every rank gets all rows of some columns.
void gather_columns(backend::Device& device, const ranks::Spread& points, Index first, const Matrix& to) {
  const Matrix own = to.row_range(0, points.own.rows);
  device.map(own.rows, own.columns, backend::CopyColumns{points.own, first, own});
  join(device, points.group, own, to);
}

/// The order of a sorted file tells nothing of how it was drawn.
bool is_sorted_by(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points, Index j) {
  constexpr Index fewest_distinct = 32;
  const Matrix column = workspace.carve(extents(points.rows))[0];
  gather_columns(device, points, j, column);
  std::vector<double> values = download(device, column);
  if (!std::ranges::is_sorted(values) && !std::ranges::is_sorted(values, std::greater{})) return false;
  return std::ranges::unique(values).begin() - values.begin() >= fewest_distinct;
}

Matrix examined_at_once(const Matrix& whole) {
  return extents(whole.rows, std::clamp<Index>((Index{1} << 19) / whole.rows, 1, whole.columns));
}

/// The blockings of each coordinate, of its squared deviation, and of the root of the deviation's size. The last still
/// shows a dependence where a heavy tail hides it in the others.
struct Features {
  std::vector<BlockedSeries> values;
  std::vector<BlockedSeries> squares;
  std::vector<BlockedSeries> roots;
  double joint_score = 0;
};

Features block_features(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points,
                        const RowOrigin& origin, bool with_squares) {
  const Index examined = std::min(points.columns, most_examined_coordinates);
  const Index at_once = examined_at_once(points.whole_extents()).columns;
  Features features;
  for (Index first = 0; first < examined; first += at_once) {
    const Matrix some = extents(points.rows, std::min(at_once, examined - first));
    const auto [values, derived, scratch] = workspace.carve(some, some, blocking_scratch(some));
    const auto add = [&](const Matrix& feature, std::vector<BlockedSeries>& all) {
      const Blocking found = block_columns(device, feature, origin, scratch);
      all.append_range(found.columns);
      features.joint_score = std::max(features.joint_score, found.joint_score);
    };
    const auto square = [&] { device.map(some.rows, some.columns, backend::RaiseToPower{values, 0, 2, derived}); };
    gather_columns(device, points, first, values);
    add(values, features.values);
    square();
    if (with_squares) {
      add(derived, features.squares);
      square();
    }
    for (int twice = 0; twice < 2; ++twice)
      device.map(some.rows, some.columns, backend::RaiseToPower{derived, 0, 0.5, derived});
    add(derived, features.roots);
  }
  return features;
}

}  // namespace

double bytes_for_dependence(const Matrix& whole) {
  const Matrix some = examined_at_once(whole);
  return double(2 * some.bytes() + blocking_scratch(some).bytes());
}

Dependence dependence_of(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points,
                         const RowOrigin& origin) {
  // Fewer rows could not reach the score that counts as evidence.
  constexpr Index fewest_rows = 16;
  Dependence found{origin};
  if (!origin.may_depend() || points.rows < fewest_rows) return found;
  Features features = block_features(device, workspace, points, origin, false);
  const Evidence evidence = evidence_among(2 * std::ssize(features.values), points.rows, origin);
  const auto has_evidence = [&](const BlockedSeries& series) { return evidence.is_in(series); };
  if (!(features.joint_score > evidence.score) && std::ranges::none_of(features.values, has_evidence) &&
      std::ranges::none_of(features.roots, has_evidence)) {
    return found;
  }

  features = block_features(device, workspace, points, origin, true);
  Memory slowest;
  const auto times_of = [&](const std::vector<BlockedSeries>& all) {
    std::vector<Memory> memories;
    std::vector<double> times;
    times.reserve(all.size());
    for (const BlockedSeries& series : all)
      times.push_back(memories.emplace_back(memory_of(series, origin, evidence)).time);
    raise_to_slowest(slowest, memories);
    return times;
  };
  found.of_means = times_of(features.values);
  found.of_squares = times_of(features.squares);
  times_of(features.roots);

  const auto rows = double(points.rows);
  const auto longest = std::ranges::max_element(found.of_means);
  if (origin.is_foreign && *longest > rows / 32 &&
      is_sorted_by(device, workspace, points, longest - found.of_means.begin())) {
    return {origin};
  }
  const double reach = origin.is_foreign ? rows : double(origin.group_size);
  found.slowest = std::min(slowest.time, reach);
  const auto stride = Index(std::clamp(std::ceil(slowest.stride), 2.0, reach));
  // Short of a whole group, the stride would now and then take two of its rows.
  found.stride = origin.is_foreign ? prime_from(stride) : (2 * stride > origin.group_size ? origin.group_size : stride);
  return found;
}

double autocorrelation_time(backend::Device& device, const ranks::Spread& values, const RowOrigin& origin) {
  backend::Workspace workspace(device);
  const auto [all, scratch] = workspace.carve(extents(values.rows), blocking_scratch(extents(values.rows)));
  gather_columns(device, values, 0, all);
  const Blocking blocking = block_columns(device, all, origin, scratch);
  return memory_of(blocking.columns.front(), origin, evidence_among(1, values.rows, origin)).time;
}

}  // namespace mixula::metrics
