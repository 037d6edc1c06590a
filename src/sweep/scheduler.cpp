// Large cells take the whole machine in turn. Small ones run side by side: one to a core, or each on its own stream.
#include "sweep/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "gpu/runtime.hpp"
#include "input/host_memory.hpp"
#include "study/devices.hpp"
#include "sweep/cell_run.hpp"
#include "sweep/dealer.hpp"
#include "sweep/folder.hpp"
#include "sweep/step_tuning.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::sweeping {
namespace {

struct Job {
  PlannedCell* planned;
  std::int64_t replicate;
};

/// A pilot's seed is no replicate's.
constexpr std::int64_t pilot_number = -1;

struct Machine {
  int lanes = 1;  ///< Jobs that can run at once.
  double free_bytes = 0;
  double filling_width = 0;  ///< The chains x dim that keep every lane busy.
  std::optional<int> gpu{};
};

void set_step(PlannedCell& planned, const std::optional<TunedStep>& step) {
  if (!step) return;
  planned.spec.step_size = step->size;
  planned.step_error = step->error;
  planned.spec.auto_step_size = false;
  planned.goal.reset();
}

/// Every rank makes the same lists of jobs, so that a turn is a place in one of them.
class Scheduler {
 public:
  Scheduler(Plan& plan, const SweepOptions& options, const Keep& keep)
      : plan_(&plan), options_(&options), dealer_(plan, options, keep), group_(dealer_.group()) {}

  bool run(const Selection& wanted) {
    list_jobs(wanted);
    dealer_.during([&] {
      dealer_.for_each(tunings_.size(), plan_->threads, [&](std::size_t i) {
        PlannedCell& planned = *tunings_[i].planned;
        if (!planned.goal) return;
        naming_cell(plan_->keys, planned.cell, [&] {
          if (const std::optional<double> step = exact_step_for(planned)) set_step(planned, TunedStep{*step});
        });
      });
    });
    share_steps();
    share_out(tunings_, [&](const Job& job, CellRun run) {
      run.goes_on = [&](std::int64_t) { return dealer_.report(0); };
      PlannedCell& planned = *job.planned;
      const std::optional<TunedStep> step =
          planned.goal ? piloted_step_for(*planned.goal, std::move(run)) : automatic_step_for(run.spec);
      set_step(planned, step);
    });
    share_steps();
    dealer_.expect(expected_updates(runs_));
    share_out(runs_, [&](const Job& job, CellRun run) { run_one(job, std::move(run)); });
    return dealer_.is_done();
  }

 private:
  using Work = std::function<void(const Job&, CellRun)>;

  static double expected_updates(const std::vector<Job>& jobs) {
    double total = 0;
    for (const Job& job : jobs) total += job.planned->expected_updates();
    return total;
  }

  void list_jobs(const Selection& wanted) {
    std::vector<Job> all;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      PlannedCell& planned = plan_->cells[i];
      for (const std::int64_t number : wanted[i]) all.push_back({&planned, number});
      if (!planned.lacks_step() || wanted[i].empty()) continue;
      tunings_.push_back({&planned, pilot_number});
      const auto& kept = planned.cell.replicates;
      if (!kept.empty()) set_step(planned, TunedStep{kept.begin()->second.spec.step_size, step_error_of(planned.cell)});
    }
    share_steps();
    // Their replicates choose the same step each, and keep the warnings that come with choosing it.
    std::erase_if(tunings_, [](const Job& job) { return !job.planned->goal && !job.planned->starts_warm; });
    const std::string is_kept = group_.from_first([&] {
      std::string marks;
      for (const Job& job : all) marks += job.planned->cell.replicates.contains(job.replicate) ? 'y' : 'n';
      return marks;
    });
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (is_kept[i] == 'n') runs_.push_back(all[i]);
    }
    dealer_.open(std::ssize(all), std::ssize(all) - std::ssize(runs_));
  }

  /// Tells all ranks of the steps that one of them has found, and strikes those from the tunings.
  void share_steps() {
    std::vector<double> steps;
    for (const Job& job : tunings_) {
      const PlannedCell& planned = *job.planned;
      steps.insert(steps.end(), {planned.lacks_step() ? 0 : planned.spec.step_size, planned.step_error});
    }
    group_.add_up(steps);
    for (std::size_t i = 0; i < tunings_.size(); ++i) {
      if (steps[2 * i] > 0) set_step(*tunings_[i].planned, TunedStep{steps[2 * i], steps[2 * i + 1]});
    }
    std::erase_if(tunings_, [](const Job& job) { return !job.planned->lacks_step(); });
  }

  void run_one(const Job& job, CellRun run) {
    if (run.spec.save_samples) {
      run.samples = samples_file(options_->out, job.planned->cell.id, job.replicate);
      std::filesystem::create_directories(run.samples.parent_path());
    }
    const double expected = job.planned->expected_updates();
    double counted = 0;
    run.goes_on = [&](std::int64_t step) {
      const double reached = std::min(expected, double(step) * job.planned->width());
      return dealer_.report(reached - std::exchange(counted, reached));
    };
    std::optional<Replicate> replicate = run_replicate(run);
    if (!replicate) return;
    dealer_.finish(*job.planned, job.replicate, *std::move(replicate));
    dealer_.report(expected - counted);
  }

  void share_out(const std::vector<Job>& jobs, const Work& work) {
    if (jobs.empty()) return;
    std::vector<Job> on_cpu;
    std::vector<Job> on_gpu;
    for (const Job& job : jobs) (job.planned->spec.backend == Backend::cuda ? on_gpu : on_cpu).push_back(job);
    if (!on_gpu.empty()) {
      // A lane spins while it waits for its stream, so there are no more of them than threads.
      constexpr int most_streams = 16;
      const double free_bytes = study::open_device(Backend::cuda, 0)->free_bytes();
      const int sharers = study::sharing_of(Backend::cuda, group_).sharers;
      share_out(on_gpu, {std::min(most_streams, plan_->threads), free_bytes / sharers, 0x1p22, gpu::chosen()}, work);
    }
    const double host_bytes = free_host_bytes() / double(group_.neighbours().size());
    share_out(on_cpu, {plan_->threads, host_bytes, 0x1p14 * plan_->threads}, work);
  }

  void share_out(std::vector<Job>& jobs, const Machine& machine, const Work& work) {
    const auto updates = [](const Job& job) { return job.planned->expected_updates(); };
    // One that may not fit goes first, so that its refusal waits for no other.
    const double fitting = group_.least(machine.free_bytes);
    std::ranges::stable_sort(jobs, std::greater(), [&](const Job& job) {
      return std::pair(std::max(job.planned->bytes, fitting), updates(job));
    });
    const double room = group_.least(machine.free_bytes / machine.lanes);
    const double filling_width = group_.least(machine.filling_width);
    const double long_job = expected_updates(jobs) / (2 * group_.sum(machine.lanes));
    // A job that would leave the other lanes waiting for it, or short of memory, goes alone.
    const auto small = std::ranges::stable_partition(jobs, [&](const Job& job) {
      const PlannedCell& planned = *job.planned;
      return planned.bytes > room || has_own_threads() || (planned.width() >= filling_width && updates(job) > long_job);
    });
    const auto start = [&](const Job& job, bool is_alone) {
      // Each thread has a current GPU of its own.
      if (machine.gpu) gpu::choose(*machine.gpu);
      const int threads = is_alone ? threads_for(job.planned->spec.threads) : 1;
      naming_cell(plan_->keys, job.planned->cell, [&] { work(job, run_for(*job.planned, job.replicate, threads)); });
    };
    dealer_.during([&] {
      dealer_.for_each(jobs.size() - small.size(), 1, [&](std::size_t i) { start(jobs[i], true); });
      dealer_.for_each(small.size(), machine.lanes, [&](std::size_t i) { start(small[std::ptrdiff_t(i)], false); });
    });
  }

  [[nodiscard]] bool has_own_threads() const { return std::ranges::contains(plan_->keys, "threads"); }

  Plan* plan_;
  const SweepOptions* options_;
  Dealer dealer_;
  ranks::Group group_;
  std::vector<Job> tunings_;
  std::vector<Job> runs_;
};

}  // namespace

bool run_missing(Plan& plan, const Selection& wanted, const SweepOptions& options, const Keep& keep) {
  return Scheduler(plan, options, keep).run(wanted);
}

}  // namespace mixula::sweeping
