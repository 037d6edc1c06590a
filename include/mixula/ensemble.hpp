#pragma once

#include <mixula/chain_options.hpp>
#include <mixula/estimate.hpp>
#include <mixula/marginal.hpp>
#include <mixula/ranks.hpp>
#include <mixula/spec.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mixula {

/// Independent chains advanced in lockstep. Owns their state; move-only.
/// The random bits of chain c at step k depend only on (seed, c, k).
///
/// With `ranks`, each holds a range of the chains. All make the same calls and get the results of the whole, and rank 0
/// writes the files. If a call throws on one rank, the others may wait for it; run() ends them all.
class Ensemble {
 public:
  /// Checks the spec, draws the start, and runs any warm-up. Throws InputError, before any work, if the spec cannot be
  /// run.
  explicit Ensemble(const Spec& spec, Ranks* ranks = nullptr);
  /// Goes on from checkpoint(), with no warm-up: bit for bit on one back end and machine, and to rounding on another.
  /// Throws InputError if the file is damaged, or if an input file or any key has changed but steps, measure_at,
  /// backend, threads and save_samples.
  Ensemble(const Spec& spec, const std::filesystem::path& checkpoint, Ranks* ranks = nullptr);
  /// Starts anew, with the step size, precision, escape radius, burn_in and back end of an earlier spec() of the same
  /// keys. Some of those follow from `steps`, so this is how a run is repeated for longer.
  Ensemble(const Spec& spec, const Spec& earlier, Ranks* ranks);
  Ensemble(Ensemble&& other) noexcept;
  Ensemble& operator=(Ensemble&& other) noexcept;
  ~Ensemble();

  /// On a GPU, queues the steps and returns. On one back end and machine, advance(a) then advance(b) equals
  /// advance(a + b) bit for bit, whatever the thread count.
  void advance(std::int64_t steps);

  /// Waits for queued steps.
  [[nodiscard]] Divergence divergence() const;

  /// Estimates the named metrics where the chains are. Waits for queued steps, and does not disturb the chains.
  [[nodiscard]] std::vector<Estimate> measure(const std::vector<std::string>& metrics);

  /// Histograms of the first four coordinates, and of the radius for a radial target, over the first 2^20 chains. None
  /// once a chain has diverged.
  [[nodiscard]] std::vector<Marginal> marginals() const;

  /// The states, chains x dim and row-major. A diverged chain is NaN.
  [[nodiscard]] std::vector<double> states() const;
  /// The same for `count` rows from `first` on.
  [[nodiscard]] std::vector<double> states(std::int64_t first, std::int64_t count) const;

  /// Replaces the states and the step number, and forgets past divergence. Distances that rest on a symmetry of the
  /// spec's start are lower bounds from then on. baoab draws new velocities, and acceptance is counted anew.
  void restore(std::span<const double> states, std::int64_t step = 0);

  /// Writes the states as a .npy file in the ensemble's precision.
  void save(const std::filesystem::path& file) const;

  /// Writes all that the ensemble needs to go on, and any attachments as further sections (docs/checkpoints.md). The
  /// file is replaced only once the new one is whole and on the disk. Throws std::system_error.
  void checkpoint(const std::filesystem::path& file, std::span<const std::string_view> attachments = {}) const;
  /// Stands for the keys and input files that may not change on resuming.
  [[nodiscard]] std::string fingerprint() const;

  [[nodiscard]] std::int64_t step() const noexcept;
  /// The sum of the step sizes so far.
  [[nodiscard]] double time() const;
  /// The spec with every default and automatic choice filled in.
  [[nodiscard]] const Spec& spec() const noexcept;
  /// The GPU's name, or the CPU's instruction set and thread count.
  [[nodiscard]] std::string device() const;
  /// What the states and the stepping take of the device's memory.
  [[nodiscard]] double stepping_bytes() const;
  /// One for each coordinate of a regression; else empty.
  [[nodiscard]] const std::vector<std::string>& coordinate_names() const noexcept;
  /// Reasons to expect divergence, or chains that do not reach the target.
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;
  /// Work that the first measurement will do, and that may take long.
  [[nodiscard]] const std::vector<std::string>& notes() const noexcept;

 private:
  void start();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mixula
