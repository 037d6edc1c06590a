#pragma once

#include <cstddef>
#include <utility>

namespace mixula::model {

/// std::shuffle gives another order with another standard library, and results would then not repeat.
template <class Items, class Engine>
void shuffle(Items& items, Engine& engine) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[engine() % i]);
}

}  // namespace mixula::model
