#include "cpu/cpu_device.hpp"

#include <fmt/core.h>
#include <hwy/contrib/sort/vqsort.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>

#include "cpu/counting_sort.hpp"
#include "cpu/cpu_stepping.hpp"
#include "cpu/pair_jobs.hpp"
#include "cpu/pass_loops.hpp"
#include "input/host_memory.hpp"

namespace mixula::cpu {
namespace {

using backend::ceil_div;
using backend::extents;
using backend::Matrix;
using backend::PowerSums;

template <class Key>
void sort_keys(const hwy::Sorter& sorter, Key* keys, Index count) {
  sorter(keys, count, hwy::SortAscending());
  // Highway 1.0 pads with the largest finite number, which can then take the place of an infinity.
  using Limits = std::numeric_limits<Key>;
  for (Index i = count; i > 0 && keys[i - 1] >= Limits::max(); --i) keys[i - 1] = Limits::infinity();
}

class CpuDevice final : public backend::Device {
 public:
  explicit CpuDevice(int threads)
      : workers_(*this, threads),
        partials_(*this),
        sorters_(workers_.threads()),
        stepping_(make_stepping(*this, workers_)) {}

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
    const Task model{
        .layout = layout_for(out, workers_.lanes(out)), .seed = seed, .purpose = purpose, .first_chain = first_chain};
    workers_.for_each_task(out, model, scratch_packs_for(out, 1, workers_.lanes(out)), 4,
                           [&](const Kernels& kernels, const Task& task, Index first) {
                             std::memset(task.states, 0, out.row_range(first, task.rows).bytes());
                             kernels.add_normals(task);
                           });
  }

  void map(Index rows, Index columns, const backend::MapPass& pass) override {
    for_each_patch(rows, columns, shape_for(pass, columns), [&](const Patch& patch) { map_patch(pass, patch); });
  }

  void sum_rows(Index rows, Index columns, const backend::RowSumPass& pass, const Matrix& out) override {
    const PatchShape shape = shape_for(pass, columns);
    const Index pieces = ceil_div(columns, shape.width);
    const Matrix partials =
        pieces == 1 ? Matrix{out.data, rows, 1, out.scalar_bytes} : partials_.carve(extents(rows, pieces))[0];
    for_each_patch(rows, columns, shape,
                   [&](const Patch& patch) { sum_patch(pass, patch, partials, patch.first_column / shape.width); });
    if (pieces > 1) add_up(partials, out);
  }

  void sum_powers(const Matrix& x, double* out) override {
    constexpr Index most_partials = 65536;
    const Index height = std::max(ceil_div(x.size(), most_partials), patch_size / std::min(x.columns, power_band));
    const Index slices = ceil_div(x.rows, height);
    const Index bands = ceil_div(x.columns, power_band);
    const Matrix partials = partials_.carve(extents(x.columns * PowerSums::count, slices))[0];
    workers_.for_each(slices * bands, double(x.size()), [&](Index job, int /*thread*/) {
      const Index slice = job / bands;
      const Index column = job % bands * power_band;
      const Patch patch{slice * height, std::min(x.rows, (slice + 1) * height), column,
                        std::min(x.columns, column + power_band)};
      sum_powers_of_patch(x, patch, partials, slice);
    });
    add_up(partials, {out, partials.rows});
  }

  void project(const Matrix& x, const double* centre, const Matrix& directions, const Matrix& out) override {
    workers_.for_each_task(x, {}, projection_columns, directions.rows,
                           [&](const Kernels& kernels, const Task& task, Index first) {
                             void* column = out.as<std::byte>() + first * out.scalar_bytes;
                             kernels.project(task, {centre, directions.data, int(directions.rows), column, x.rows});
                           });
  }

  void sort_rows(const Matrix& keys, void* /*spare*/) override {
    constexpr Index fewest_for_a_network = 8;
    if (keys.columns <= longest_network && keys.rows >= fewest_for_a_network) return sort_by_network(keys);
    workers_.for_each(keys.rows, 8 * double(keys.size()),
                      [&](Index row, int thread) { sort(keys.row_range(row, 1), thread); });
  }

  void sort_rows_rounding(const Matrix& keys, void* /*spare*/, double grain) override {
    // More than two counters a key would cost more than they save.
    const Matrix counters = partials_.carve(
        extents(workers_.threads(), std::min<Index>(2 * keys.columns, 1 << 18), sizeof(std::uint32_t)))[0];
    workers_.for_each(keys.rows, 4 * double(keys.size()), [&](Index row, int thread) {
      const Matrix line = keys.row_range(row, 1);
      if (!sort_by_counting(line, grain,
                            {counters.row_range(thread, 1).as<std::uint32_t>(), std::size_t(counters.columns)}))
        sort(line, thread);
    });
  }

  void map_cloud(Index rows, Index columns, const backend::CloudPass& any_pass) override {
    for_each_patch(rows, columns, usual_shape(columns), [&](const Patch& patch) {
      const auto run = [&](const auto pass) {
        for (Index row = patch.first_row; row < patch.end_row; ++row) {
          for (Index column = patch.first_column; column < patch.end_column; ++column) pass(row, column);
        }
      };
      std::visit(run, any_pass);
    });
  }

  void reduce_pairs(const Matrix& a, const Matrix& b, const backend::PairPass& pass, const Matrix& out) override {
    cpu::reduce_pairs(workers_, partials_, a, b, pass, out);
  }

  void sum_products(const backend::Centred& x, const backend::RowBatches& batches, double* out) override {
    for (int k = 0; k < batches.count; ++k, out += (x.values.columns + 1) * x.values.columns) {
      const Matrix rows = x.values.row_range(batches.edges[k], batches.edges[k + 1] - batches.edges[k]);
      cpu::sum_products(workers_, partials_, {rows, x.centre}, out);
    }
  }

  backend::Stepping& stepping() override { return *stepping_; }

 private:
  /// A general sort spends longer on starting than a network does on a short row.
  void sort_by_network(const Matrix& keys) const {
    const NetworkKernel& kernel = workers_.instruction_set().networks->of(keys.scalar_bytes);
    workers_.for_each(ceil_div(keys.rows, kernel.lanes), 4 * double(keys.size()), [&](Index tile, int /*thread*/) {
      const Matrix rows =
          keys.row_range(tile * kernel.lanes, std::min<Index>(kernel.lanes, keys.rows - tile * kernel.lanes));
      kernel.sort(rows.data, int(rows.rows), int(rows.columns));
    });
  }

  void sort(const Matrix& line, int thread) {
    if (line.is_double()) return sort_keys(sorters_[thread], line.as<double>(), line.columns);
    sort_keys(sorters_[thread], line.as<float>(), line.columns);
  }

  static void add_up(const Matrix& partials, const Matrix& out) {
    sum_patch(backend::Entries{partials}, {0, partials.rows, 0, partials.columns}, out.with_columns(1), 0);
  }

  template <class Job>
  void for_each_patch(Index rows, Index columns, PatchShape shape, const Job& job) const {
    const Index across = ceil_div(columns, shape.width);
    workers_.for_each(
        ceil_div(rows, shape.height) * across, double(rows) * double(columns), [&](Index i, int /*thread*/) {
          const Index row = i / across * shape.height;
          const Index column = i % across * shape.width;
          job(Patch{row, std::min(rows, row + shape.height), column, std::min(columns, column + shape.width)});
        });
  }

  Workers workers_;
  backend::Workspace partials_;
  std::vector<hwy::Sorter> sorters_;
  std::unique_ptr<backend::Stepping> stepping_;
};

}  // namespace

std::unique_ptr<backend::Device> make_device(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace mixula::cpu
