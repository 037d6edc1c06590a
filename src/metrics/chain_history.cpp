#include "metrics/chain_history.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/special.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;

constexpr const char* no_groups = "needs superchain_size or two draws after the burn-in";

ChainHistory::ChainHistory(const Context& context)
    : context_(context),
      storage_(context.device,
               extents(context.spec.burn_in ? copies * context.states.own.rows : 1, context.states.columns)) {
  if (!context.spec.burn_in) return;
  const Index chains = context.states.own.rows;
  means_ = storage_.view().row_range(0, chains);
  squares_ = storage_.view().row_range(chains, chains);
  scratch_ = storage_.view().row_range(2 * chains, chains);
}

void ChainHistory::record() {
  const Matrix& x = context_.states.own;
  context_.device.map(x.rows, x.columns,
                      backend::AddDraw{x, double(++draws_), means_.as<double>(), squares_.as<double>()});
}

std::vector<ColumnMoments> ChainHistory::by_chain(const Matrix& x) const {
  return column_moments(context_, context_.states.with(x));
}

std::vector<ColumnMoments> ChainHistory::by_superchain(const Matrix& x) const {
  const Index size = context_.spec.superchain_size;
  if (size == 1) return by_chain(x);
  const auto [means, sums] = context_.workspace.carve(extents(x.rows / size, x.columns), power_sums(x.columns));
  context_.device.sum_rows(means.size(), size, backend::GroupMeans{x, size}, means);
  return column_moments(context_.device, context_.states.with(means), sums);
}

Matrix ChainHistory::mean_squares(const std::vector<double>& centre, double inflation) const {
  const Matrix placed = context_.workspace.carve(extents(means_.columns))[0];
  upload(context_.device, centre, placed);
  context_.device.map(means_.rows, means_.columns,
                      backend::MeanSquares{means_, squares_, double(draws_), placed.as<double>(), inflation, scratch_});
  return scratch_;
}

Readings ChainHistory::averages(const std::vector<ColumnMoments>& columns) const {
  Readings readings = read_each(columns, &ColumnMoments::mean_reading);
  const std::string method = "time average over " + extent();
  for (Reading& reading : readings) {
    if (!std::isnan(reading.value)) reading.method = method;
  }
  return readings;
}

Readings ChainHistory::without_draws(Index count) const {
  return Readings(count, {.method = context_.spec.burn_in ? "no draw after the burn-in yet" : "needs burn_in"});
}

std::string ChainHistory::extent() const {
  const Index size = context_.spec.superchain_size;
  const Index chains = context_.states.rows;
  return fmt::format("{} of {}", draws_ > 1 ? fmt::format("{} draws", draws_) : "1 draw",
                     size == 1 ? fmt::format("{} chains", chains) : fmt::format("{} x {} chains", chains / size, size));
}

Readings ChainHistory::mean() const {
  return draws_ == 0 ? without_draws(context_.states.columns) : averages(by_superchain(means_));
}

Readings ChainHistory::variance() const {
  if (draws_ == 0) return without_draws(context_.states.columns);
  std::vector<double> centre;
  for (const ColumnMoments& column : by_chain(means_)) centre.push_back(column.mean);
  const auto chains = double(context_.states.rows);
  return averages(by_superchain(mean_squares(centre, chains / std::max(chains - 1, 1.0))));
}

Readings ChainHistory::r2() const {
  if (draws_ == 0) return without_draws(1);
  const Matrix squares = mean_squares(std::vector<double>(means_.columns), 1);
  const Index size = context_.spec.superchain_size;
  const Matrix by_group = squares.with_columns(size * squares.columns);
  const ColumnMoments totals = moments_of(context_, context_.states.with(by_group), [&](const Matrix& values) {
    context_.device.sum_rows(by_group.rows, by_group.columns, backend::Entries{by_group}, values);
  });
  return {averages({totals}).front().times(1 / double(size))};
}

std::vector<ChainHistory::Levels> ChainHistory::levels() const {
  const Matrix& means = draws_ == 0 ? context_.states.own : means_;
  const std::vector<ColumnMoments> chains = by_chain(means);
  const std::vector<ColumnMoments> superchains = context_.spec.superchain_size == 1 ? chains : by_superchain(means);
  const std::vector<ColumnMoments> within = draws_ > 1 ? by_chain(squares_) : std::vector<ColumnMoments>();
  std::vector<Levels> all;
  all.reserve(chains.size());
  for (std::size_t j = 0; j < chains.size(); ++j) {
    all.push_back({superchains[j].variance, chains[j].variance, within.empty() ? 0 : within[j].mean});
  }
  return all;
}

Readings ChainHistory::nested_rhat() const {
  const auto size = double(context_.spec.superchain_size);
  const auto chains = double(context_.states.rows);
  const double groups = chains / size;
  const Index dim = context_.states.columns;
  if (groups < 2) return Readings(dim, {.method = "needs two superchains"});
  if (size == 1 && draws_ < 2) return Readings(dim, {.method = no_groups});
  const double relative_variance = 2 / (groups - 1);
  // Chains that have forgotten their start differ as much within a superchain as between two.
  const double chance =
      size == 1 ? missing : model::gamma_upper_quantile(1, relative_variance + 2 / (chains - groups), floor_risk);
  const std::string method = "nested R-hat from " + extent();
  Readings readings;
  for (const Levels& level : levels()) {
    const double between = level.between_superchains;
    const double siblings =
        size == 1 ? 0
                  : std::max((chains - 1) * level.between_chains - (chains - size) * between, 0.0) / (chains - groups);
    const double within = siblings + (draws_ > 1 ? level.squares_within / double(draws_ - 1) : 0);
    const double rhat = std::sqrt(1 + between / within);
    readings.push_back({rhat, between / within * std::sqrt(relative_variance) / (2 * rhat),
                        std::sqrt(1 + chance * siblings / size / within),
                        std::isnan(rhat) ? "the coordinate does not vary" : method});
  }
  return readings;
}

Readings ChainHistory::effective_size() const {
  const double groups = double(context_.states.rows) / double(context_.spec.superchain_size);
  if (groups < 2) return Readings(context_.states.columns, {.method = "needs two superchains"});
  if (context_.spec.superchain_size == 1 && draws_ < 2) return Readings(context_.states.columns, {.method = no_groups});
  const std::string method = "variance over that of the mean from " + extent();
  Readings readings;
  for (const Levels& level : levels()) {
    const double variance = level.between_chains + level.squares_within / double(std::max<Index>(draws_, 1));
    const double size = groups * variance / level.between_superchains;
    readings.push_back({size, std::abs(size - groups) * std::sqrt(2 / (groups - 1)), missing,
                        std::isnan(size) ? "the coordinate does not vary" : method});
  }
  return readings;
}

}  // namespace mixula::metrics
