// What the exact law says of a sweep's cells, for drawing beside the simulation.
#pragma once

#include <mixula/sweep_result.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace mixula::sweeping {

/// Values that the law does not give are NaN.
struct ExactLines {
  std::map<std::string, std::vector<double>> curves{};  ///< At the steps of the cell's Curve for that metric.
  std::map<std::string, double> stationary{};
  std::map<double, double> steps_to{};  ///< By epsilon.
};

/// By cell. `curves` names the metrics to follow in each; what the fits need is added.
[[nodiscard]] std::map<std::size_t, ExactLines> exact_lines(const SweepResult& result,
                                                            const std::map<std::size_t, std::set<std::string>>& curves,
                                                            const std::vector<const Fit*>& fits);

}  // namespace mixula::sweeping
