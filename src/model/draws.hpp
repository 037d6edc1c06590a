// Exact draws, made where they are used. Row i depends only on the seed, the purpose and first_chain + i.
#pragma once

#include "backend/device.hpp"
#include "model/problem.hpp"

namespace mixula::model {

/// Past the end of a start's sample, its rows come round again.
void draw_start(backend::Device& device, const Problem& problem, const backend::Matrix& out, Index first_chain);

/// Independent of the start and of the steps.
void draw_reference(backend::Device& device, const Problem& problem, const backend::Matrix& out, Index first = 0);

/// Uniform unit vectors, numbered from `first`. `squared_norms` is scratch for one double a row.
void draw_directions(backend::Device& device, Seed seed, Index first, const backend::Matrix& out,
                     double* squared_norms);

}  // namespace mixula::model
