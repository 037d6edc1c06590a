// K against dim and 1/epsilon, and the bias against the step.
#include "sweep/fit_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/wording.hpp"
#include "sweep/analysis.hpp"
#include "sweep/distances.hpp"
#include "sweep/summary.hpp"

namespace mixula::sweeping {
namespace {

using report::Scale;
using report::Series;
using report::Style;

constexpr std::size_t most_in_figure = 8;
constexpr std::ptrdiff_t most_figures_of_a_kind = 4;

/// The settings that a fit's points share, by key.
std::vector<Setting> settings_of(const SweepResult& result, const Fit& fit) {
  std::vector<Setting> settings;
  const Cell& cell = result.cells[fit.points.front().cell];
  for (std::size_t a = 0; a < result.keys.size(); ++a) {
    if (result.keys[a] != name_of(fit.against)) settings.push_back({result.keys[a], cell.labels[a]});
  }
  const std::optional<double> epsilon = fit.against == Against::step_size ? cell.tuned_for : fit.epsilon;
  if (epsilon) settings.push_back({"epsilon", fmt::format("{}", *epsilon)});
  return settings;
}

/// Those of a fit's settings that the whole group has, or else the others.
std::string words_for(const SweepResult& result, const FitGroup& group, const Fit& fit, bool shared) {
  std::vector<std::string> words;
  const std::vector<Setting> own = settings_of(result, fit);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto has_it = [&](const Fit* other) { return settings_of(result, *other).at(i).value == own[i].value; };
    if (std::ranges::all_of(group, has_it) == shared) words.push_back(in_short(own[i]));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

/// Theorems differ from one potential to the next, and so do the scales.
bool share_potential(const SweepResult& result, const Fit& a, const Fit& b) {
  const auto potential = std::ranges::find_if(
      result.keys, [](const std::string& key) { return key == "potential" || key == "potential.name"; });
  if (potential == result.keys.end() || result.keys.size() + std::size_t(result.epsilon.size() > 1) <= 2) return true;
  const auto label = [&](const Fit& fit) {
    return result.cells[fit.points.front().cell].labels[potential - result.keys.begin()];
  };
  return label(a) == label(b);
}

void add_point(Series& series, const FitPoint& point) {
  series.x.push_back(point.x);
  series.y.push_back(point.y.value_or(report::missing));
  if (series.style == Style::censored) return;
  series.low.push_back(point.low);
  series.high.push_back(point.high);
}

Series line_through(double x, double y, double exponent, double from, double to) {
  return {.x = {from, to}, .y = {y * std::pow(from / x, exponent), y * std::pow(to / x, exponent)}};
}

void add_fit(report::Figure& figure, const Fit& fit, std::string label, int colour,
             const std::map<std::size_t, ExactLines>& exact) {
  if (fit.slope) {
    label += fmt::format("{}slope {}{:.2f}", label.empty() ? "" : ": ",
                         fit.kind == Kind::lower_bound ? "of the bound " : "", fit.slope->exponent);
  }
  Series used{label, Style::points, colour};
  const auto keyed_once = [&](const char* name) {
    return std::ranges::contains(figure.series, name, &Series::label) ? "" : name;
  };
  Series hollow{keyed_once("left out"), Style::left_out, colour};
  Series censored{keyed_once(fit.against == Against::step_size ? "capped" : "censored"), Style::censored, colour};
  Series law{"exact law", Style::exact, report::neutral};
  for (const FitPoint& point : fit.points) {
    if (point.y) add_point(point.left_out.empty() ? used : (point.is_censored ? censored : hollow), point);
    const ExactLines& lines = exact.at(point.cell);
    const double value = fit.against == Against::step_size ? lines.stationary.at(fit.metric)
                                                           : lines.steps_to.at(fit.epsilon.value_or(1 / point.x));
    if (!(value > 0)) continue;
    law.x.push_back(point.x);
    law.y.push_back(value);
  }
  if (fit.slope) {
    // A least-squares line passes through the mean of its points.
    const auto geometric_mean = [](const std::vector<double>& values) {
      double sum = 0;
      for (const double value : values) sum += std::log(value);
      return std::exp(sum / double(values.size()));
    };
    Series& line = figure.series.emplace_back(line_through(geometric_mean(used.x), geometric_mean(used.y),
                                                           fit.slope->exponent, fit.slope->from, fit.slope->to));
    line.style = Style::fit;
    line.colour = colour;
  }
  for (Series* series : {&used, &hollow, &censored, &law}) {
    if (!series->x.empty()) figure.series.push_back(std::move(*series));
  }
}

/// Starts at the first point that is drawn.
void add_guide(report::Figure& figure, const Fit& fit, double exponent, double offset, std::string label) {
  const auto first = std::ranges::find_if(
      fit.points, [](const FitPoint& point) { return point.y > 0 && (point.left_out.empty() || point.is_censored); });
  if (first == fit.points.end()) return;
  Series guide = line_through(first->x, first->y.value_or(0) * offset, exponent, first->x, fit.points.back().x);
  guide.label = std::move(label);
  guide.style = Style::guide;
  guide.colour = report::neutral;
  figure.series.push_back(std::move(guide));
}

}  // namespace

std::vector<FitGroup> groups_of_fits(const SweepResult& result) {
  std::vector<FitGroup> groups;
  for (const Fit& fit : result.fits) {
    if (std::ranges::none_of(fit.points,
                             [](const FitPoint& point) { return point.left_out.empty() || point.is_censored; }))
      continue;
    const auto is_of_its_kind = [&](const FitGroup& group) {
      return group.front()->against == fit.against && group.front()->metric == fit.metric;
    };
    const auto last = std::find_if(groups.rbegin(), groups.rend(), [&](const FitGroup& group) {
      return is_of_its_kind(group) && share_potential(result, *group.front(), fit);
    });
    if (last != groups.rend() && last->size() < most_in_figure) {
      last->push_back(&fit);
    } else if (std::ranges::count_if(groups, is_of_its_kind) < most_figures_of_a_kind) {
      groups.push_back({&fit});
    }
  }
  return groups;
}

report::Figure fit_figure(const SweepResult& result, const FitGroup& group,
                          const std::map<std::size_t, ExactLines>& exact) {
  const Fit& first = *group.front();
  const std::string quantity = report::quantity_of(first.metric, spec_of(result.cells[first.points.front().cell]));
  const bool is_bound = std::ranges::any_of(group, [](const Fit* fit) { return fit->kind == Kind::lower_bound; });
  const std::string bound = is_bound ? ", lower bound" : "";
  report::Figure figure;
  if (first.against == Against::step_size) {
    figure = {"bias-" + first.metric,
              fmt::format("Bias in {} against the step", first.metric),
              {},
              {"step size η", Scale::log},
              {"stationary " + quantity + bound, Scale::log}};
  } else {
    const bool is_dim = first.against == Against::dim;
    figure = {fmt::format("steps-{}", name_of(first.against)),
              is_dim ? "K against d" : "K against 1/ε",
              {},
              {is_dim ? "dimension d" : "1/ε", Scale::log},
              {fmt::format("steps K to {} ≤ ε{}", first.metric, bound), Scale::log}};
  }
  if (const std::string shared = words_for(result, group, first, true); !shared.empty()) figure.title += ", " + shared;
  figure.palette = first.against == Against::dim ? report::Palette::distinct : report::Palette::ordered;
  for (std::size_t i = 0; i < group.size(); ++i)
    add_fit(figure, *group[i], words_for(result, group, *group[i], false), int(i), exact);
  std::ranges::stable_partition(figure.series, [](const Series& series) { return series.style == Style::points; });

  const auto is_shared = [&](std::string Fit::* member) {
    return std::ranges::all_of(group, [&](const Fit* fit) { return fit->*member == first.*member; });
  };
  figure.caption = "Bars are 95% intervals, and thin lines least-squares fits.";
  if (first.against != Against::step_size) figure.caption += " Points are where a curve crosses ε, between steps.";
  if (is_bound) figure.caption += " The truth may be anywhere above a lower bound, and have another slope.";
  if (first.against != Against::step_size && is_shared(&Fit::step_rule))
    figure.caption += " Step: " + first.step_rule + ".";
  if (is_shared(&Fit::start)) figure.caption += " Start: " + first.start + ".";
  if (first.against == Against::step_size) {
    const double order = find_distance(first.metric)->order();
    add_guide(figure, *group.back(), order, 0.5, fmt::format("slope {}", order));
  } else if (const Fit* lowest =
                 std::ranges::min(group, {}, [](const Fit* fit) { return fit->theorem_exponent.value_or(HUGE_VAL); });
             lowest->theorem_exponent) {
    add_guide(figure, *lowest, *lowest->theorem_exponent, 1,
              fmt::format("{}: slope {:.4g}", lowest->theorem, *lowest->theorem_exponent));
    figure.caption += " The theorem bounds the order only, under its own step rule, so its line shows just a slope.";
  }
  return figure;
}

}  // namespace mixula::sweeping
