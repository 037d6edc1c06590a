#pragma once

#include "tuning/survey.hpp"

namespace mixula::tuning {

/// float32 if its gradients and energies match float64's where the chains will be, and it resolves their noise. Throws
/// InputError if the spec's precision, or even float64, is too coarse.
[[nodiscard]] Precision measure_precision(backend::Device& device, const model::Problem& problem, Probe& precise,
                                          const Survey& survey);

}  // namespace mixula::tuning
