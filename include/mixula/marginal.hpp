#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mixula {

/// A histogram of one variable over the chains, beside the target's.
struct Marginal {
  std::string variable;           ///< "x[0]", or the coordinate's name; "radius" is the distance from the centre.
  std::int64_t chains = 0;        ///< How many were counted.
  std::vector<double> edges{};    ///< One more than there are bins. Far tails lie outside.
  std::vector<double> density{};  ///< Each bin's share of the chains counted, over its width.
  std::vector<double> target{};   ///< The same for the target; empty where it is not known.
  std::int64_t target_draws = 0;  ///< The exact draws that gave `target`; 0 if quadrature did.
};

}  // namespace mixula
