#include "cpu/cpu_device.hpp"

#include <fmt/core.h>
#include <hwy/contrib/sort/vqsort.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <new>
#include <numeric>

#include "cpu/cpu_sampler.hpp"

namespace mixula::cpu {
namespace {

using backend::ceil_div;
using backend::extents;
using backend::Matrix;
using backend::PowerSums;

/// Elements in one thread's piece of a pass.
constexpr Index piece = 8192;

/// Several running sums, so that the compiler can keep them in vectors without reordering any.
template <class Pass>
double sum_of_range(const Pass pass, Index row, Index first, Index last) {
  constexpr int ways = 8;
  double total = 0;
  if (last - first >= ways) {
    std::array<double, ways> sums{};
    for (; first + ways <= last; first += ways) {
      for (int k = 0; k < ways; ++k) sums[k] += pass(row, first + k);
    }
    total = std::accumulate(sums.begin(), sums.end(), 0.0);
  }
  for (; first < last; ++first) total += pass(row, first);
  return total;
}

class CpuDevice final : public backend::Device {
 public:
  explicit CpuDevice(int threads) : workers_(*this, threads), partials_(*this), sorters_(workers_.threads()) {}

  [[nodiscard]] std::string name() const override {
    const int threads = workers_.threads();
    return fmt::format("CPU ({}, {} thread{})", workers_.instruction_set().name, threads, threads == 1 ? "" : "s");
  }

  [[nodiscard]] double free_bytes() const override { return free_host_bytes(); }

  backend::Buffer allocate(Index bytes) override {
    // Huge pages spare a large array most of its page faults.
    constexpr Index huge_page = Index{1} << 21;
    const Index alignment = bytes >= huge_page ? huge_page : 256;
    const Index size = ceil_div(std::max<Index>(bytes, 1), alignment) * alignment;
    backend::Buffer buffer(std::aligned_alloc(alignment, size), std::free);
    if (!buffer) throw std::bad_alloc();
    if (alignment == huge_page) madvise(buffer.get(), size, MADV_HUGEPAGE);
    return buffer;
  }

  void upload(void* to, const void* from_host, Index bytes) override { std::memcpy(to, from_host, bytes); }
  void download(void* to_host, const void* from, Index bytes) override { std::memcpy(to_host, from, bytes); }

  void fill_normal(const Matrix& out, Seed seed, Purpose purpose, Index first_chain) override {
    const Task model{.layout = layout_for(out), .seed = seed, .purpose = purpose, .first_chain = first_chain};
    workers_.for_each_task(out, model, out.columns, 4, [&](const Kernels& kernels, const Task& task, Index first) {
      std::memset(task.states, 0, out.row_range(first, task.rows).bytes());
      kernels.add_normals(task);
    });
  }

  void map(Index rows, Index columns, const backend::MapPass& any_pass) override {
    std::visit(
        [&](const auto& shared) {
          for_each_piece(rows, columns, [&](Index first_row, Index last_row, Index first, Index last) {
            const auto pass = shared;
            for (Index row = first_row; row < last_row; ++row) {
              for (Index column = first; column < last; ++column) pass(row, column);
            }
          });
        },
        any_pass);
  }

  void sum_rows(Index rows, Index columns, const backend::RowSumPass& any_pass, double* out) override {
    const Index pieces = ceil_div(columns, piece);
    const Matrix partials = pieces == 1 ? Matrix{out, rows} : partials_.carve(extents(rows, pieces))[0];
    std::visit(
        [&](const auto& pass) {
          for_each_piece(rows, columns, [&](Index first_row, Index last_row, Index first, Index last) {
            for (Index row = first_row; row < last_row; ++row) {
              partials.as<double>()[row * pieces + first / piece] = sum_of_range(pass, row, first, last);
            }
          });
        },
        any_pass);
    if (pieces == 1) return;
    for (Index row = 0; row < rows; ++row) out[row] = sum_of_range(backend::Entries{partials}, row, 0, pieces);
  }

  void sum_powers(const Matrix& x, double* out) override {
    constexpr Index band = 256;
    constexpr Index most_partials = 65536;
    const Index height = std::max(ceil_div(x.rows * x.columns, most_partials), Index{256});
    const Index slices = ceil_div(x.rows, height);
    const Index bands = ceil_div(x.columns, band);
    const Matrix partials = partials_.carve(extents(x.columns * PowerSums::count, slices))[0];
    workers_.for_each(slices * bands, double(x.size()), [&](Index job, int /*thread*/) {
      const Matrix local = x;
      const Index slice = job / bands;
      const Index first = job % bands * band;
      const Index width = std::min(band, x.columns - first);
      std::array<std::array<double, band>, PowerSums::count> sums{};
      for (Index row = slice * height; row < std::min(x.rows, (slice + 1) * height); ++row) {
        for (Index j = 0; j < width; ++j) {
          PowerSums::add(local(row, first + j) - local(0, first + j), sums[0][j], sums[1][j], sums[2][j], sums[3][j]);
        }
      }
      for (Index j = 0; j < width; ++j) {
        for (int k = 0; k < PowerSums::count; ++k) partials.set((first + j) * PowerSums::count + k, slice, sums[k][j]);
      }
    });
    for (Index i = 0; i < partials.rows; ++i) out[i] = sum_of_range(backend::Entries{partials}, i, 0, slices);
  }

  void project(const Matrix& x, const double* centre, const Matrix& directions, const Matrix& out) override {
    workers_.for_each_task(x, {}, projection_columns, directions.rows,
                           [&](const Kernels& kernels, const Task& task, Index first) {
                             void* column = out.as<std::byte>() + first * out.scalar_bytes;
                             kernels.project(task, {centre, directions.data, int(directions.rows), column, x.rows});
                           });
  }

  void sort_rows(const Matrix& keys, void* /*spare*/) override {
    workers_.for_each(keys.rows, 8 * double(keys.size()), [&](Index row, int thread) {
      const Matrix line = keys.row_range(row, 1);
      if (keys.is_double()) {
        sorters_[thread](line.as<double>(), line.columns, hwy::SortAscending());
      } else {
        sorters_[thread](line.as<float>(), line.columns, hwy::SortAscending());
      }
    });
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const backend::Functor& potential,
                                                 const backend::Functor& scheme, const ChainOptions& options) override {
    return std::make_unique<CpuSampler>(workers_, states, potential, scheme.index, options);
  }

 private:
  /// Cuts a grid into runs of short rows, or into pieces of long ones.
  template <class Job>
  void for_each_piece(Index rows, Index columns, const Job& job) const {
    const Index across = ceil_div(columns, piece);
    const Index height = std::max<Index>(1, piece / columns);
    workers_.for_each(ceil_div(rows, height) * across, double(rows) * double(columns), [&](Index i, int /*thread*/) {
      const Index row = i / across * height;
      const Index column = i % across * piece;
      job(row, std::min(rows, row + height), column, std::min(columns, column + piece));
    });
  }

  Workers workers_;
  backend::Workspace partials_;
  std::vector<hwy::Sorter> sorters_;
};

}  // namespace

std::unique_ptr<backend::Device> make_device(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace mixula::cpu
