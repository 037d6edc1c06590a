// The steps that the pairwise estimators share: choosing rows, weighing them, centring them, and averaging over them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backend/memory.hpp"

namespace mixula::metrics {

/// Points in a device's memory, one a row.
struct Sample {
  backend::Matrix points;
  backend::Matrix weights{};  ///< One a row, in any scale; none for equal weights.
  Index drawn_from = 0;       ///< If the points are a subsample already, the rows of the whole.

  [[nodiscard]] Index all_rows() const { return drawn_from > 0 ? drawn_from : points.rows; }
};

/// Some rows of a matrix, with weights whose mean is 1.
struct Cloud {
  backend::Matrix source;
  double* chosen = nullptr;
  double* weights = nullptr;
  Index size = 0;
  double concentration = 0;  ///< The sum of squared shares: 1 / size for equal weights.

  /// The room that a cloud needs for its lists.
  [[nodiscard]] static backend::Matrix lists(Index size) { return backend::extents(2, size); }
  /// Whether at least two rows have weight.
  [[nodiscard]] bool has_pairs() const { return concentration < 1 - 1e-12; }
};

struct Extent {
  std::vector<double> mean;
  double variance = 0;  ///< Summed over coordinates. It is exactly zero for one repeated point.
};

/// Points are worked on as factor (x - centre).
struct Frame {
  std::vector<double> centre;
  double factor = 1;

  /// Brings a cloud to about unit size near the origin. The factor is a power of two, and the centre a multiple of a
  /// few times the size, so that near neighbours keep all the digits that tell them apart.
  [[nodiscard]] static Frame around(const Extent& extent);
};

/// Of one value a row, under a cloud's weights.
struct Average {
  double mean;
  double mean_square;
  double variance_of_mean;  ///< Missing for a single row.
  double self_overlap;      ///< The sum of (share (value - mean / 2))^2.
};

class CloudWork {
 public:
  CloudWork(backend::Device& device, Index dim);

  [[nodiscard]] backend::Device& device() const { return *device_; }

  /// Throws InputError on a sample that is empty, has another dim, or has unfit weights. `name` is for the message.
  void check(const Sample& sample, std::string_view name);
  /// Spreads as many rows as `lists` has room for over the sample.
  [[nodiscard]] Cloud spread(const Sample& sample, const backend::Matrix& lists);
  /// The rows whose numbers the first of `lists` already holds.
  [[nodiscard]] Cloud weigh(const Sample& sample, const backend::Matrix& lists);
  [[nodiscard]] Extent extent_of(const Cloud& cloud);
  /// Writes the cloud's rows to `to`; where that is wider, to every so many columns from `first_column` on.
  void place(const Cloud& cloud, const Frame& frame, const backend::Matrix& to, Index first_column = 0);
  /// out[i] = <row i, axis>
  void project(const backend::Matrix& points, const std::vector<double>& axis, double* out);
  [[nodiscard]] Average average(const Cloud& cloud, const backend::Blend& values);
  /// The sums of a pass over `points` columns, on the host.
  [[nodiscard]] std::vector<double> sums(Index count, Index points, const backend::RowSumPass& pass);

 private:
  backend::Device* device_;
  Index dim_;
  backend::OwnedMatrix exchange_;
};

/// Row `row` of a matrix of doubles.
inline double* line(const backend::Matrix& matrix, Index row) { return matrix.row_range(row, 1).as<double>(); }

/// As "500 rows" or "4096 of 65536 rows".
[[nodiscard]] std::string rows_used(Index used, Index all);

/// The rows that a limit leaves of a sample. Throws InputError on a limit under 2.
[[nodiscard]] Index limited_rows(const backend::Matrix& points, Index most_rows);

/// Why a value that is not finite is missing.
[[nodiscard]] std::string overflow_in(const backend::Matrix& points);

}  // namespace mixula::metrics
