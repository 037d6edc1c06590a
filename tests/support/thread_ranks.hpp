#pragma once

#include <mixula/ranks.hpp>

#include <functional>

namespace mixula::test {

/// Runs `work` on so many threads, which are each other's ranks. Returns what each threw, or an empty text.
std::vector<std::string> on_ranks(int count, const std::function<void(Ranks&)>& work);

}  // namespace mixula::test
