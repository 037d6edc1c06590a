#pragma once

#include <memory>
#include <vector>

#include "model/problem.hpp"

namespace mixula::tuning {

using model::Dense;

/// Stands in for the run's seed wherever the potential is surveyed.
inline constexpr Seed survey_seed = 0x9E37'79B9'7F4A;

struct Values {
  std::vector<double> energies;
  Dense gradients;
};

/// Evaluates the potential at a few points of the host's, with the code that the chains will run.
class Probe {
 public:
  /// How many points stand for a law.
  [[nodiscard]] static Index size_for(Index dim);

  Probe(backend::Device& device, const model::Problem& problem, int scalar_bytes);

  /// At most size_for(dim) points.
  [[nodiscard]] Values at(const Dense& points);
  /// Standard normals that no chain uses.
  [[nodiscard]] Dense directions(Index rows);

 private:
  backend::Device* device_;
  backend::OwnedMatrix points_;
  backend::OwnedMatrix gradients_;
  backend::OwnedMatrix energies_;
  std::unique_ptr<backend::Evaluator> evaluator_;
};

[[nodiscard]] Dense download_rows(backend::Device& device, const backend::Matrix& from, Index rows);

/// The value that this share of the numbers lie under. NaN counts as the largest.
[[nodiscard]] double quantile(std::vector<double> values, double share);

[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);

/// a + factor b
[[nodiscard]] Dense moved(Dense a, double factor, const Dense& b);

}  // namespace mixula::tuning
