// What a back end offers: memory, a few primitives, and stepping. Estimators are written once on top of it.
#pragma once

#include <mixula/random/counter.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "backend/map_passes.hpp"
#include "backend/stepping.hpp"
#include "backend/sum_passes.hpp"

namespace mixula::backend {

/// Uninitialised memory of a back end. Freeing it waits for queued work.
using Buffer = std::unique_ptr<void, void (*)(void*)>;

/// Pointers and matrices are in the device's memory, except the host side of a copy. Calls take effect in order, and
/// only the copies wait. Every sum has a fixed order, whatever the number of threads.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual double free_bytes() const = 0;
  [[nodiscard]] virtual Buffer allocate(Index bytes) = 0;
  virtual void upload(void* to, const void* from_host, Index bytes) = 0;
  virtual void download(void* to_host, const void* from, Index bytes) = 0;

  /// Row i gets the standard normals of chain first_chain + i.
  virtual void fill_normal(const Matrix& out, Seed seed, Purpose purpose, Index first_chain) = 0;
  virtual void map(Index rows, Index columns, const MapPass& pass) = 0;
  /// Entry `row` of `out`, whatever its shape and precision, is the sum of the pass over columns.
  virtual void sum_rows(Index rows, Index columns, const RowSumPass& pass, const Matrix& out) = 0;
  /// out[4 column + k] is the sum over rows of (x - first row)^(k + 1).
  virtual void sum_powers(const Matrix& x, double* out) = 0;
  /// out(l, i) = <x_i - centre, direction_l>. All three matrices have one precision.
  virtual void project(const Matrix& x, const double* centre, const Matrix& directions, const Matrix& out) = 0;
  /// Sorts each row in place. `spare` has room for a copy of the keys.
  virtual void sort_rows(const Matrix& keys, void* spare) = 0;

  [[nodiscard]] virtual Stepping& stepping() = 0;
};

inline Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace mixula::backend
