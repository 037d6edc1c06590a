#pragma once

#include <mixula/spec.hpp>

#include <cstdint>
#include <vector>

namespace mixula::model {

/// Increasing, and ending at the last step. A count gives step 0 and then a geometric sequence.
[[nodiscard]] std::vector<std::int64_t> measuring_steps(const Spec& spec);

[[nodiscard]] double last_step_size(const Spec& spec);

/// The sum of the first `steps` step sizes.
[[nodiscard]] double time_after(const Spec& spec, std::int64_t steps);

}  // namespace mixula::model
