#include "sweep/shards.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "input/checks.hpp"

namespace mixula::sweeping {
namespace {

/// Replicates that stay together.
struct Parcel {
  std::size_t cell;
  std::int64_t first;
  std::int64_t count;
  double updates;
};

std::vector<Parcel> parcels_of(const Plan& plan) {
  std::vector<Parcel> parcels;
  for (std::size_t cell = 0; cell < plan.cells.size(); ++cell) {
    const PlannedCell& planned = plan.cells[cell];
    // A step is tuned once, for all of a cell's replicates.
    const std::int64_t count = planned.goal ? planned.replicates : 1;
    for (std::int64_t first = 0; first < planned.replicates; first += count) {
      parcels.push_back({cell, first, count, double(count) * planned.expected_updates()});
    }
  }
  return parcels;
}

}  // namespace

Selection replicates_of(const Plan& plan, const std::optional<Shard>& shard) {
  const auto [own, count] = shard.value_or(Shard{});
  require(own >= 0 && own < count, "shard", fmt::format("{}/{}", own, count), "must be I/N, with I from 0 to N - 1");
  std::vector<Parcel> parcels = parcels_of(plan);
  std::ranges::stable_sort(parcels, std::greater(), &Parcel::updates);

  // The largest parcel that is left goes to the shard with the least work so far.
  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int index = 0; index < count && index < std::ssize(parcels); ++index) loads.emplace(0, index);
  Selection selection(plan.cells.size());
  for (const Parcel& parcel : parcels) {
    const auto [load, index] = loads.top();
    loads.pop();
    loads.emplace(load + parcel.updates, index);
    for (std::int64_t i = 0; index == own && i < parcel.count; ++i) selection[parcel.cell].push_back(parcel.first + i);
  }
  return selection;
}

}  // namespace mixula::sweeping
