#pragma once

#include <gtest/gtest.h>

#include <mixula/estimate.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <string>

namespace mixula::test {

/// Counts how often perfect samples pass their floors, in named pools.
class FloorPasses {
 public:
  void add(const std::string& pool, int passes, int trials) {
    pools_[pool].passes += passes;
    pools_[pool].trials += trials;
  }

  /// A value without a floor counts as a pass.
  void add(const std::string& pool, const Estimate& estimate) {
    add(pool, estimate.value && !(estimate.value <= estimate.floor) ? 1 : 0, 1);
  }

  /// The limit lies midway between 5% and 10%, or in a small pool three binomial errors over 5%, which is still under
  /// 10%. So a true floor is within it, and one that leaks twice as often is not.
  void expect_one_in_twenty_at_most() const {
    for (const auto& [name, pool] : pools_) {
      const double share = double(pool.passes) / pool.trials;
      std::cout << name << ": " << pool.passes << " of " << pool.trials << " pass the floor\n";
      EXPECT_GE(pool.trials, 400) << name;
      EXPECT_LE(share, std::max(0.075, 0.05 + 3 * std::sqrt(0.05 * 0.95 / pool.trials))) << name;
    }
  }

 private:
  struct Pool {
    int passes = 0;
    int trials = 0;
  };

  std::map<std::string, Pool> pools_;
};

}  // namespace mixula::test
