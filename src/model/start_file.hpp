// The rows of a file as the states of step 0.
#pragma once

#include <vector>

#include "backend/device.hpp"
#include "io/sample_file.hpp"

namespace mixula::model {

/// An array stays in its file, so that it is never held a second time in doubles. Chains have equal weights, so
/// weighted rows are thinned.
struct StartFile {
  /// Throws InputError on a value that is not finite.
  explicit StartFile(io::SampleTable sample);

  /// Fills `out` from row `first` on.
  void copy_rows(backend::Device& device, Index first, const backend::Matrix& out) const;

  io::SampleTable table;
  Index rows;
  std::vector<double> mean;
  double reach = 0;  ///< The farthest that any value is from its column's mean.
};

}  // namespace mixula::model
