#include "metrics/sample_transport.hpp"

#include <cmath>
#include <random>
#include <unordered_map>
#include <utility>

#include "metrics/degenerate.hpp"
#include "metrics/view_costs.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

constexpr Index lags = 4;

/// The head of a shuffle: the rows of a file may be sorted, or come chain by chain.
std::vector<Index> choose_members(const Batching& batching) {
  std::mt19937_64 engine;  // Any fixed shuffle will do.
  std::unordered_map<Index, Index> moved;
  const auto at = [&](Index i) -> Index& { return moved.try_emplace(i, i).first->second; };
  std::vector<Index> members(batching.count * batching.length);
  for (Index i = 0; i < Index(members.size()); ++i) {
    const Index first = at(i);
    members[i] = std::exchange(at(i + Index(engine() % Seed(batching.size - i))), first);
  }
  return members;
}

double relative_variance(std::span<const double> values) {
  WeightedMoments moments;
  for (const double value : values) moments.add(value);
  return moments.mean() > 0 ? moments.sample_variance() / (moments.mean() * moments.mean()) : 0;
}

/// E |z|^order for a standard normal.
double absolute_moment(double order) { return std::exp2(order / 2) * std::tgamma((order + 1) / 2) / std::sqrt(pi); }

/// Batches tell how the views' errors go together. But they miss far points, so the sketch may raise each view's.
void raise_to_variance(std::span<double> sums, const Batching& batching, double variance) {
  if (!(variance > batching.variance_from(sums))) return;
  if (batching.variance_from(sums) == 0) {
    std::ranges::fill(sums, 0);
    sums.front() = 1;
  }
  const double factor = std::sqrt(variance / batching.variance_from(sums));
  const double first = sums.front();
  for (double& sum : sums) sum = (sum - first) * factor;
}

}  // namespace

SampleTransport::Batched::Batched(backend::Device& device, const Side& given, Index other_rows)
    : side(given),
      points(given.even),
      batching(points.rows),
      batch_members(device, choose_members(batching)),
      sketch(device, points.rows, other_rows) {}

SampleTransport::SampleTransport(const Context& context, const Side& sample, const Side& reference, Views views)
    : context_(context),
      chains_(context.device, sample, reference.even.rows),
      reference_(context.device, reference, sample.even.rows),
      reference_is_random_(reference.is_random),
      views_(std::move(views)) {
  // Both samples' keys and a spare copy, each with at most as many again in batches, the view itself, and its results.
  const Index longer = std::max(chains_.points.rows, reference.even.rows);
  const Index numbers_per_view = 3 * longer + 2 * std::min<Index>(longer, 8192) +
                                 views_.room_for(1, reference.even.own).size() + 2 * results_per_view();
  turns_ = Turn::all(sample.even.group, views_.count,
                     workspace_bytes(context.states) / (numbers_per_view * reference.even.scalar_bytes));

  const Sorted all = sorted_extents(reference_, turns_.back().earlier() + turns_.back().most());
  if (all.keys.bytes() + all.batches.bytes() <= views_.kept_bytes) {
    kept_keys_.emplace(context.device, all.keys);
    kept_batches_.emplace(context.device, all.batches);
  }
}

void SampleTransport::forget_reference() {
  kept_are_filled_ = false;
  null_costs_.clear();
}

SampleTransport::Sorted SampleTransport::sorted_extents(const Batched& sample, Index views) const {
  const int bytes = context_.states.scalar_bytes;
  return {extents(views, sample.points.rows, bytes),
          extents(views * sample.batching.count, sample.batching.length, bytes)};
}

void SampleTransport::sort(const Batched& sample, const Sorted& out, const Matrix& spare) {
  backend::Device& device = context_.device;
  const Matrix members = out.batches.with_columns(sample.batching.count * sample.batching.length);
  device.map(members.rows, members.columns, backend::GatherColumns{out.keys, sample.batch_members.get(), members});
  if (views_.grain > 0) {
    device.sort_rows_rounding(out.keys, spare.data, views_.grain);
  } else {
    device.sort_rows(out.keys, spare.data);
  }
  device.sort_rows(out.batches, spare.data);
}

Index SampleTransport::results_per_view() const {
  const auto for_errors = [](const Batched& sample) { return 2 * sample.sketch.size() + sample.batching.count; };
  return 2 + for_errors(chains_) + for_errors(reference_) + lags * reference_.batching.count;
}

SampleTransport::ErrorParts SampleTransport::queue_errors(const Batched& sample, const Sorted& moved,
                                                          const Sorted& fixed, double order, Parcel& parcel) {
  const backend::BatchInfluence pass{moved.batches, sample.batching.count, moved.keys, fixed.keys, order};
  return {sample.sketch.pick_own(moved.keys, parcel), sample.sketch.pick_other(fixed.keys, parcel),
          parcel.sums(moved.batches.rows, moved.batches.columns, pass).with_columns(sample.batching.count)};
}

void SampleTransport::add_influence(const Batched& sample, const ErrorParts& parts, Index view, double order,
                                    Parcel& parcel, std::vector<double>& numbers) {
  const std::span<double> sums = parcel.row(parts.influence, view);
  raise_to_variance(
      sums, sample.batching,
      sample.sketch.variance_of_cost(parcel.row(parts.own_sketch, view), parcel.row(parts.other_sketch, view), order));
  for (const double sum : sums) numbers.push_back(sum * std::sqrt(sample.side.dependence.slowest));
}

// In a heavy tail the farthest points decide, and either sample may be the one to have met them. So a perfect sample's
// mean cost is also found from the law of the measured one, which counts for less where it is the smaller.
double SampleTransport::own_null_mean(std::span<const double> sketch, double order) const {
  if (chains_.batching.count < 2 * lags) return 0;
  return say_in_floor(double(chains_.points.rows), double(reference_.points.rows)) * absolute_moment(order) *
         chains_.sketch.noise(sketch, order);
}

// The mean of the null cost grows with the tails that a sample reaches, so it comes from the whole reference. Its
// relative spread hardly does, and comes from pairs of batches.
SampleTransport::NullParts SampleTransport::queue_null_costs(const Sorted& reference, double order,
                                                             Parcel& parcel) const {
  const Batching& batching = reference_.batching;
  if (batching.count < 2 * lags) return {};
  const auto n = double(chains_.points.rows);
  const auto m = double(reference_.points.rows);
  const Matrix& keys = reference.keys;
  NullParts parts{
      parcel.sums(keys.rows, keys.columns, backend::QuantileNoise{keys, std::min(n, m), 1 / n + 1 / m, order}), {}};
  for (Index lag = 1; lag <= lags; ++lag) {
    const backend::BatchTransport pass{reference.batches, batching.count, lag, order};
    parts.by_lag.push_back(parcel.sums(reference.batches.rows, batching.length, pass).with_columns(batching.count));
  }
  return parts;
}

SampleTransport::NullCost SampleTransport::add_null_cost(const NullParts& parts, Index view, double order,
                                                         Parcel& parcel, NullCosts& null) const {
  if (parts.by_lag.empty()) return {};
  std::vector<double> costs;
  for (const Matrix& part : parts.by_lag) costs.append_range(parcel.row(part, view));
  for (std::size_t pair = 0; pair < costs.size(); ++pair) null.between_batches[pair] += costs[pair];
  return {parcel[parts.noise][view] * (absolute_moment(order) / double(reference_.points.rows)),
          relative_variance(costs)};
}

std::vector<double> SampleTransport::take(const Turn& turn, double order, NullCosts& null, bool null_is_known) {
  const Index longer = std::max(chains_.points.rows, reference_.points.rows);
  const Index most = turn.most();
  const Sorted own_extents = sorted_extents(chains_, most);
  const Sorted other_extents = sorted_extents(reference_, kept_keys_ ? 0 : most);
  const auto [own_keys, own_batches, other_keys, other_batches, spare, room, out] =
      context_.workspace.carve(own_extents.keys, own_extents.batches, other_extents.keys, other_extents.batches,
                               Views::spare_for(most, longer, own_extents.keys.scalar_bytes),
                               views_.room_for(most, chains_.points.own), extents(most * results_per_view()));
  const Sorted other_room = kept_keys_ ? Sorted{kept_keys_->view(), kept_batches_->view()}.views(turn.earlier(), most)
                                       : Sorted{other_keys, other_batches};
  views_.prepare_turn(turn, turn.group.rank(), room, out.as<double>());
  views_.write_turn(context_.device, chains_.points, turn, room, own_keys, spare.as<double>());
  if (!kept_are_filled_)
    views_.write_turn(context_.device, reference_.points, turn, room, other_room.keys, spare.as<double>());
  const Index count = turn.count();
  if (count == 0) return {};

  const Sorted own = Sorted{own_keys, own_batches}.views(0, count);
  const Sorted other = other_room.views(0, count);
  sort(chains_, own, spare);
  if (!kept_are_filled_) sort(reference_, other, spare);
  Parcel parcel(context_.device, out);
  const NullParts of_null = null_is_known ? NullParts{} : queue_null_costs(other, order, parcel);
  const Matrix costs = parcel.sums(count, longer, transport_between(own.keys, other.keys, order));
  const ErrorParts of_chains = queue_errors(chains_, own, other, order, parcel);
  const ErrorParts of_reference =
      reference_is_random_ ? queue_errors(reference_, other, own, order, parcel) : ErrorParts{};
  parcel.fetch();

  std::vector<double> numbers;
  for (Index view = 0; view < count; ++view) {
    const NullCost found = add_null_cost(of_null, view, order, parcel, null);
    numbers.insert(numbers.end(),
                   {parcel[costs][view] / double(longer), own_null_mean(parcel.row(of_chains.own_sketch, view), order),
                    found.mean, found.spread});
    add_influence(chains_, of_chains, view, order, parcel, numbers);
    if (reference_is_random_) add_influence(reference_, of_reference, view, order, parcel, numbers);
  }
  return numbers;
}

void SampleTransport::for_each_view(double order, const std::function<void(Index, const ViewCost&)>& visit) {
  const bool is_weighted = chains_.side.is_weighted() || reference_.side.is_weighted();
  const std::vector<double> weighted =
      is_weighted ? view_costs(context_, chains_.side, reference_.side, views_, order) : std::vector<double>();
  const bool null_is_known = null_costs_.contains(order);
  NullCosts& null = null_costs_[order];
  if (reference_.batching.count >= 2 * lags) null.between_batches.resize(lags * reference_.batching.count);

  const double growth = std::pow(inflation_between(chains_.side, reference_.side), order / 2);
  Index view = 0;
  for (const Turn& turn : turns_) {
    const std::vector<double> numbers = turn.group.joined(take(turn, order, null, null_is_known));
    for (std::span<const double> rest = numbers; !rest.empty(); ++view) {
      const auto next = [&](Index count) { return std::exchange(rest, rest.subspan(count)).first(count); };
      const double cost = next(1).front();
      const double own_mean = next(1).front();
      const std::span<const double> found = next(2);
      if (!null_is_known) null.of_view.push_back({found[0], found[1]});
      const NullCost& known = null.of_view[view];
      visit(view, {is_weighted ? weighted[view] : cost,
                   {growth * std::max(known.mean, own_mean), known.spread},
                   next(chains_.batching.count),
                   next(reference_is_random_ ? reference_.batching.count : 0)});
    }
  }
  if (!null_is_known) chains_.points.group.add_up(null.between_batches);
  kept_are_filled_ = kept_keys_.has_value();
}

Reading SampleTransport::NullCost::read(double cost, double variance, double risk) const {
  const double floor = mean * model::gamma_upper_quantile(1, spread, risk);
  // Under the floor the error is of second order, and across a gap in the support far larger than the first-order one.
  if (cost < floor) variance = std::max(variance, mean * mean * spread);
  return {cost, std::sqrt(variance), floor};
}

Reading SampleTransport::estimate(double order, double risk) { return mean_cost(order, risk).first.root(order); }

Reading SampleTransport::less_noise(double order, double risk) {
  const auto [cost, noise] = mean_cost(order, risk);
  return cost.less_noise(noise).root(order);
}

std::pair<Reading, double> SampleTransport::mean_cost(double order, double risk) {
  const Index block = views_.block > 0 ? views_.block : views_.count;
  InfluenceTally of_chains(chains_.batching, block);
  InfluenceTally of_reference(reference_.batching, block);
  WeightedMoments costs;
  WeightedMoments null_costs;
  WeightedMoments of_block;
  WeightedMoments of_blocks;
  for_each_view(order, [&](Index view, const ViewCost& one) {
    of_chains.add(one.of_chains);
    if (reference_is_random_) of_reference.add(one.of_reference);
    costs.add(one.cost);
    null_costs.add(one.null.mean);
    of_block.add(one.cost);
    if ((view + 1) % block == 0) of_blocks.add(std::exchange(of_block, {}).mean());
  });

  double variance = of_chains.variance_of_mean() + (reference_is_random_ ? of_reference.variance_of_mean() : 0);
  if (views_.count > block) {
    const double sampling =
        of_chains.variance_between_blocks() + (reference_is_random_ ? of_reference.variance_between_blocks() : 0);
    const auto count = double(views_.count);
    const auto left_over = double(views_.count % block);
    variance += (std::max(0.0, of_blocks.sample_variance() - sampling) * (count - left_over) * double(block) +
                 costs.sample_variance() * left_over * (1 - left_over / double(block))) /
                (count * count);
  }

  const NullCost null{null_costs.mean(), relative_variance(null_costs_.at(order).between_batches)};
  return {null.read(costs.mean(), variance, risk), null.mean};
}

Readings SampleTransport::each(double order, double risk) {
  Readings readings;
  for_each_view(order, [&](Index /*view*/, const ViewCost& one) {
    const double variance = chains_.batching.variance_from(one.of_chains) +
                            (reference_is_random_ ? reference_.batching.variance_from(one.of_reference) : 0);
    readings.push_back(one.null.read(one.cost, variance, risk).root(order));
  });
  return readings;
}

}  // namespace mixula::metrics
