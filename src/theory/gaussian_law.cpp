// On a Gaussian target each step is linear, so the law stays Gaussian along every principal axis.
#include <algorithm>
#include <cmath>
#include <limits>

#include "model/special.hpp"
#include "theory/blur.hpp"
#include "theory/gaussian_axes.hpp"
#include "theory/law.hpp"

namespace mixula::theory {
namespace {

/// The chain along an axis, in the target's standard deviations.
struct State {
  double shift;
  double ratio;  ///< Of the variances.
};

/// E f(|x|) for x ~ N(m, sd^2 I), where |m| = offset.
double mean_of_size(const Function& f, Index dim, double offset, double sd) {
  if (sd == 0) return f(offset);
  const Blur blur(true, dim, sd);
  const Panel reach = blur.reach(offset);
  constexpr Index parts = 12;
  double sum = 0;
  for (Index k = 0; k < parts; ++k) {
    sum += reach.part(k, parts).integral([&](double r) { return f(r) * blur.density(r, offset); });
  }
  return sum;
}

class GaussianLaw final : public Law {
 public:
  GaussianLaw(const model::Problem& problem, std::vector<Axis> axes)
      : spec_(problem.spec), start_(problem.start), axes_(std::move(axes)) {
    if (problem.scheme.smoothing) mu_ = problem.scheme.smoothing->width(spec_.step_size);
  }

  std::optional<double> at(Metric metric, When when) override {
    if (!when && std::ranges::min(axes_, {}, &Axis::variance).variance <= spec_.step_size / 2) return std::nullopt;
    const auto total = [&](const auto& term) {
      double sum = 0;
      for (const Axis& axis : axes_) {
        const auto [shift, ratio] = state_of(axis, when);
        sum += axis.count * term(axis, shift, ratio);
      }
      return sum;
    };
    const double shift2 = total([](const Axis& a, double m, double) { return a.variance * m * m; });
    const double mean2 =
        total([](const Axis& a, double m, double) { return std::pow(a.mean + std::sqrt(a.variance) * m, 2); });
    const double spread = total([](const Axis& a, double, double t) { return a.variance * t; });
    const double escape_radius = spec_.escape_radius.value_or(std::numeric_limits<double>::infinity());
    if (!(std::sqrt(mean2 + spread) + 5 * std::sqrt(spread / double(spec_.dim)) <= escape_radius)) return std::nullopt;

    const double order = order_of(metric, spec_);
    switch (metric) {
      case Metric::r2:
        return mean2 + spread;
      case Metric::r:
      case Metric::m_s:
        return size_moment(metric, mean2, spread);
      case Metric::energy:
        return total([](const Axis&, double m, double t) { return (m * m + t) / 2; });
      case Metric::kl:
        return total([](const Axis&, double m, double t) { return (m * m + (t - 1) - std::log(t)) / 2; });
      case Metric::renyi2:
        return total(
            [](const Axis&, double m, double t) { return m * m / (2 - t) - std::log1p(-(t - 1) * (t - 1)) / 2; });
      case Metric::fisher:
        return total([](const Axis& a, double m, double t) { return (m * m + (t - 1) * (t - 1) / t) / a.variance; });
      default:
        if (metric == Metric::tv || order != 2) return isotropic_distance(metric, order, shift2, when);
        return std::sqrt(
            shift2 + total([](const Axis& a, double, double t) { return a.variance * std::pow(std::sqrt(t) - 1, 2); }));
    }
  }

 private:
  [[nodiscard]] State state_of(const Axis& axis, When when) const {
    const double h = spec_.step_size / axis.variance;
    const double noise = 2 * h + h * h * mu_ * mu_ / axis.variance;
    if (!when) return {0, noise / (h * (2 - h))};
    const auto k = double(*when);
    const double log_kept = k == 0 ? 0 : k * (h < 1 ? std::log1p(-h) : std::log(h - 1));
    const double kept = (h > 1 && *when % 2 == 1 ? -1 : 1) * std::exp(log_kept);
    const double first = start_.from_target ? 1 : start_.sigma * start_.sigma / axis.variance;
    return {kept * (axis.start_mean - axis.mean) / std::sqrt(axis.variance),
            kept * kept * first + noise * (h == 2 ? k : -std::expm1(2 * log_kept) / (h * (2 - h)))};
  }

  [[nodiscard]] bool is_isotropic() const {
    return std::ranges::all_of(axes_, [&](const Axis& axis) { return axis.variance == axes_[0].variance; });
  }

  [[nodiscard]] std::optional<double> size_moment(Metric metric, double mean2, double spread) const {
    const double order = spec_.moment_order;
    if (metric == Metric::m_s && order == 2) return 1 + mean2 + spread;
    if (!is_isotropic()) return std::nullopt;
    return mean_of_size([&](double r) { return metric == Metric::r ? r : std::pow(1 + r * r, order / 2); }, spec_.dim,
                        std::sqrt(mean2), std::sqrt(spread / double(spec_.dim)));
  }

  /// Between isotropic Gaussians, shifting and scaling is the best coupling for the quadratic cost. For other costs it
  /// is known to be so only about a common centre, or on the line.
  [[nodiscard]] std::optional<double> isotropic_distance(Metric metric, double order, double shift2, When when) const {
    if (!is_isotropic()) return std::nullopt;
    const double t = state_of(axes_[0], when).ratio;
    const double half_dim = double(spec_.dim) / 2;
    if (metric == Metric::tv) {
      if (t == 0) return 1;
      if (shift2 > 0) return spec_.dim == 1 ? std::optional(line_variation(state_of(axes_[0], when))) : std::nullopt;
      if (t == 1 || !std::isfinite(t)) return t == 1 ? 0 : 1;
      const double crossing = half_dim * std::log(t) / (t - 1);
      return std::abs(model::gamma_cdf(half_dim, crossing * t) - model::gamma_cdf(half_dim, crossing));
    }
    const double stretch = std::sqrt(axes_[0].variance) * std::abs(std::sqrt(t) - 1);
    if (shift2 == 0) {
      return stretch * std::sqrt(2) *
             std::exp((model::log_gamma(half_dim + order / 2) - model::log_gamma(half_dim)) / order);
    }
    if (spec_.dim > 1) return std::nullopt;
    if (stretch < 1e-8 * std::sqrt(shift2)) return std::sqrt(shift2);
    return std::pow(mean_of_size([&](double r) { return std::pow(r, order); }, 1, std::sqrt(shift2), stretch),
                    1 / order);
  }

  /// The densities cross at the roots of a quadratic.
  [[nodiscard]] static double line_variation(const State& state) {
    const auto [m, t] = state;
    const double q = -m - std::copysign(std::sqrt(t * (m * m + (t - 1) * std::log(t))), m);
    const auto excess = [&](double x) {
      return model::normal_cdf((x - state.shift) / std::sqrt(state.ratio)) - model::normal_cdf(x);
    };
    return std::abs(excess(q / (t - 1)) - excess(-(m * m + t * std::log(t)) / q));
  }

  Spec spec_;
  model::Start start_;
  std::vector<Axis> axes_;
  double mu_ = 0;
};

}  // namespace

std::unique_ptr<Law> gaussian_law(const model::Problem& problem) {
  const model::Scheme& scheme = problem.scheme;
  const bool is_smoothed_by_normals = problem.spec.scheme.name == "smoothed" && scheme.smoothing.value().p == 2;
  if (!problem.keeps_symmetry() || !(scheme.is_plain_ula || is_smoothed_by_normals)) return nullptr;
  std::vector<Axis> axes = gaussian_axes(problem);
  return axes.empty() ? nullptr : std::make_unique<GaussianLaw>(problem, std::move(axes));
}

}  // namespace mixula::theory
