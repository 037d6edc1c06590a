#include "report/run_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "io/spec_json.hpp"
#include "report/curves.hpp"
#include "report/wording.hpp"

namespace mixula::report {
namespace {

constexpr std::size_t most_in_table = 50;
constexpr std::size_t most_in_figure = 8;
constexpr std::size_t most_points = 400;

/// The 3 of mean[3].
std::optional<std::size_t> coordinate_of(std::string_view metric) {
  const std::size_t bracket = metric.find('[');
  if (bracket == std::string_view::npos) return std::nullopt;
  std::size_t coordinate = 0;
  std::from_chars(metric.data() + bracket + 1, metric.data() + metric.size(), coordinate);
  return coordinate;
}

std::string coordinate_name(const io::RunRecord& record, std::size_t coordinate) {
  return coordinate < record.coordinates.size() ? record.coordinates[coordinate] : fmt::format("x[{}]", coordinate);
}

/// One metric through the run.
struct Track {
  Curve curve;
  Estimate last;
  std::string method;  ///< Of its last value, which divergence does not erase.
};

std::vector<Track> tracks_of(const std::vector<const Measurement*>& measurements, const ExactValues& exact) {
  std::vector<Track> tracks;
  for (const Measurement* measurement : measurements) {
    for (const Estimate& estimate : measurement->estimates) {
      auto track = std::ranges::find(tracks, estimate.metric, [](const Track& known) { return known.last.metric; });
      if (track == tracks.end()) track = tracks.emplace(tracks.end());
      track->last = estimate;
      if (estimate.value) track->method = estimate.method;
      track->curve.steps.push_back(double(measurement->step));
      track->curve.values.push_back(estimate.value.value_or(missing));
      track->curve.errors.push_back(estimate.standard_error.value_or(missing));
      track->curve.floors.push_back(estimate.floor.value_or(missing));
    }
  }
  // Past divergence there is nothing to compare with.
  std::vector<std::int64_t> steps;
  for (const Measurement* measurement : measurements) {
    if (measurement->diverged == 0) steps.push_back(measurement->step);
  }
  for (Track& track : tracks) {
    for (const std::optional<double>& value : exact(track.last.metric, steps)) {
      track.curve.exact.push_back(value.value_or(missing));
    }
    track.curve.exact.resize(track.curve.steps.size(), missing);
  }
  return tracks;
}

Section opening(const io::RunRecord& record) {
  const RunResult& result = record.result;
  const Spec& spec = result.spec;
  std::string step = fmt::format("{:g}{}", spec.step_size, spec.auto_step_size ? " (auto)" : "");
  if (spec.step_decay != 0) step += fmt::format(" (k + 1)^-{}", spec.step_decay);
  Section section;
  section.blocks.emplace_back(Paragraph{fmt::format("{} chains took {} steps of size {} on {}, by {}, from {}.",
                                                    spec.chains, result.steps_taken, step, describe(spec.potential),
                                                    describe(spec.scheme), describe(spec.init))});
  const auto warn = [&](const std::string& text) { section.blocks.emplace_back(Paragraph{text, true}); };
  if (result.divergence.count > 0) {
    warn(
        fmt::format("{} of {} chains diverged, the first at step {}. No estimate is given after that, since the "
                    "other chains are no fair sample.",
                    result.divergence.count, spec.chains, result.divergence.first_step.value_or(0)));
  }
  if (result.interrupted) warn(fmt::format("The run was stopped at step {} of {}.", result.steps_taken, spec.steps));
  for (const std::string& warning : record.warnings) warn("Warning: " + warning);
  return section;
}

std::string caption_of(const Track& track, const Figure& figure) {
  const auto has = [&](Style style) { return std::ranges::contains(figure.series, style, &Series::style); };
  std::string caption = track.method.empty() ? "" : fmt::format("Method: {}. ", track.method);
  caption += "Bands are 95% intervals.";
  if (track.last.kind == Kind::lower_bound) {
    caption += has(Style::exact) ? " The estimate is a lower bound, and the exact line is the distance itself."
                                 : " The estimate is a lower bound.";
  }
  if (track.last.kind == Kind::proxy) caption += " The estimate is a proxy.";
  if (has(Style::floor)) caption += " A perfect sample stays under the floor 95% of the time.";
  return caption;
}

/// A figure for each metric with two values or more, where the coordinates of one metric share theirs.
std::vector<Figure> curve_figures(const io::RunRecord& record, const std::vector<Track>& tracks, Scale step_scale) {
  std::vector<Figure> figures;
  for (const Track& track : tracks) {
    const std::optional<std::size_t> coordinate = coordinate_of(track.last.metric);
    const auto count = std::ranges::count_if(track.curve.values, [](double value) { return std::isfinite(value); });
    if (count < 2 || coordinate >= most_in_figure) continue;
    const std::string name = track.last.metric.substr(0, track.last.metric.find('['));
    if (figures.empty() || figures.back().name != name) {
      const std::string bound = track.last.kind == Kind::lower_bound ? ", lower bound" : "";
      figures.push_back({.name = name,
                         .title = name,
                         .x = {"step", step_scale},
                         .y = {quantity_of(name, record.result.spec) + bound,
                               coordinate ? Scale::linear : scale_for_values(track.curve)}});
    }
    Figure& figure = figures.back();
    add_curve(figure, track.curve, coordinate ? coordinate_name(record, *coordinate) : "chains",
              int(coordinate.value_or(0)));
    figure.caption = caption_of(track, figure);
  }
  return figures;
}

Figure divergence_figure(const std::vector<const Measurement*>& measurements, Scale step_scale) {
  Series counts{.colour = 1};
  for (const Measurement* measurement : measurements) {
    counts.x.push_back(double(measurement->step));
    counts.y.push_back(double(measurement->diverged));
  }
  return {"diverged",           "diverged",          "Chains that have diverged by each step.",
          {"step", step_scale}, {"chains diverged"}, {counts}};
}

Table last_estimates(const io::RunRecord& record, const std::vector<Track>& tracks, std::int64_t step) {
  Table table{fmt::format("Estimates at step {}", step),
              {"metric", "value", "standard error", "floor", "exact law", "kind", "method"}};
  for (const Track& track : tracks) {
    const Estimate& estimate = track.last;
    const std::optional<std::size_t> coordinate = coordinate_of(estimate.metric);
    const bool is_named = coordinate && !record.coordinates.empty();
    table.rows.push_back({estimate.metric + (is_named ? ' ' + coordinate_name(record, *coordinate) : ""),
                          rounded(estimate.value, 6), rounded(estimate.standard_error, 2), rounded(estimate.floor, 2),
                          rounded(track.curve.exact.back(), 6), std::string(name_of(estimate.kind)), estimate.method});
  }
  for (std::size_t column = table.header.size(); column-- > 2;) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].empty(); })) continue;
    table.header.erase(table.header.begin() + std::ptrdiff_t(column));
    for (std::vector<std::string>& row : table.rows) row.erase(row.begin() + std::ptrdiff_t(column));
  }
  return table;
}

Table history(const std::vector<const Measurement*>& measurements) {
  Table table{"Estimates at every step", {"step", "time"}, {}, true};
  for (const Measurement* measurement : measurements) {
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {std::to_string(measurement->step), rounded(measurement->time, 5)};
    for (const Estimate& estimate : measurement->estimates) {
      if (coordinate_of(estimate.metric) >= most_in_figure) continue;
      if (measurement == measurements.front()) table.header.push_back(estimate.metric);
      row.push_back(rounded(estimate.value, 5) +
                    (estimate.standard_error ? " ± " + rounded(estimate.standard_error, 2) : ""));
    }
  }
  return table;
}

Section estimates(const io::RunRecord& record, const std::vector<Measurement>& measurements, const ExactValues& exact) {
  std::vector<double> steps;
  steps.reserve(measurements.size());
  for (const Measurement& measurement : measurements) steps.push_back(double(measurement.step));
  // What was measured before any chain diverged is all that a curve shows.
  const auto sound = std::size_t(std::ranges::count(measurements, 0, &Measurement::diverged));
  const Scale sound_scale = scale_for_steps(std::span(steps).first(sound));
  const Scale whole_scale = scale_for_steps(steps);
  std::vector<const Measurement*> shown;
  for (const std::size_t i : thinned(steps, whole_scale, most_points)) shown.push_back(&measurements[i]);
  const std::vector<Track> tracks = tracks_of(shown, exact);

  Section section{"Estimates"};
  for (Figure& figure : curve_figures(record, tracks, sound_scale)) section.blocks.emplace_back(std::move(figure));
  if (record.result.divergence.count > 0 && shown.size() > 1) {
    section.blocks.emplace_back(divergence_figure(shown, whole_scale));
  }
  section.blocks.emplace_back(last_estimates(record, tracks, measurements.back().step));
  if (shown.size() > 1) section.blocks.emplace_back(history(shown));
  if (shown.size() < measurements.size()) {
    section.blocks.emplace_back(Paragraph{
        fmt::format("{} of {} measurements are shown; metrics.csv has all.", shown.size(), measurements.size())});
  }
  const auto is_by_coordinate = [](const Track& track) { return coordinate_of(track.last.metric).has_value(); };
  if (std::ranges::any_of(tracks, is_by_coordinate) && record.result.spec.dim > std::int64_t(most_in_figure)) {
    section.blocks.emplace_back(
        Paragraph{fmt::format("Figures show the first {} coordinates, and the table at most {}; metrics.csv has all.",
                              most_in_figure, most_in_table)});
  }
  return section;
}

Figure marginal_figure(const Marginal& marginal) {
  Figure figure{"marginal-" + marginal.variable,
                marginal.variable,
                fmt::format("Over {} chains.", marginal.chains),
                {marginal.variable},
                {"density"},
                {{"chains", Style::histogram, 0, marginal.edges, marginal.density}}};
  const double width = (marginal.edges.back() - marginal.edges.front()) / double(marginal.density.size());
  const double outside = 1 - width * std::reduce(marginal.density.begin(), marginal.density.end());
  if (outside >= 0.005) figure.caption += fmt::format(" {:.1f}% lie outside the range shown.", 100 * outside);
  if (marginal.target.empty()) return figure;
  Series target{
      marginal.target_draws > 0 ? "target, exact draws" : "target", Style::exact, neutral, {}, marginal.target};
  for (std::size_t i = 0; i < marginal.target.size(); ++i) target.x.push_back(marginal.edges[i] + width / 2);
  figure.series.push_back(std::move(target));
  figure.caption += marginal.target_draws > 0
                        ? fmt::format(" The line is {} exact draws in the same bins.", marginal.target_draws)
                        : " The line is the target's density, averaged over each bin.";
  return figure;
}

Table machine(const io::RunRecord& record) {
  const RunResult& result = record.result;
  const Spec& spec = result.spec;
  std::string advancing = fmt::format("{:.3g} s", result.seconds_advancing);
  if (result.seconds_advancing > 0) {
    const double updates = double(spec.chains) * double(spec.dim) * double(result.steps_taken);
    advancing += fmt::format(", {:.3g} G coordinate updates/s", updates / result.seconds_advancing / 1e9);
  }
  return {.rows = {{"device", result.device},
                   {"back end", fmt::format("{}, {}", name_of(spec.backend), name_of(spec.precision))},
                   {"advancing", advancing},
                   {"measuring", fmt::format("{:.3g} s", result.seconds_measuring)},
                   {"version", "mixula " + record.version}}};
}

}  // namespace

bool is_on_run_page(std::string_view metric) { return coordinate_of(metric) < most_in_table; }

Page run_page(const io::RunRecord& record, const std::vector<Measurement>& measurements,
              const std::vector<Marginal>& marginals, const ExactValues& exact) {
  const Spec& spec = record.result.spec;
  Page page{fmt::format("{} on {}, d = {}", spec.scheme.name, spec.potential.name, spec.dim), {opening(record)}};
  if (!measurements.empty()) page.sections.push_back(estimates(record, measurements, exact));
  if (!marginals.empty()) page.sections.push_back({fmt::format("Marginals at step {}", record.result.steps_taken)});
  for (const Marginal& marginal : marginals) page.sections.back().blocks.emplace_back(marginal_figure(marginal));
  page.sections.push_back({"Spec", {Preformatted{io::spec_to_toml(spec)}}});
  page.sections.push_back({"Machine", {machine(record)}});
  return page;
}

}  // namespace mixula::report
