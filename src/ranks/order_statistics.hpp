#pragma once

#include "backend/memory.hpp"
#include "ranks/group.hpp"

namespace mixula::ranks {

/// out(row, k) is the key at place `places[k]` in that row of all ranks' `sorted` keys together. `places` is in the
/// device's memory. No key is sent, only counts, so the traffic does not grow with their number.
void order_statistics(backend::Device& device, const Group& group, const backend::Matrix& sorted, const Index* places,
                      const backend::Matrix& out);

}  // namespace mixula::ranks
