#pragma once

#include <mixula/potentials/table.hpp>

#include <vector>

#include "backend/memory.hpp"
#include "model/algebra.hpp"

namespace mixula::model {

/// Owns tables in a device's memory, in one precision.
class Tables {
 public:
  Tables(backend::Device& device, int scalar_bytes) : device_(&device), scalar_bytes_(scalar_bytes) {}

  [[nodiscard]] Table place(const Dense& values);
  [[nodiscard]] Rows place_rows(const Dense& matrix, const std::vector<double>& responses, bool upper_triangular);
  /// Overwrites a table with values of the same extents.
  void replace(const Table& table, const Dense& values);

 private:
  backend::Device* device_;
  int scalar_bytes_;
  std::vector<backend::OwnedMatrix> owned_;
};

}  // namespace mixula::model
