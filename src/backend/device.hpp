// What a back end offers: memory, a few primitives, and stepping. Estimators are written once on top of it.
#pragma once

#include <mixula/random/counter.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "backend/cloud_passes.hpp"
#include "backend/map_passes.hpp"
#include "backend/pair_passes.hpp"
#include "backend/stepping.hpp"
#include "backend/sum_passes.hpp"

namespace mixula::backend {

/// Uninitialised memory of a back end. It is freed after the work that is queued.
using Buffer = std::unique_ptr<void, std::function<void(void*)>>;

using PairPass = PairPassesIn<std::variant>;

/// Rows less a centre, which is first rounded to their precision.
struct Centred {
  Matrix values;
  const double* centre;
};

/// Batch k has the rows from edges[k] up to edges[k + 1], which may be none.
struct RowBatches {
  static constexpr int most = 64;
  int count;
  Index edges[most + 1];
};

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
  /// The same, but where that is faster a row's keys may be rounded to multiples of `grain`.
  virtual void sort_rows_rounding(const Matrix& keys, void* spare, double /*grain*/) { sort_rows(keys, spare); }

  virtual void map_cloud(Index rows, Index columns, const CloudPass& pass) = 0;
  /// out(slot, i), a double, is what the pass gathers for row i of `a` from all rows of `b`. Both have one precision
  /// and at least one row; `out` may have spare columns.
  virtual void reduce_pairs(const Matrix& a, const Matrix& b, const PairPass& pass, const Matrix& out) = 0;
  /// Gives `out` dim + 1 rows for each batch. Row i is the batch's sum of x_i x, and the last is its sum of x.
  virtual void sum_products(const Centred& x, const RowBatches& batches, double* out) = 0;

  [[nodiscard]] virtual Stepping& stepping() = 0;
};

inline Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace mixula::backend
