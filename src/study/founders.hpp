#pragma once

#include "tuning/pilot.hpp"

namespace mixula {

/// Where the superchains of a reference begin. Most are the scouts as their warm-up left them. But a warm-up replaces
/// chains, and may so lose a mode; the rest are therefore the remotest places that lie downhill of the scouts' starts.
/// It overwrites the scouts' states.
[[nodiscard]] model::Dense choose_founders(backend::Device& device, tuning::Pilot& scouts, const model::Dense& starts,
                                           Index count);

}  // namespace mixula
