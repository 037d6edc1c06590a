// Threads, and how a matrix of chains is dealt out to them.
#pragma once

#include <algorithm>

#include "backend/memory.hpp"
#include "cpu/dispatch.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::cpu {

class Workers {
 public:
  Workers(backend::Device& device, int threads)
      : set_(choose_instruction_set()), pool_(threads_for(threads)), scratch_(device) {}

  [[nodiscard]] const InstructionSet& instruction_set() const { return set_; }
  [[nodiscard]] int lanes(const backend::Matrix& states) const { return set_.kernels(states.scalar_bytes).lanes; }
  [[nodiscard]] int threads() const { return pool_.threads(); }

  /// Calls job(i) for each i below `count`. `elements` is the work in all, and a little of it stays on this thread.
  template <class Job>
  void for_each(Index count, double elements, const Job& job) const {
    constexpr double worth_waking = 32768;
    if (threads() == 1 || count == 1 || elements < worth_waking) {
      for (Index i = 0; i < count; ++i) job(i, 0);
      return;
    }
    pool_.for_each(count, std::cref(job), std::max<Index>(1, count / (Index{64} * threads())));
  }

  /// Calls job(kernels, task, first row) for each tile or row of the states, which it sweeps `passes` times. `model`
  /// gives the tasks their layout and noise.
  template <class Job>
  void for_each_task(const backend::Matrix& states, const Task& model, Index scratch_packs, Index passes,
                     const Job& job) {
    const Kernels& kernels = set_.kernels(states.scalar_bytes);
    const bool tiled = model.layout == Layout::tile;
    const Index height = tiled ? kernels.lanes : 1;
    const backend::Matrix scratch =
        scratch_.carve(backend::extents(threads(), scratch_packs * kernels.lanes, states.scalar_bytes))[0];
    for_each(backend::ceil_div(states.rows, height), double(states.size()) * double(passes), [&](Index i, int thread) {
      const Index first = i * height;
      Task task = model;
      task.rows = int(std::min(height, states.rows - first));
      task.dim = int(states.columns);
      task.states = states.row_range(first, task.rows).data;
      if (model.second != nullptr)
        task.second = static_cast<std::byte*>(model.second) + states.row_range(0, first).bytes();
      task.scratch = scratch.row_range(thread, 1).data;
      task.first_chain += first;
      job(kernels, task, first);
    });
  }

 private:
  InstructionSet set_;
  mutable ThreadPool pool_;
  backend::Workspace scratch_;
};

/// The faster layout. It sets the order of sums, so it depends on the ensemble's size and never on the threads.
inline Layout layout_for(const backend::Matrix& states, int lanes, const Footprint& footprint = {}) {
  if (footprint.coupled()) return Layout::tile;
  // A wider tile leaves the cache, and by then a row's overhead is small.
  if (states.columns > std::max(1024, 16 * lanes)) return Layout::row;
  // In updates a step. A row evaluates its potential in every lane, and a tile advances its spare lanes too.
  const Index tiles = backend::ceil_div(states.rows, lanes);
  const auto cost_of_rows = double(states.rows) * double(states.columns + Index{3} * lanes);
  const auto cost_of_tiles = double(tiles * lanes) * double(states.columns + 1);
  // So few tiles would leave threads idle.
  const double handicap = tiles < 8 ? 1.15 : 1;
  return cost_of_rows < handicap * cost_of_tiles ? Layout::row : Layout::tile;
}

/// The packs of scratch that a task needs for this many vectors. A row's position stays where it is.
inline Index scratch_packs_for(const backend::Matrix& states, int vectors, int lanes) {
  if (layout_for(states, lanes) == Layout::tile) return vectors * states.columns;
  return (vectors - 1) * backend::ceil_div(states.columns, lanes);
}

inline Index scratch_packs_for(const backend::Matrix& states, const Footprint& footprint, int lanes) {
  if (!footprint.coupled()) return scratch_packs_for(states, footprint.needs.vectors, lanes);
  // A batch's picked rows come after the spare vector, and are padded.
  const int further = footprint.needs.samples_rows ? footprint.place_of(Slot::spare) + 2 : footprint.further_vectors();
  return (footprint.needs.vectors + further) * states.columns + block_coordinates;
}

/// What a step is taken to cost, when deciding whether it is worth waking threads.
inline Index sweeps_for(const Footprint& footprint) { return footprint.coupled() ? 64 : 1; }

}  // namespace mixula::cpu
