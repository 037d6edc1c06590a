#pragma once

#include <mixula/sweep.hpp>

#include <string>

#include "support/files.hpp"

namespace mixula::test {

inline Sweep sweep_from(const std::string& toml, const std::vector<Setting>& settings = {}) {
  const Scratch folder;
  return load_sweep(folder.write("sweep.toml", "backend = 'cpu'\n" + toml), settings);
}

inline const Replicate& first_of(const Cell& cell) { return cell.replicates.at(0); }

/// Every estimate of every replicate, in order.
inline std::vector<std::optional<double>> values_of(const Cell& cell) {
  std::vector<std::optional<double>> values;
  for (const auto& [number, replicate] : cell.replicates) {
    for (const Measurement& measurement : replicate.measurements) {
      for (const Estimate& estimate : measurement.estimates) values.push_back(estimate.value);
    }
  }
  return values;
}

}  // namespace mixula::test
