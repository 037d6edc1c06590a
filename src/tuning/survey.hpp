#pragma once

#include "model/preconditioner.hpp"
#include "tuning/probe.hpp"

namespace mixula::tuning {

/// Where the chains start and where they will be, as a few points each.
struct Survey {
  Dense start;
  Dense typical;
  model::Preconditioner map;  ///< The run's; the identity if it has none.
};

}  // namespace mixula::tuning
