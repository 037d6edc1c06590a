#pragma once

#include <mixula/ensemble.hpp>

namespace mixula::sweeping {

/// Moves the chains to rows from all over the ensemble's reference: its file, exact draws or a mala run. Returns how
/// many rows that has, or 0, with the chains unmoved, if there is none.
std::int64_t move_to_reference(Ensemble& ensemble);

}  // namespace mixula::sweeping
