// Large cells take the whole machine in turn. Small ones run side by side: one to a core, or each on its own stream.
#include "sweep/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <mutex>

#include "cpu/cpu_device.hpp"
#include "cuda/cuda_device.hpp"
#include "sweep/cell_run.hpp"
#include "sweep/pool.hpp"
#include "sweep/step_tuning.hpp"

namespace mixula::sweeping {
namespace {

struct Job {
  PlannedCell* planned;
  std::int64_t replicate;
};

/// A pilot's seed is no replicate's.
constexpr std::int64_t pilot = -1;

struct Machine {
  int lanes;  ///< Jobs that can run at once.
  double free_bytes;
  double filling_width;  ///< The chains x dim that keep every lane busy.
};

bool runs_on_gpu(const Job& job, bool has_gpu) { return has_gpu && job.planned->spec.backend != Backend::cpu; }

class Scheduler {
 public:
  Scheduler(Plan& plan, const SweepOptions& options) : plan_(&plan), options_(&options) {
    for (PlannedCell& planned : plan.cells) {
      const auto& kept = planned.cell.replicates;
      progress_.total += planned.replicates;
      progress_.kept += std::ssize(kept);
      if (planned.goal && !kept.empty()) set_step(planned, kept.begin()->second.spec.step_size);
      if (planned.goal) tunings_.push_back({&planned, pilot});
      for (std::int64_t number = 0; number < planned.replicates; ++number) {
        if (!kept.contains(number)) runs_.push_back({&planned, number});
      }
    }
    progress_.finished = progress_.kept;
  }

  bool run(const Keep& keep) {
    if (!report(0, true)) return false;
    for_each_index(tunings_.size(), plan_->threads, [&](std::size_t i) {
      PlannedCell& planned = *tunings_[i].planned;
      if (!report(0)) return;
      naming_cell(plan_->keys, planned.cell, [&] { set_step(planned, exact_step_for(planned)); });
    });
    std::erase_if(tunings_, [](const Job& job) { return !job.planned->goal; });
    share_out(tunings_, [&](const Job& job, CellRun run) {
      run.goes_on = [&](std::int64_t) { return report(0); };
      set_step(*job.planned, piloted_step_for(job.planned->goal.value(), std::move(run)));
    });
    for (const Job& job : runs_) expected_ += job.planned->expected_updates();
    share_out(runs_, [&](const Job& job, CellRun run) { run_one(job, std::move(run), keep); });
    return progress_.finished == progress_.total;
  }

 private:
  using Work = std::function<void(const Job&, CellRun)>;

  static void set_step(PlannedCell& planned, std::optional<double> step_size) {
    if (!step_size) return;
    planned.spec.step_size = *step_size;
    planned.spec.auto_step_size = false;
    planned.goal.reset();
  }

  void run_one(const Job& job, CellRun run, const Keep& keep) {
    Cell& cell = job.planned->cell;
    if (run.spec.save_samples)
      run.samples = options_->out / "samples" / fmt::format("{}-{}.npy", cell.id, job.replicate);
    const double expected = job.planned->expected_updates();
    double counted = 0;
    run.goes_on = [&](std::int64_t step) {
      const double reached = std::min(expected, double(step) * job.planned->width());
      return report(reached - std::exchange(counted, reached));
    };
    std::optional<Replicate> replicate = run_replicate(run);
    if (!replicate) return;
    {
      const std::scoped_lock lock(mutex_);
      keep(cell, job.replicate, cell.replicates[job.replicate] = *std::move(replicate));
      ++progress_.finished;
    }
    report(expected - counted);
  }

  void share_out(const std::vector<Job>& jobs, const Work& work) {
    const bool wants_gpu = std::ranges::any_of(jobs, [](const Job& job) { return runs_on_gpu(job, true); });
    const bool has_gpu = wants_gpu && !gpu::why_unusable();
    std::vector<Job> on_cpu;
    std::vector<Job> on_gpu;
    for (const Job& job : jobs) (runs_on_gpu(job, has_gpu) ? on_gpu : on_cpu).push_back(job);
    constexpr int streams = 16;
    if (!on_gpu.empty()) share_out(on_gpu, {streams, gpu::make_device()->free_bytes(), 0x1p22}, work);
    share_out(on_cpu, {plan_->threads, cpu::free_host_bytes(), 0x1p14 * plan_->threads}, work);
  }

  void share_out(std::vector<Job>& jobs, const Machine& machine, const Work& work) {
    const auto updates = [](const Job& job) { return job.planned->expected_updates(); };
    std::ranges::stable_sort(jobs, std::greater(), updates);
    double total = 0;
    for (const Job& job : jobs) total += updates(job);
    // A job that would leave the other lanes waiting for it, or short of memory, goes alone.
    const auto small = std::ranges::stable_partition(jobs, [&](const Job& job) {
      const PlannedCell& planned = *job.planned;
      return planned.bytes * machine.lanes > machine.free_bytes || has_own_threads() ||
             (planned.width() >= machine.filling_width && updates(job) * 2 * machine.lanes > total);
    });
    const auto start = [&](const Job& job, bool is_alone) {
      if (!report(0)) return;
      const int threads = is_alone ? threads_for(job.planned->spec.threads) : 1;
      naming_cell(plan_->keys, job.planned->cell, [&] { work(job, run_for(*job.planned, job.replicate, threads)); });
    };
    std::for_each(jobs.begin(), small.begin(), [&](const Job& job) { start(job, true); });
    for_each_index(small.size(), machine.lanes, [&](std::size_t i) {
      try {
        start(small[std::ptrdiff_t(i)], false);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = true;
        throw;
      }
    });
  }

  [[nodiscard]] bool has_own_threads() const { return std::ranges::count(plan_->keys, "threads") > 0; }

  /// Counts work as done. Returns whether to go on.
  bool report(double updates, bool is_due = false) {
    const std::scoped_lock lock(mutex_);
    if (updates > 0) progress_.share = std::min(1.0, progress_.share + updates / expected_);
    const auto now = std::chrono::steady_clock::now();
    if (options_->on_progress && !is_stopping_ && (is_due || now - last_report_ > std::chrono::milliseconds(50))) {
      last_report_ = now;
      is_stopping_ = !options_->on_progress(progress_);
    }
    return !is_stopping_;
  }

  Plan* plan_;
  const SweepOptions* options_;
  std::vector<Job> tunings_;
  std::vector<Job> runs_;
  double expected_ = 0;
  std::mutex mutex_;
  SweepProgress progress_;
  std::chrono::steady_clock::time_point last_report_;
  bool is_stopping_ = false;
};

}  // namespace

bool run_missing(Plan& plan, const SweepOptions& options, const Keep& keep) {
  return Scheduler(plan, options).run(keep);
}

}  // namespace mixula::sweeping
