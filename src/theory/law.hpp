#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "model/problem.hpp"

namespace mixula::theory {

enum class Metric { r, r2, m_s, energy, kl, tv, w1, w2, w_beta, renyi2, fisher };

/// The order of a Wasserstein metric.
[[nodiscard]] inline double order_of(Metric metric, const Spec& spec) {
  return metric == Metric::w_beta ? spec.beta.value() : (metric == Metric::w1 ? 1 : 2);
}

/// A step, or none for the limit.
using When = std::optional<std::int64_t>;

class Law {
 public:
  virtual ~Law() = default;
  [[nodiscard]] virtual std::optional<double> at(Metric metric, When when) = 0;
};

// Each is null unless it covers the problem.
[[nodiscard]] std::unique_ptr<Law> gaussian_law(const model::Problem& problem);
[[nodiscard]] std::unique_ptr<Law> carried_law(model::Problem problem);

}  // namespace mixula::theory
