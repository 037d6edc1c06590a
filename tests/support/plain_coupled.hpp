// The energies of the coupled potentials as their documentation gives them, sharing no code with the library.
#pragma once

#include <mixula/spec.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace mixula::test::plain {

[[nodiscard]] bool is_coupled(const Component& potential);

/// A formula or a source must be the valley of support/coupled.hpp.
[[nodiscard]] double coupled_energy(const Component& potential, std::span<const double> x);

/// By complex steps, which are differences of the energy without cancellation. Given random words, a regression's sum
/// is estimated from the rows that they pick.
[[nodiscard]] std::vector<double> coupled_gradient(const Component& potential, std::span<const double> x,
                                                   const std::vector<std::uint32_t>& words = {});

}  // namespace mixula::test::plain
