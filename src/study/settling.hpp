#pragma once

#include <string>
#include <vector>

#include "model/algebra.hpp"

namespace mixula {

/// Judges whether chains have reached their target, from snapshots at doubling steps. Consecutive rows form
/// superchains, which each began at one point. It watches the energy, each coordinate, and each coordinate's distance
/// from its mean.
class Settling {
 public:
  explicit Settling(Index superchains) : superchains_(superchains) {}

  /// True if both now and at the last call the superchains differ no more than chance allows, and no mean has moved.
  [[nodiscard]] bool has_settled(const model::Dense& states, const std::vector<double>& energies);
  /// Why the last call said no.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  struct Summary {
    double mean;
    double variance_of_mean;
    double excess;  ///< The variance between superchains over what chance gives.
  };

  [[nodiscard]] Summary summarise(const std::vector<double>& values) const;

  Index superchains_;
  std::vector<Summary> before_;
  bool was_mixed_ = false;
  std::string fault_;
};

}  // namespace mixula
