// The whole sampler again as plain double-precision loops, sharing no code with the library.
#pragma once

#include <mixula/spec.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace mixula::test::plain {

using Block = std::array<std::uint32_t, 4>;

Block philox(Block counter, std::uint64_t seed);

/// The normal that coordinate j of a chain gets at a step. Purpose 0 is a step's, and 1 the start's.
double normal(std::uint64_t seed, std::uint32_t purpose, std::uint64_t step, std::uint64_t chain, std::uint32_t j);

/// The potential needs all of its parameters, as a resolved spec has them.
double energy(const Component& potential, std::span<const double> x);
std::vector<double> gradient(const Component& potential, std::span<const double> x);

/// Takes `steps` steps of one chain.
void advance(const Spec& spec, std::int64_t chain, std::int64_t first_step, std::int64_t steps, std::span<double> x);

}  // namespace mixula::test::plain
