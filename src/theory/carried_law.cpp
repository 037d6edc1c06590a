// The law of the radius or of one coordinate, carried forward by quadrature.
#include <map>
#include <utility>

#include "theory/density.hpp"
#include "theory/evolution.hpp"
#include "theory/law.hpp"

namespace mixula::theory {
namespace {

using Mean = std::function<std::optional<double>(const Function&)>;

/// A moment of the chain, from means over one copy of the variable.
std::optional<double> moment(const Reduction& reduction, Metric metric, const Mean& mean) {
  const model::Problem& problem = reduction.problem();
  const auto copies = double(reduction.copies());
  const double centre = problem.target.centre;
  const double order = metric == Metric::r ? 1 : (metric == Metric::r2 ? 2 : problem.spec.moment_order);
  const auto total = [&](const Function& f) {
    const std::optional<double> each = mean(f);
    return each ? std::optional(copies * *each) : std::nullopt;
  };
  if (metric == Metric::energy) return total([&](double x) { return reduction.energy(x); });

  // The size of a point does not follow from its distance to another, but the mean of its square does.
  const bool hides_direction = reduction.is_radius() && centre != 0;
  const auto square = [&](double x) {
    return hides_direction ? x * x + double(reduction.dim()) * centre * centre : (centre + x) * (centre + x);
  };
  const double one = metric == Metric::m_s ? 1 : 0;
  if (order == 2) return total([&](double x) { return one / copies + square(x); });
  if (hides_direction) return std::nullopt;
  if (copies == 1) return mean([&](double x) { return std::pow(one + square(x), order / 2); });
  const std::optional<double> second = total(square);
  const std::optional<double> fourth = total([&](double x) { return square(x) * square(x); });
  if (order != 4 || !second || !fourth) return std::nullopt;
  return 1 + 2 * *second + *fourth + *second * *second * (1 - 1 / copies);
}

class CarriedLaw final : public Law {
 public:
  explicit CarriedLaw(model::Problem problem)
      : problem_(std::move(problem)), reduction_(Reduction::of_chain(problem_)) {
    if (reduction_) step_.emplace(*reduction_);
  }

  [[nodiscard]] bool exists() const { return reduction_.has_value(); }

  std::optional<double> at(Metric metric, When when) override {
    const Reduction& reduction = reduction_.value();
    const auto copies = double(reduction.copies());
    const std::optional<double> point = when == 0 ? start_point(reduction) : std::nullopt;
    const double order = order_of(metric, problem_.spec);
    const bool is_transport = metric == Metric::w1 || metric == Metric::w2 || metric == Metric::w_beta;
    if (is_transport && order >= problem_.laws.first_infinite_moment) return std::nullopt;
    if (copies > 1 && (metric == Metric::tv || (is_transport && order != 2)) && !(point && metric == Metric::tv)) {
      return std::nullopt;
    }
    if (point) return at_point(metric, *point, order);

    const std::optional<Density>& density = density_at(when);
    if (!density) return std::nullopt;
    switch (metric) {
      case Metric::kl:
        return copies * density->kl();
      case Metric::fisher:
        return copies * density->fisher();
      case Metric::tv:
        return density->total_variation();
      case Metric::renyi2: {
        const std::optional<double> each = density->renyi2();
        return each ? std::optional(copies * *each) : std::nullopt;
      }
      default:
        if (is_transport) return std::sqrt(copies) * density->wasserstein(order);
        return moment(reduction, metric, [&](const Function& f) { return density->mean(f); });
    }
  }

 private:
  [[nodiscard]] std::optional<double> at_point(Metric metric, double point, double order) const {
    const Reduction& reduction = reduction_.value();
    switch (metric) {
      case Metric::kl:
      case Metric::fisher:
      case Metric::renyi2:
        return std::nullopt;
      case Metric::tv:
        return 1;
      case Metric::w1:
      case Metric::w2:
      case Metric::w_beta: {
        const double cost = reduction.target_mean([&](double x) { return std::pow(std::abs(x - point), order); });
        return std::pow(double(reduction.copies()) * cost, 1 / order);
      }
      default:
        return moment(reduction, metric, [&](const Function& f) { return f(point); });
    }
  }

  const std::optional<Density>& density_at(When when) {
    if (const auto found = densities_.find(when); found != densities_.end()) return found->second;
    const Step& step = step_.value();
    std::optional<Masses> masses;
    if (!when) {
      masses = stationary_masses(step);
    } else if (*when == 0) {
      masses = start_masses(step);
    } else {
      if (!evolution_) evolution_.emplace(step);
      masses = evolution_->after(*when);
    }
    if (densities_.size() >= most_kept) densities_.erase(std::next(densities_.begin()), densities_.end());
    std::optional<Density>& density = densities_[when];
    if (masses && !masses->panels.empty()) density.emplace(step.reduction(), *masses);
    return density;
  }

  static constexpr std::size_t most_kept = 128;

  // Each refers to those before it.
  model::Problem problem_;
  std::optional<Reduction> reduction_;
  std::optional<Step> step_;
  std::optional<Evolution> evolution_;
  std::map<When, std::optional<Density>> densities_;
};

}  // namespace

std::unique_ptr<Law> carried_law(model::Problem problem) {
  if (!problem.scheme.is_plain_ula && problem.scheme.overshoot != model::Overshoot::is_tamed) return nullptr;
  auto law = std::make_unique<CarriedLaw>(std::move(problem));
  return law->exists() ? std::move(law) : nullptr;
}

}  // namespace mixula::theory
