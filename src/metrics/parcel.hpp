#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "backend/memory.hpp"

namespace mixula::metrics {

/// Several results that come to the host together, since each download waits for the device.
class Parcel {
 public:
  /// `room` holds doubles.
  Parcel(backend::Device& device, const backend::Matrix& room) : device_(&device), room_(room.with_columns(1)) {}

  /// Where the device is to write the next result.
  [[nodiscard]] backend::Matrix reserve(Index rows, Index columns = 1) {
    if (used_ + rows * columns > room_.rows) throw std::logic_error("a parcel has no room for a result");
    const backend::Matrix part{room_.as<double>() + used_, rows, columns};
    used_ += part.size();
    return part;
  }

  [[nodiscard]] backend::Matrix sums(Index rows, Index columns, const backend::RowSumPass& pass) {
    const backend::Matrix part = reserve(rows);
    device_->sum_rows(rows, columns, pass, part);
    return part;
  }

  [[nodiscard]] backend::Matrix first_row_of(const backend::Matrix& x) {
    const backend::Matrix part = reserve(1, x.columns);
    device_->map(1, x.columns, backend::CopyColumns{x, 0, part});
    return part;
  }

  void fetch() { values_ = download(*device_, room_.row_range(0, used_)); }

  /// A part's values, once fetched.
  [[nodiscard]] std::span<double> operator[](const backend::Matrix& part) {
    return std::span(values_).subspan(part.as<double>() - room_.as<double>(), part.size());
  }
  [[nodiscard]] std::span<double> row(const backend::Matrix& part, Index i) { return (*this)[part.row_range(i, 1)]; }

 private:
  backend::Device* device_;
  backend::Matrix room_;
  Index used_ = 0;
  std::vector<double> values_;
};

}  // namespace mixula::metrics
