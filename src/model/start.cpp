#include "model/start.hpp"

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "io/sample_file.hpp"
#include "model/parameters.hpp"

namespace mixula::model {
namespace {

std::vector<double> read_position(Parameters& parameters, const std::string& name, Index dim) {
  const std::vector<double>& position = parameters.list(name, 0.0);
  parameters.require(position.size() == 1 || Index(position.size()) == dim, name,
                     fmt::format("must be one number or dim = {} of them", dim));
  return position;
}

Start gaussian_start(Parameters& parameters, const Target& target, Index dim, double width) {
  if (parameters.has("relative_sigma")) {
    parameters.forbid("sigma", "cannot be set together with relative_sigma");
    parameters.require(width > 0, "relative_sigma", "needs a radial or separable potential; set sigma instead");
    return {.mean = read_position(parameters, "mean", dim), .sigma = width * parameters.positive("relative_sigma", 1)};
  }
  const double sigma = parameters.number("sigma", 1 / std::sqrt(target.smoothness));
  parameters.require(sigma >= 0, "sigma", "must not be negative");
  return {.mean = read_position(parameters, "mean", dim), .sigma = sigma};
}

Start warm_start(Parameters& parameters, const Target& target, Index dim, double width) {
  Start start = gaussian_start(parameters, target, dim, width);
  start.is_warm = true;
  return start;
}

Start point(Parameters& parameters, const Target& /*target*/, Index dim, double /*width*/) {
  return {.mean = read_position(parameters, "at", dim)};
}

Start exact_draws(Parameters& /*parameters*/, const Target& target, Index /*dim*/, double /*width*/) {
  require(target.has_draws(), "init", "target", "this potential has no exact draws; start from gaussian or a file");
  return {.from_target = true, .mean = {target.centre}};
}

Start file(Parameters& parameters, const Target& target, Index dim, double /*width*/) {
  io::SampleTable given = io::read_sample({parameters.text("path"), parameters.columns("columns")});
  given.align_with(target.coordinate_names);
  io::Table& table = given.points;
  parameters.require(table.columns == dim, "path", fmt::format("it has {} columns, but dim = {}", table.columns, dim));
  const auto sample = std::make_shared<Dense>(Dense{table.rows, dim, std::move(table.values)});
  std::vector<double> mean = column_means(*sample);
  std::vector<double> reach(dim);
  for (Index i = 0; i < sample->rows; ++i) {
    for (Index j = 0; j < dim; ++j) reach[j] = std::max(reach[j], std::abs((*sample)(i, j) - mean[j]));
  }
  return {.mean = std::move(mean), .sigma = std::ranges::max(reach) / 3, .sample = sample};
}

struct StartRow {
  CatalogEntry entry;
  Start (*make)(Parameters&, const Target&, Index dim, double width);
};

const std::vector<StartRow>& start_table() {
  static const std::vector<StartRow> rows{
      {{"gaussian", "N(mean, sigma^2 I); by default N(0, I/L)", {"sigma", "relative_sigma", "mean"}}, gaussian_start},
      {{"warm", "where the preconditioner's warm-up ends, from such a Gaussian", {"sigma", "relative_sigma", "mean"}},
       warm_start},
      {{"point", "every chain at one point; by default the origin", {"at"}}, point},
      {{"target", "exact draws from the target"}, exact_draws},
      {{"file", "chain i at row i of a .npy or text file", {"path", "columns"}}, file},
  };
  return rows;
}

}  // namespace

bool Start::has_identical_coordinates() const { return std::ranges::min(mean) == std::ranges::max(mean); }

double Start::distance_from(double centre, Index dim) const {
  double squares = 0;
  for (const double value : mean) squares += (value - centre) * (value - centre);
  return std::sqrt(squares * double(dim) / double(mean.size()));
}

Index Start::farthest_from(double centre) const {
  return std::ranges::max_element(mean, {}, [centre](double value) { return std::abs(value - centre); }) - mean.begin();
}

Start make_start(Component& init, const Target& target, Index dim, double width) {
  const StartRow& row = row_named(start_table(), "init", init.name);
  Parameters parameters("init", init, row.entry);
  return row.make(parameters, target, dim, width);
}

std::vector<CatalogEntry> start_entries() { return entries_of(start_table()); }

}  // namespace mixula::model
