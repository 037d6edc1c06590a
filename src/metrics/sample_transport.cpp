#include "metrics/sample_transport.hpp"

#include <cmath>
#include <numeric>
#include <random>
#include <unordered_map>
#include <utility>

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

backend::RowSumPass transport_between(const Matrix& a, const Matrix& b, double order) {
  if (a.columns == b.columns && order == 2) return backend::SquaredGap{a, b};
  return a.columns >= b.columns ? backend::SortedTransport{a, b, order} : backend::SortedTransport{b, a, order};
}

/// E |z|^order for a standard normal.
double absolute_moment(double order) { return std::exp2(order / 2) * std::tgamma((order + 1) / 2) / std::sqrt(pi); }

}  // namespace

SampleTransport::Sample::Sample(backend::Device& device, const Matrix& all)
    : points(all), batching(all.rows), batch_members(device, choose_members(batching)) {}

SampleTransport::SampleTransport(const Context& context, const Matrix& reference, bool reference_is_random, Views views)
    : context_(context),
      chains_(context.device, context.states),
      reference_(context.device, reference),
      reference_is_random_(reference_is_random),
      views_(std::move(views)) {
  // Both samples' keys and a spare copy, each with at most as many again in batches, and the view itself.
  const Index longer = std::max(chains_.points.rows, reference.rows);
  const Index numbers_per_view = 3 * longer + 2 * std::min<Index>(longer, 8192) + reference.columns + 128;
  views_at_once_ =
      std::clamp<Index>(workspace_bytes(context.states) / (numbers_per_view * reference.scalar_bytes), 1, views_.count);

  const Sorted all = sorted_extents(reference_, views_.count);
  if (views_.count > 1 && all.keys.bytes() + all.batches.bytes() <= kept_bytes) {
    kept_keys_.emplace(context.device, all.keys);
    kept_batches_.emplace(context.device, all.batches);
  }
}

SampleTransport::Sorted SampleTransport::sorted_extents(const Sample& sample, Index views) const {
  const int bytes = context_.states.scalar_bytes;
  return {extents(views, sample.points.rows, bytes),
          extents(views * sample.batching.count, sample.batching.length, bytes)};
}

void SampleTransport::sort(const Sample& sample, const Matrix& room, const Sorted& out, const Matrix& spare) {
  backend::Device& device = context_.device;
  views_.write(sample.points, room, out.keys, spare.as<double>());
  const Matrix members = out.batches.with_columns(sample.batching.count * sample.batching.length);
  device.map(members.rows, members.columns, backend::GatherColumns{out.keys, sample.batch_members.get(), members});
  device.sort_rows(out.keys, spare.data);
  device.sort_rows(out.batches, spare.data);
}

std::vector<double> SampleTransport::sums(Index rows, Index columns, const backend::RowSumPass& pass,
                                          const Matrix& out) {
  context_.device.sum_rows(rows, columns, pass, out);
  return download(context_.device, out.row_range(0, rows));
}

// The mean of the null cost grows with the tails that a sample reaches, so it comes from the whole reference. Its
// relative spread hardly does, and comes from pairs of batches.
void SampleTransport::add_null_cost(const Sorted& reference, double order, const Matrix& out, NullCost& null) {
  const Batching& batching = reference_.batching;
  if (batching.count < 2 * lags) return;
  const auto cells = double(std::min(chains_.points.rows, batching.size));
  const double variance = 1 / double(chains_.points.rows) + 1 / double(batching.size);
  const std::vector<double> noise =
      sums(reference.keys.rows, batching.size, backend::QuantileNoise{reference.keys, cells, variance, order}, out);
  null.mean += std::reduce(noise.begin(), noise.end()) * absolute_moment(order) / double(batching.size * views_.count);

  null.between_batches.resize(lags * batching.count);
  for (Index lag = 0; lag < lags; ++lag) {
    const std::vector<double> costs =
        sums(reference.batches.rows, batching.length,
             backend::BatchTransport{reference.batches, batching.count, lag + 1, order}, out);
    for (Index i = 0; i < Index(costs.size()); ++i)
      null.between_batches[lag * batching.count + i % batching.count] += costs[i];
  }
}

Reading SampleTransport::estimate(double order, double risk) {
  const bool null_is_known = null_costs_.contains(order);
  NullCost& null = null_costs_[order];
  WeightedMoments costs;
  InfluenceTally of_chains(chains_.batching);
  InfluenceTally of_reference(reference_.batching);
  const Index longer = std::max(chains_.points.rows, reference_.points.rows);
  const int bytes = context_.states.scalar_bytes;

  for (Index first = 0; first < views_.count; first += views_at_once_) {
    const Index count = std::min(views_at_once_, views_.count - first);
    const Sorted own_extents = sorted_extents(chains_, count);
    const Sorted other_extents = sorted_extents(reference_, kept_keys_ ? 0 : count);
    const auto [own_keys, own_batches, other_keys, other_batches, spare, room, out] =
        context_.workspace.carve(own_extents.keys, own_extents.batches, other_extents.keys, other_extents.batches,
                                 extents(count, longer, count == 1 ? int(sizeof(double)) : bytes),
                                 extents(count, context_.states.columns, bytes),
                                 extents(count * std::max(chains_.batching.count, reference_.batching.count)));
    const Sorted own{own_keys, own_batches};
    const Index batches = reference_.batching.count;
    const Sorted other = kept_keys_ ? Sorted{kept_keys_->view().row_range(first, count),
                                             kept_batches_->view().row_range(first * batches, count * batches)}
                                    : Sorted{other_keys, other_batches};

    if (views_.prepare) views_.prepare(first, room, out.as<double>());
    sort(chains_, room, own, spare);
    if (!kept_are_filled_) sort(reference_, room, other, spare);

    const backend::RowSumPass transport = transport_between(own.keys, other.keys, order);
    for (const double sum : sums(count, longer, transport, out)) costs.add(sum / double(longer));
    const auto influence = [&, &out = out](const Sorted& moved, const Sorted& fixed) {
      return sums(moved.batches.rows, moved.batches.columns,
                  backend::BatchInfluence{moved.batches, moved.batches.rows / count, moved.keys, fixed.keys, order},
                  out);
    };
    of_chains.add(influence(own, other));
    if (reference_is_random_) of_reference.add(influence(other, own));
    if (!null_is_known) add_null_cost(other, order, out, null);
  }
  kept_are_filled_ = kept_keys_.has_value();

  double variance = of_chains.variance_of_mean() + (reference_is_random_ ? of_reference.variance_of_mean() : 0);
  if (views_.count > 1) {
    const double sampling =
        of_chains.variance_between_views() + (reference_is_random_ ? of_reference.variance_between_views() : 0);
    variance += std::max(0.0, costs.sample_variance() - sampling) / double(views_.count);
  }

  WeightedMoments pairs;
  for (const double cost : null.between_batches) pairs.add(cost);
  const double spread = pairs.mean() > 0 ? pairs.sample_variance() / (pairs.mean() * pairs.mean()) : 0;
  const double floor =
      null.between_batches.empty() ? missing : null.mean * model::gamma_upper_quantile(1, spread, risk);
  // Under the floor the error is of second order, and across a gap in the support far larger than the first-order one.
  if (costs.mean() < floor) variance = std::max(variance, null.mean * null.mean * spread);
  return Reading{costs.mean(), std::sqrt(variance), floor}.root(order);
}

}  // namespace mixula::metrics
