#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace mixula::ranks {

/// Asks ever less often, so that a short wait ends at once and a long one leaves the core to others.
template <class Condition>
void wait_until(const Condition& holds) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!holds()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 50us) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 8, 1ms));
  }
}

}  // namespace mixula::ranks
