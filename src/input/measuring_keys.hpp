#pragma once

#include <mixula/spec.hpp>

namespace mixula {

inline constexpr double max_transport_order = 10;

/// Refuses a bad value in any key that runs and comparisons share.
void check_measuring_keys(const Spec& spec);

}  // namespace mixula
