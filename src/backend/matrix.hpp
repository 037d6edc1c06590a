#pragma once

#include <mixula/maths/base.hpp>

namespace mixula::backend {

/// A row-major view of floats or doubles in a back end's memory. Passes read and write it as doubles.
struct Matrix {
  void* data = nullptr;
  Index rows = 0;
  Index columns = 1;
  int scalar_bytes = sizeof(double);

  [[nodiscard]] MIXULA_HD bool is_double() const { return scalar_bytes == sizeof(double); }
  [[nodiscard]] MIXULA_HD Index size() const { return rows * columns; }
  [[nodiscard]] MIXULA_HD Index bytes() const { return size() * scalar_bytes; }

  template <class T>
  [[nodiscard]] MIXULA_HD T* as() const {
    return static_cast<T*>(data);
  }

  MIXULA_HD double operator()(Index row, Index column = 0) const {
    const Index i = row * columns + column;
    return is_double() ? as<double>()[i] : double{as<float>()[i]};
  }

  MIXULA_HD void set(Index row, Index column, double value) const {
    const Index i = row * columns + column;
    if (is_double()) {
      as<double>()[i] = value;
    } else {
      as<float>()[i] = float(value);
    }
  }

  [[nodiscard]] MIXULA_HD Matrix row_range(Index first, Index count) const {
    return {as<char>() + first * columns * scalar_bytes, count, columns, scalar_bytes};
  }

  /// The same numbers in rows of another length.
  [[nodiscard]] MIXULA_HD Matrix with_columns(Index length) const {
    return {data, size() / length, length, scalar_bytes};
  }
};

/// Extents without storage, to be allocated.
inline Matrix extents(Index rows, Index columns = 1, int scalar_bytes = sizeof(double)) {
  return {nullptr, rows, columns, scalar_bytes};
}

}  // namespace mixula::backend
