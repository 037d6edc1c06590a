// The one variable whose law tells the whole law: the radius, or a coordinate.
#pragma once

#include <mixula/spec.hpp>

#include <optional>

#include "model/problem.hpp"
#include "theory/panels.hpp"

namespace mixula::theory {

/// The problem without the limits of a precision, which need a step and do not bear on the theory.
[[nodiscard]] model::Problem resolve_exactly(Spec spec);

/// A radial or separable target, as the law of an offset x from its centre. It refers to the problem.
class Reduction {
 public:
  /// The radius of a radial target, and otherwise one coordinate.
  [[nodiscard]] static Reduction of_target(const model::Problem& problem);
  /// A variable that the start and the scheme also keep to. Nothing if there is none.
  [[nodiscard]] static std::optional<Reduction> of_chain(const model::Problem& problem);

  [[nodiscard]] const model::Problem& problem() const { return *problem_; }
  /// Whether x is a length, on the half line.
  [[nodiscard]] bool is_radius() const { return is_radius_; }
  /// The coordinates that x stands for.
  [[nodiscard]] Index dim() const { return dim_; }
  /// The independent copies of x in a chain.
  [[nodiscard]] Index copies() const { return problem_->spec.dim / dim_; }

  [[nodiscard]] double energy(double x) const { return problem_->target.profile(is_radius_ ? std::abs(x) : x); }
  [[nodiscard]] double gradient(double x) const;
  /// Of the density of x over the density in space, up to a constant.
  [[nodiscard]] double log_jacobian(double x) const { return dim_ > 1 ? double(dim_ - 1) * std::log(x) : 0; }
  [[nodiscard]] double log_target(double x) const { return log_jacobian(x) - energy(x) - log_mass_; }
  /// Of one copy, over all of its space.
  [[nodiscard]] double log_normaliser() const;
  [[nodiscard]] double at_score(double score) const { return law_->value_at_score(score) - law_->chart().centre; }
  /// The standard deviation, were the law normal.
  [[nodiscard]] double width() const { return (at_score(1) - at_score(-1)) / 2; }
  /// Panels over the target's mass, on each of which its density is smooth.
  [[nodiscard]] std::vector<Panel> target_panels() const;
  /// The mean under the target, without tails of mass 1e-19.
  [[nodiscard]] double target_mean(const Function& f) const;

 private:
  Reduction(const model::Problem& problem, bool is_radius, Index dim);

  const model::Problem* problem_;
  bool is_radius_;
  Index dim_;
  const model::TabulatedLaw* law_;
  /// Where the size of a coordinate is wanted and only the coordinate is tabulated.
  std::shared_ptr<const model::TabulatedLaw> own_law_;
  double log_mass_ = 0;
};

}  // namespace mixula::theory
