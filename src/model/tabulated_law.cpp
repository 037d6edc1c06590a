#include "model/tabulated_law.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <limits>
#include <utility>

#include "model/special.hpp"

namespace mixula::model {
namespace {

constexpr double least_tail = 1e-19;
constexpr std::size_t most_panels = 2'000'000;

struct Panel {
  double low;
  double mass;
  double first_moment;
  double second_moment;
};

/// Halves panels until the log density is nearly straight on each.
class PanelMaker {
 public:
  PanelMaker(const backend::Chart& chart, const LogDensity& log_density, double peak)
      : chart_(chart), log_density_(&log_density), peak_(peak) {}

  std::vector<Panel> cover(const std::vector<double>& breakpoints) {
    constexpr int most_halvings = 36;
    for (std::size_t i = 1; i < breakpoints.size(); ++i) add(breakpoints[i - 1], breakpoints[i], most_halvings);
    return std::move(panels_);
  }

 private:
  using Rule = boost::math::quadrature::gauss<double, 4>;

  [[nodiscard]] double height(double position) const { return std::max((*log_density_)(position)-peak_, -700.0); }

  void add(double low, double high, int halvings_left) {
    const double left = height(low);
    const double right = height(high);
    const double middle = (low + high) / 2;
    const double half = (high - low) / 2;
    Panel panel{low, 0, 0, 0};
    double bend = 0;
    double top = std::max(left, right);
    for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
      for (const double t : {-Rule::abscissa()[i], Rule::abscissa()[i]}) {
        const double at_node = height(middle + half * t);
        const double mass = half * Rule::weights()[i] * std::exp(at_node);
        panel.mass += mass;
        const double offset = chart_.value_at(middle + half * t) - chart_.centre;
        panel.first_moment += mass * offset;
        panel.second_moment += mass * offset * offset;
        bend = std::max(bend, std::abs(at_node - (left + right + t * (right - left)) / 2));
        top = std::max(top, at_node);
      }
    }
    // Nothing is straighter than the rounding of a log density of this size.
    const double tolerance = std::max(3e-4 * std::max(1.0, -top), 1e-13 * std::abs(peak_));
    const bool straight = bend < tolerance && std::abs(right - left) < std::max(0.25, 2 * tolerance);
    if (straight || top < -negligible_depth || halvings_left == 0 || panels_.size() >= most_panels) {
      panels_.push_back(panel);
      return;
    }
    add(low, middle, halvings_left - 1);
    add(middle, high, halvings_left - 1);
  }

  backend::Chart chart_;
  const LogDensity* log_density_;
  double peak_;
  std::vector<Panel> panels_;
};

}  // namespace

TabulatedLaw::TabulatedLaw(const backend::Chart& chart, LogDensity log_density)
    : chart_(chart), log_density_(std::move(log_density)) {}

std::optional<TabulatedLaw> TabulatedLaw::tabulate(const backend::Chart& chart, LogDensity log_density,
                                                   const std::vector<double>& modes) {
  const std::optional<Bulk> bulk = bulk_around(log_density, modes);
  if (!bulk) return std::nullopt;
  const std::vector<Panel> panels = PanelMaker(chart, log_density, bulk->peak).cover(bulk->breakpoints);
  if (panels.size() >= most_panels) return std::nullopt;

  // Each tail is summed from its own end, since 1 - F has no digits left there.
  std::vector<double> above(panels.size() + 1, 0);
  for (std::size_t i = panels.size(); i-- > 0;) above[i] = above[i + 1] + panels[i].mass;
  const double mass = above.front();

  TabulatedLaw law(chart, std::move(log_density));
  law.log_mass_ = bulk->peak + std::log(mass);
  double below = 0;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    if (i > 0) below += panels[i - 1].mass;
    law.mean_offset_ += panels[i].first_moment / mass;
    law.mean_square_ += panels[i].second_moment / mass;
    if (std::min(below, above[i]) < least_tail * mass) continue;
    const double position = panels[i].low;
    const double previous = law.to_score_.empty() ? -std::numeric_limits<double>::infinity() : law.to_score_.back().y;
    const double score = std::max(previous, normal_score(below / mass, above[i] / mass));
    const double slope = std::exp(law.log_density(position) + score * score / 2) * std::sqrt(2 * pi);
    law.to_score_.push_back({position, score, slope});
    law.to_position_.push_back({score, position, 1 / slope});
  }
  if (law.to_score_.size() < 2) return std::nullopt;
  return law;
}

bool TabulatedLaw::covers(double position) const {
  return position >= to_score_.front().x && position <= to_score_.back().x;
}

double TabulatedLaw::score_of(double position) const {
  return backend::interpolate(to_score_.data(), int(to_score_.size()), position);
}

double TabulatedLaw::value_at_score(double score) const {
  return backend::QuantileCurve{to_position_.data(), int(to_position_.size()), chart_}(score);
}

}  // namespace mixula::model
