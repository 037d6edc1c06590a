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
  parameters.require_one_or_each(name, dim, "coordinates");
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
  const auto column = [&](const std::string& name) {
    const std::vector<std::string> entries = parameters.columns(name);
    parameters.require(entries.size() <= 1, name, "must name one column");
    return entries.empty() ? "" : entries.front();
  };
  const io::FileOptions options = parameters.file_options();
  const SampleFile request{parameters.text("path"), parameters.columns("columns"),
                           column("weights"),       column("log_weights"),
                           options.header,          options.axes,
                           options.member,          parameters.has("by_place") && parameters.flag("by_place", false)};
  io::SampleTable given = io::read_sample(request, {options.prefix, {target.coordinate_names}, true});
  parameters.require(given.points.columns == dim, "path",
                     fmt::format("it has {} columns, but dim = {}{}", given.points.columns, dim, given.if_transposed));
  const auto sample = std::make_shared<StartFile>(std::move(given));
  return {.mean = sample->mean, .sigma = sample->reach / 3, .sample = sample};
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
      {{"file",
        "chain i at row i of a .npy or text file",
        {"path", "columns", "weights", "log_weights", "header", "axes", "member", "by_place"}},
       file},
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
