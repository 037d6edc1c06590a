#pragma once

#include <mixula/marginal.hpp>

#include <vector>

#include "backend/device.hpp"
#include "model/problem.hpp"
#include "ranks/spread.hpp"

namespace mixula::study {

/// Sorts each variable on the device, and copies back only the values that a search for the bins' edges reads.
[[nodiscard]] std::vector<Marginal> marginals_of(backend::Device& device, const model::Problem& problem,
                                                 const ranks::Spread& states);

}  // namespace mixula::study
