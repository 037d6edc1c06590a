#include "io/sample_file.hpp"

#include <fmt/format.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/data_file.hpp"
#include "io/file_list.hpp"
#include "io/sample_columns.hpp"
#include "io/sample_rows.hpp"

namespace mixula::io {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& file, std::string_view reason) {
  throw InputError(fmt::format("cannot use {}: {}", file.string(), reason));
}

/// Samplers save a few long chains, so any other shape more likely has its axes in another order.
void require_clear_axes(const DataFile& file, const FileOptions& options) {
  const NpyReader* array = file.array().get();
  if (array == nullptr || array->shape().size() < 3 || !options.axes.empty()) return;
  if (array->shape()[0] <= array->shape()[1] && array->columns() <= array->rows()) return;
  file.refuse(
      fmt::format("its shape ({}) does not look like chains, draws, dim; give the order of its axes with {}, as in "
                  "draws,chains,dim "
                  "for emcee and CmdStanPy, draws,dim,chains for Turing, or chains,draws,dim",
                  fmt::join(array->shape(), ", "), options.name_of("axes")));
}

void apply_maps(const std::vector<Source>& sources, Table& table) {
  for (std::int64_t j = 0; j < table.columns; ++j) {
    if (sources[j].map == Source::Map::none) continue;
    const bool is_log = sources[j].map == Source::Map::logarithm;
    for (std::int64_t row = 0; row < table.rows; ++row) {
      double& value = table.values[row * table.columns + j];
      const double mapped = is_log ? std::log(value) : std::exp(value);
      if (!std::isfinite(mapped)) {
        throw InputError(fmt::format("row {} has {} = {}, whose {} is needed and not finite", row + 1, table.names[j],
                                     value, is_log ? "logarithm" : "exponential"));
      }
      value = mapped;
    }
  }
}

void require_weights(const Labels& weights, bool are_logarithms, const FileOptions& options) {
  const auto is_bad = [&](double x) { return !(x < INFINITY) || (x < 0 && !are_logarithms); };
  const auto bad = std::ranges::find_if(weights.values, is_bad);
  if (bad == weights.values.end()) return;
  const std::int64_t row = bad - weights.values.begin();
  throw InputError(fmt::format("row {} has the weight {}; {}", row + 1,
                               *bad < 0 ? weights.text(row) : "'" + weights.text(row) + "'",
                               *bad < 0 ? fmt::format("name logarithms with {}, or set {} to none for a parameter",
                                                      options.name_of("log_weights"), options.name_of("weights"))
                                        : "mend it, or delete the row"));
}

/// Turns the table's one label into shares. Logarithms are taken from the largest, so that none of note underflows.
void take_shares(SampleTable& sample, bool are_logarithms) {
  Table& points = sample.points;
  std::vector<double>& weights = points.labels.front().values;
  const double largest = std::ranges::max(weights);
  if (largest == (are_logarithms ? -INFINITY : 0)) refuse(sample.path, "all of its weights are zero");
  for (double& weight : weights) weight = are_logarithms ? std::exp(weight - largest) : weight / largest;
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<std::int64_t> kept;
  for (std::int64_t row = 0; row < points.rows; ++row) {
    weights[row] /= total;
    if (weights[row] > 0) kept.push_back(row);
  }
  if (std::ssize(kept) < points.rows) points.part_rows = {std::ssize(kept)};
  keep_rows(points, kept);
  if (std::ranges::min(weights) < std::ranges::max(weights)) sample.shares = std::move(weights);
  points.labels.clear();
}

/// Sets draws_per_chain, and returns what is to be said of the rows.
std::vector<std::string> count_chains(Table& points, std::size_t files) {
  const std::vector<std::int64_t>& chains = points.part_rows;
  std::vector<std::string> facts;
  if (files > 1) facts.push_back(fmt::format("{} files", files));
  if (chains.size() > 1) {
    const auto [least, most] = std::ranges::minmax(chains);
    if (least == most) points.draws_per_chain = least;
    facts.push_back(
        fmt::format("{} chains of {}{} draws", chains.size(), least, least == most ? "" : fmt::format(" to {}", most)));
  }
  if (points.lost_warm_up) facts.emplace_back("warm-up dropped");
  return facts;
}

Table read_draws(const DataFile& file, const SampleColumns& columns, const FileOptions& options) {
  std::vector<std::int64_t> chosen;
  chosen.reserve(columns.sources.size());
  for (const Source& source : columns.sources) chosen.push_back(source.column);
  Table table = file.read(chosen, columns.labelled);
  file.checked([&] {
    if (columns.is_weighted()) require_weights(table.labels.back(), columns.roles.back() == Role::log_weight, options);
    arrange_by_chain(table, columns.roles);
    apply_maps(columns.sources, table);
  });
  return table;
}

}  // namespace

SampleTable read_sample(const SampleFile& request, const SampleUse& use) {
  const FileOptions options{request.header, request.axes, request.member, use.prefix};
  const std::vector<std::filesystem::path> paths = files_named(request.path);
  SampleTable sample{request.path, {}, {}};
  Table& points = sample.points;
  Role weights = Role::coordinate;
  std::string account;
  for (const std::filesystem::path& path : paths) {
    const DataFile file(path, options);
    require_clear_axes(file, options);
    const bool is_first = points.rows == 0;
    const Coordinates& wanted = is_first || !are_placeholders(use.wanted.names) ? use.wanted : sample.coordinates;
    const SampleColumns columns = file.checked([&] { return assign_columns(file, request, wanted, options); });
    const Role own_weights = columns.is_weighted() ? columns.roles.back() : Role::coordinate;
    if (!is_first && (std::ssize(columns.sources) != points.columns || own_weights != weights)) {
      file.refuse(fmt::format("its coordinates or weights are not those of {}", paths.front().string()));
    }
    weights = own_weights;
    const std::shared_ptr<const NpyReader>& array = file.array();
    if (array && use.may_stay_in_file && paths.size() == 1 && request.columns.empty() && !columns.is_weighted()) {
      sample.array = array;
      points = {.names = {}, .rows = array->rows(), .columns = array->columns(), .values = {}};
      points.part_rows.assign(array->chains(), array->rows() / array->chains());
      break;
    }
    append_rows(points, read_draws(file, columns, options));
    if (!is_first) continue;
    sample.coordinates = {points.names, file.names(), request.columns};
    account = account_of(columns, sample.coordinates.header, wanted);
    if (request.by_place && !points.names.empty() && points.names != wanted.names) {
      sample.remark = fmt::format(" (its columns {} matched by place)", listed_briefly(points.names));
    }
  }
  constexpr std::int64_t too_few_draws = 9;
  const bool is_bare_matrix = points.part_rows.size() == paths.size() && are_placeholders(sample.coordinates.header);
  if (is_bare_matrix && points.columns > std::max(points.rows, too_few_draws) && options.axes.empty()) {
    sample.if_transposed = fmt::format("; if {} has a column for each draw, set {} to dim,draws, and else to draws,dim",
                                       request.path.string(), options.name_of("axes"));
  }
  if (weights != Role::coordinate) take_shares(sample, weights == Role::log_weight);
  std::vector<std::string> facts = count_chains(points, paths.size());
  if (!account.empty()) facts.push_back(account);
  if (!facts.empty()) sample.note = fmt::format("{}: {}", request.path.string(), fmt::join(facts, "; "));
  return sample;
}

void SampleTable::require_range(int scalar_bytes) const {
  const double largest = scalar_bytes == sizeof(double) ? 1e150 : 1e18;
  const auto found = std::ranges::find_if(points.values, [&](double value) { return std::abs(value) > largest; });
  if (found == points.values.end()) return;
  refuse(path,
         fmt::format("it holds {}, and float{} can measure values only up to {}", *found, 8 * scalar_bytes, largest));
}

}  // namespace mixula::io
