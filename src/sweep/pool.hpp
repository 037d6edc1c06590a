#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace mixula::sweeping {

/// A spec's `threads`, with 0 turned into every core.
[[nodiscard]] int threads_for(std::int64_t wanted);

/// Starts job(0), job(1), ... in order, `threads` at a time. Once one throws no more start, and the exception of the
/// first is passed on.
void for_each_index(std::size_t count, int threads, const std::function<void(std::size_t)>& job);

}  // namespace mixula::sweeping
