#pragma once

#include <string>

#include "metrics/cloud.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

/// The unbiased estimate of 2 E f(X, Y) - E f(X, X') - E f(Y, Y'), which near zero can be negative.
class KernelDistance {
 public:
  static constexpr Index usual_rows = 8192;

  enum class Kind {
    mmd,    ///< f = 1 - exp(-r^2 / 2 h^2), with h the reference's median distance: the squared MMD.
    energy  ///< f = r
  };

  /// Keeps a copy of at most `most_rows` of the reference, in its precision. Throws InputError on an unfit sample.
  KernelDistance(backend::Device& device, backend::Workspace& workspace, const Sample& reference, Kind kind,
                 Index most_rows = usual_rows);

  /// Carves the workspace, so the sample must lie elsewhere. The standard error covers both samples.
  [[nodiscard]] Reading operator()(const Sample& sample);

 private:
  /// Also sets median_influence_.
  [[nodiscard]] double median_squared_distance(double variance);
  /// For each of `points`, the weighted sums over `others` of f, of its square and of its slope in the log rate.
  void sum_profile(const backend::Matrix& points, const backend::Matrix& others, const Cloud& weights,
                   const backend::Matrix& out);

  CloudWork work_;
  backend::Workspace* workspace_;
  Kind kind_;
  Index most_rows_;
  Index reference_rows_;
  backend::OwnedMatrix points_;
  backend::OwnedMatrix lists_;
  backend::OwnedMatrix own_sums_;
  backend::OwnedMatrix median_influence_;  ///< Half that of each row on the log rate, plus a constant.
  Cloud reference_;
  Frame frame_;
  double rate_ = 0;
  double squared_eigenvalues_ = missing;  ///< Of f, centred on the reference.
  std::string name_;
};

}  // namespace mixula::metrics
