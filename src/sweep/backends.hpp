#pragma once

#include "ranks/group.hpp"
#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// Gives each automatic cell its back end. The choice follows from the whole grid, and not from what is left of it, so
/// shards and a resumed sweep make the same one. Returns a warning if a GPU had to be passed over.
std::optional<std::string> settle_backends(Plan& plan, const ranks::Group& group = ranks::Group());

}  // namespace mixula::sweeping
