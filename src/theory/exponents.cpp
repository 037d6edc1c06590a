#include "theory/exponents.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "theory/panels.hpp"

namespace mixula::theory {
namespace {

/// A simple fraction if one is near, and otherwise hundredths.
Rational rounded(double exponent) {
  for (std::int64_t denominator = 1; denominator <= 6; ++denominator) {
    const Rational simple(std::llround(exponent * double(denominator)), denominator);
    if (std::abs(simple.value() - exponent) < 0.004) return simple;
  }
  return {std::llround(100 * exponent), 100};
}

/// The first few axes, and some directions that line up with none.
std::vector<Point> directions_in(Index dim) {
  std::vector<Point> found;
  for (Index j = 0; j < std::min<Index>(dim, 4); ++j) found.emplace_back(dim)[j] = 1;
  for (int k = 1; k <= 2 && dim > 1; ++k) {
    Point slanted(dim);
    for (Index j = 0; j < dim; ++j) slanted[j] = std::sin(double(k * (j * j + 1)));
    found.push_back(scaled(1 / norm(slanted), slanted));
  }
  return found;
}

/// The third and fourth differences of five equally spaced values, which between them see any kind of singularity.
double jolt(const double* v) {
  return std::abs(v[0] - 4 * v[1] + 6 * v[2] - 4 * v[3] + v[4]) + std::abs(v[4] - 2 * v[3] + 2 * v[1] - v[0]);
}

/// One component of the gradient along a line.
class Line {
 public:
  Line(Function g, double half_length) : g_(std::move(g)), spacing_(half_length / cells) {
    for (int i = -cells; i <= cells; ++i) values_.push_back(g_(i * spacing_));
  }

  /// The least order, and where it is.
  [[nodiscard]] std::pair<double, double> roughest() const {
    std::vector<std::pair<double, int>> peaks;
    for (int i = 1; i + 5 < int(values_.size()); ++i) {
      const double here = jolt(&values_[i]);
      const double around = std::max(jolt(&values_[i - 1]), jolt(&values_[i + 1]));
      if (here >= around && std::abs(i + 2 - cells) > 3) peaks.emplace_back(-here, i + 2);
    }
    std::ranges::sort(peaks);
    peaks.resize(std::min<std::size_t>(peaks.size(), 3));
    std::pair least{order_at_middle(), 0.0};
    for (const auto& [height, i] : peaks) least = std::min(least, zoom((i - cells) * spacing_, noise_near(i)));
    return least;
  }

 private:
  static constexpr int cells = 256;

  [[nodiscard]] double noise_near(int i) const {
    double size = 0;
    for (int k = std::max(i - 16, 0); k <= std::min(i + 16, 2 * cells); ++k) {
      if (std::isfinite(values_[k])) size = std::max(size, std::abs(values_[k]));
    }
    return 1e-11 * size + 1e-14;
  }

  [[nodiscard]] double jolt_at(double t, double h) const {
    const std::array values{g_(t - 2 * h), g_(t - h), g_(t), g_(t + h), g_(t + 2 * h)};
    return jolt(values.data());
  }

  /// Read well above the spacing at which the jolt was lost in rounding. One that was lost early is smooth.
  [[nodiscard]] double order_at(double t, double finest) const {
    if (finest > spacing_ / 64) return 2;
    const double h = std::pow(finest, 0.55) * std::pow(spacing_, 0.45);
    const double order = std::log2(jolt_at(t, 2 * h) / jolt_at(t, h / 2)) / 2;
    return order < 1.9 ? order : 2;
  }

  [[nodiscard]] double order_at_middle() const {
    const double noise = noise_near(cells);
    double h = spacing_;
    while (h > 1e-24 * spacing_ && jolt_at(0, h) > noise) h /= 2;
    const double order = order_at(0, h);
    if (order >= 2) return 2;
    // A gradient that vanishes here keeps its digits much further in, where the lowest of several powers stands alone.
    while (h > 1e-100 * spacing_ && jolt_at(0, h) > 1e-11 * std::abs(g_(h))) h /= 16;
    const double deep = order_at(0, h);
    return std::abs(deep - order) < 0.15 ? deep : order;
  }

  [[nodiscard]] std::pair<double, double> zoom(double t, double noise) const {
    double h = spacing_;
    for (double largest = 2 * noise; largest > noise && h > 1e-14 * std::abs(t) && h > 1e-16 * spacing_;) {
      h /= 2;
      std::array<double, 13> values{};
      for (int k = 0; k < 13; ++k) values[k] = g_(t + (k - 6) * h);
      int best = 0;
      for (int k = 1; k < 9; ++k) best = jolt(&values[k]) > jolt(&values[best]) ? k : best;
      largest = jolt(&values[best]);
      t += (best - 4) * h;
    }
    return {order_at(t, h), t};
  }

  Function g_;
  double spacing_;
  std::vector<double> values_;
};

/// The power of r that f grows like between two radii, from its largest or least value just past each.
double power_between(const Function& f, double inner, double outer, bool least = false) {
  const auto level = [&](double r) {
    std::array<double, 24> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = f(r * (1 + std::sqrt(double(i)) / 5));
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return std::nan("");
    return std::max(least ? std::ranges::min(values) : std::ranges::max(values), 1e-300);
  };
  return std::log(level(outer) / level(inner)) / std::log(outer / inner);
}

}  // namespace

Roughness roughest_point(const Field& field) {
  Roughness found;
  for (const Point& landmark : field.landmarks) {
    for (const Point& direction : directions_in(field.dim)) {
      const auto along = [&](double t) { return dot(field.gradient(moved(landmark, t, direction)), direction); };
      for (const double half_length : {8 * field.scale, field.scale / 4}) {
        const auto [order, t] = Line(along, half_length).roughest();
        const Rational exact = rounded(std::max(order, -10.0));
        if (exact < found.order) found = {exact, moved(landmark, t, direction)};
      }
    }
  }
  return found;
}

std::optional<Growth> growth_of(const Field& field) {
  double gradient = -1;
  double push = std::numeric_limits<double>::infinity();
  std::array<double, 2> ripples{-1, -1};
  for (const Point& direction : directions_in(field.dim)) {
    for (const double side : {-field.scale, field.scale}) {
      const auto at = [&](double r) { return field.gradient(scaled(side * r, direction)); };
      const auto size = [&](double r) { return norm(at(r)); };
      // Lower powers fade slowly, so look as far out as double allows.
      double far = 0x1p120;
      while (far > 0x1p9 && !std::isfinite(size(4 * far))) far = std::sqrt(far);
      const double power = power_between(size, std::pow(far, 0.75), far);
      if (!(far > 0x1p9 && power < 100)) return std::nullopt;
      gradient = std::max(gradient, power);
      const auto inwards = [&](double r) { return r * side * dot(at(r), direction); };
      push = std::min(push, power_between(inwards, std::pow(far, 0.75), far, true));

      // Ripples on the gradient can make its derivatives grow faster than it implies.
      for (const int order : {1, 2}) {
        const auto derivative = [&](double r) {
          const double h = 1e-3 / std::pow(r, 1.5 - order / 2.0);
          const Point change = moved(at(r + h), -1, at(r));
          const Point difference = order == 1 ? change : moved(moved(change, -1, at(r)), 1, at(r - h));
          return std::max((norm(difference) - 1e-13 * size(r)) / std::pow(h, order), 1e-6);
        };
        ripples[order - 1] = std::max(ripples[order - 1], power_between(derivative, 30, 3000));
      }
    }
  }
  const auto of_derivative = [&](int order) {
    const double measured = ripples[order - 1];
    return measured > std::max(gradient - order, 0.0) + 0.2 ? Rational(std::llround(4 * measured), 4)
                                                            : rounded(gradient) - order;
  };
  return Growth{rounded(gradient), of_derivative(1), of_derivative(2), rounded(std::max(push, 0.0))};
}

}  // namespace mixula::theory
