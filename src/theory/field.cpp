#include "theory/field.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "cpu/cpu_device.hpp"
#include "formula/formula.hpp"
#include "theory/reduction.hpp"
#include "tuning/probe.hpp"

namespace mixula::theory {
namespace {

constexpr Index most_coordinates = 1000;

Field profile_field(const model::Problem& problem) {
  const model::Target& target = problem.target;
  const Reduction reduction = Reduction::of_target(problem);
  const double shift = target.even ? 0 : target.centre;
  const auto gradient = [&target, shift](const Point& x) {
    if (x.size() == 1) return Point{target.derivative_at(x[0] - shift)};
    const double r = norm(x);
    return scaled(r == 0 ? 0 : target.slope(r, Precision::float64), x);
  };
  return {gradient, std::min<Index>(reduction.dim(), 2), reduction.copies(),
          std::abs(shift) + std::abs(reduction.at_score(0)) + reduction.width()};
}

/// The interpreter needs no compiler.
Field formula_field(const model::Problem& problem) {
  const Spec& spec = problem.spec;
  formula::Values values;
  for (const auto& [name, parameter] : spec.potential.parameters) {
    if (name != "energy") values[name] = parameter.values;
  }
  const formula::Formula formula(spec.potential.parameters.at("energy").texts.front(), formula::Variable::vector,
                                 spec.dim, values);
  const auto gradient = [formula](const Point& x) {
    Point found(x.size());
    formula.energy_and_gradient(x, found);
    return found;
  };
  return {gradient, spec.dim};
}

Field compiled_field(const model::Problem& problem) {
  struct Owner {
    std::unique_ptr<backend::Device> device = cpu::make_device(1);
    std::unique_ptr<tuning::Probe> probe{};
  };
  const auto owner = std::make_shared<Owner>();
  owner->probe = std::make_unique<tuning::Probe>(*owner->device, problem, sizeof(double));
  Field field{[owner](const Point& x) { return owner->probe->at({1, Index(x.size()), x}).gradients.values; },
              problem.spec.dim};
  if (const auto& mixture = problem.target.mixture) {
    // Each landmark is searched with gradients that sum over all components, so only the roughest few are taken.
    constexpr std::size_t most_landmarks = 8;
    auto order = std::ranges::to<std::vector>(std::views::iota(Index{0}, mixture->centres.rows));
    std::ranges::stable_sort(order, {}, [&](Index k) {
      return std::tuple(mixture->exponents[k] == 2, mixture->exponents[k], mixture->scales[k]);
    });
    for (const Index k : order) {
      const Point centre(std::from_range, mixture->centres.row(k));
      field.scale = std::max(field.scale, norm(centre) + mixture->scales[k]);
      if (field.landmarks.size() < most_landmarks) field.landmarks.push_back(centre);
    }
  }
  return field;
}

}  // namespace

std::optional<Field> Field::of(const model::Problem& problem) {
  if (!problem.target.has_profile() && problem.spec.dim > most_coordinates) return std::nullopt;
  const bool is_formula = problem.spec.potential.name == "formula";
  Field field = (problem.target.has_profile() ? profile_field : (is_formula ? formula_field : compiled_field))(problem);
  field.landmarks.emplace_back(field.dim);
  return field;
}

double dot(const Point& a, const Point& b) { return tuning::dot(a, b); }

double norm(const Point& a) { return std::sqrt(dot(a, a)); }

Point moved(Point a, double factor, const Point& b) {
  for (std::size_t j = 0; j < a.size(); ++j) a[j] += factor * b[j];
  return a;
}

Point scaled(double factor, Point a) {
  for (double& entry : a) entry *= factor;
  return a;
}

std::string text_of(const Point& point) { return to_text(Parameter(point)); }

}  // namespace mixula::theory
