#include <mixula/run.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <optional>
#include <system_error>
#include <utility>

#include "input/checks.hpp"
#include "io/checkpoint_header.hpp"
#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "model/schedule.hpp"
#include "report/figure_files.hpp"
#include "report/page.hpp"
#include "study/checkpoint_timer.hpp"
#include "study/devices.hpp"
#include "study/pacer.hpp"
#include "study/result_folder.hpp"
#include "study/run_report.hpp"
#include "study/stopwatch.hpp"
#include "study/trajectory.hpp"

namespace mixula {
namespace {

namespace fs = std::filesystem;

/// The results are on disk by now, and nothing that fails here may pass for their loss.
Report illustrate(std::optional<io::ResultFiles>& files, const Ensemble& ensemble, const RunOptions& options) {
  Report drawn;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      drawn.problem = error.what();
    }
  };
  // An earlier run's page would pass for this one's.
  if (files) attempt([&] { report::remove_page(options.out); });
  const auto write_marginals = [&] {
    files ? files->replace_marginals(ensemble) : static_cast<void>(ensemble.marginals());
  };
  attempt([&] { ranks::Group(options.ranks).together(write_marginals); });
  if (!files || !options.report) return drawn;
  attempt([&] {
    const Report written = study::write_run_report(options.out);
    drawn = {written.page, written.problem.empty() ? drawn.problem : written.problem};
  });
  return drawn;
}

void check_checkpointing(const RunOptions& options) {
  require(!options.resume || !options.out.empty(), "resume", true, "needs the folder of the run; give --out");
  if (!options.checkpoint_every) return;
  const double seconds = *options.checkpoint_every;
  require(seconds >= 0, "checkpoint_every", seconds, "must be zero or more seconds");
  require(!options.out.empty(), "checkpoint_every", seconds, "needs a folder to write to; give --out");
  require(options.checkpoint, "checkpoint_every", seconds, "contradicts --no-checkpoint");
}

Ensemble ensemble_for(const Spec& spec, const RunOptions& options, bool has_checkpoint,
                      const study::EarlierRun& earlier) {
  if (has_checkpoint) return {spec, options.out / io::checkpoint_name, options.ranks};
  return earlier.spec ? Ensemble(spec, *earlier.spec, options.ranks) : Ensemble(spec, options.ranks);
}

/// One ensemble on its way through a spec's measurements, with the files that it writes.
class Runner {
 public:
  /// `saved` is the folder's checkpoint, or null to start from the beginning.
  Runner(const Spec& spec, const RunOptions& options, const io::CheckpointFile* saved, const study::EarlierRun& earlier)
      : options_(&options),
        group_(options.ranks),
        checkpoint_path_(options.out / io::checkpoint_name),
        notes_(opening_notes(spec, options, saved)),
        ensemble_(ensemble_for(spec, options, saved != nullptr, earlier)),
        result_{.spec = ensemble_.spec(), .device = ensemble_.device()},
        timer_(options, ensemble_.stepping_bytes()),
        pacer_(
            ensemble_, [this](std::int64_t step) { return goes_on(step); }, group_),
        earlier_seconds_(notes_.seconds_advancing),
        stored_steps_(earlier.measured_steps) {
    const std::int64_t reached = std::max(ensemble_.step(), notes_.measured_through);
    require(spec.steps >= reached, "steps", spec.steps,
            fmt::format("the checkpoint is already at step {}; give at least that", reached));
    if (!options.trajectory.empty()) trajectory_.emplace(ensemble_, options, notes_.trajectory);
    if (saved != nullptr) kept_ = position();
    if (!options.out.empty() && group_.is_first()) files_.emplace(options.out);
    if (files_ && !stored_steps_.empty() && stored_steps_.back() >= ensemble_.step()) {
      stored_ = io::read_measurements(options.out, [](std::string_view /*metric*/) { return true; });
    }
  }

  /// The folder is this run's alone by now.
  void start(const Spec& given, const io::CheckpointFile* saved) {
    if (trajectory_ && files_) {
      io::write_file(options_->out / io::unfinished_name, study::identity_of_run(given, *options_));
      trajectory_->open();
    }
    if (options_->on_start) options_->on_start(ensemble_);
    if (saved == nullptr || !files_) return;
    files_->restore(saved->sections()[io::rows_section], [&](Measurement measurement) {
      measurement.time = model::time_after(result_.spec, measurement.step);
      hand_over(std::move(measurement));
    });
  }

  RunResult finish() {
    for (const std::int64_t step : std::get<std::vector<std::int64_t>>(result_.spec.measure_at)) {
      if (step <= notes_.measured_through || step < ensemble_.step()) continue;
      advance_to(step);
      if (pacer_.was_stopped()) {
        // First, since time may be short, and a resumed run must not have this measurement.
        write_last_checkpoint();
        measure(ensemble_.step());
        break;
      }
      measure(step);
      notes_.measured_through = step;
      if (step < result_.spec.steps && group_.any(timer_.is_due(seconds()))) write_checkpoint();
    }
    if (!pacer_.was_stopped() && group_.any(timer_.is_due_at_end(seconds()))) write_last_checkpoint();
    result_.divergence = pacer_.divergence();
    result_.steps_taken = ensemble_.step();
    result_.interrupted = pacer_.was_stopped();
    result_.seconds_advancing = earlier_seconds_ + pacer_.seconds();
    result_.seconds_measuring = notes_.seconds_measuring;
    if (!options_->out.empty()) write_results();
    return std::move(result_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// The step reached, and the last one measured.
  using Position = std::pair<std::int64_t, std::int64_t>;

  static io::RunNotes opening_notes(const Spec& spec, const RunOptions& options, const io::CheckpointFile* saved) {
    const std::string choice = study::Trajectory::checked_choice(spec, options);
    if (saved == nullptr) return {.trajectory = {choice}};
    io::RunNotes notes = io::read_notes(*saved);
    io::require_unchanged({{"trajectory", choice}}, {{"trajectory", notes.trajectory.choice}});
    return notes;
  }

  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  [[nodiscard]] Position position() const { return {ensemble_.step(), notes_.measured_through}; }

  bool goes_on(std::int64_t step) {
    constexpr double publishing_seconds = 0.1;
    if (trajectory_ && seconds() - published_at_ >= publishing_seconds) {
      trajectory_->publish();
      published_at_ = seconds();
    }
    if (group_.any(timer_.is_due(seconds()))) write_checkpoint();
    return !options_->on_progress || options_->on_progress(step);
  }

  /// The trajectory ends with the last chain, so that its length does not depend on when that was noticed.
  void advance_to(std::int64_t step) {
    while (trajectory_ && trajectory_->next_step() <= step) {
      pacer_.advance_to(trajectory_->next_step());
      if (ensemble_.step() < trajectory_->next_step() || pacer_.all_diverged()) break;
      trajectory_->record();
    }
    pacer_.advance_to(step);
    if (trajectory_) trajectory_->publish();
  }

  void measure(std::int64_t step) {
    Measurement measurement{step, model::time_after(result_.spec, step), pacer_.divergence().count, {}};
    // Rows that the folder has stay as they are, even if an earlier version or another back end made them.
    if (!std::ranges::binary_search(stored_steps_, step)) {
      notes_.seconds_measuring +=
          study::seconds_for([&] { measurement.estimates = ensemble_.measure(result_.spec.metrics); });
    } else if (files_) {
      const auto stored = std::ranges::lower_bound(stored_, step, {}, &Measurement::step);
      measurement.estimates = stored->estimates;
    }
    if (files_) files_->add(measurement);
    hand_over(std::move(measurement));
  }

  void hand_over(Measurement measurement) {
    if (options_->on_measurement) {
      options_->on_measurement(measurement);
    } else {
      result_.measurements.push_back(std::move(measurement));
    }
  }

  void write_checkpoint() {
    if (options_->out.empty() || !options_->checkpoint || kept_ == position()) return;
    const double began = seconds();
    std::optional<io::MappedFile> rows;
    group_.together([&] {
      if (trajectory_) notes_.trajectory = trajectory_->sync();
      if (files_) rows.emplace(files_->rows_so_far());
    });
    notes_.seconds_advancing = earlier_seconds_ + pacer_.seconds();
    const std::string notes = io::text_of(notes_);
    try {
      ensemble_.checkpoint(checkpoint_path_, std::array<std::string_view, 2>{notes, rows ? rows->bytes() : ""});
    } catch (const std::system_error& error) {
      const std::string remedy =
          kept_ ? fmt::format("that of step {} is whole, so make room and pass --resume", kept_->first)
                : "make room, or pass --no-checkpoint";
      throw std::system_error(error.code(), fmt::format("cannot write {} at step {} ({})", checkpoint_path_.string(),
                                                        ensemble_.step(), remedy));
    }
    kept_ = position();
    timer_.note_written(began, seconds());
  }

  /// The other results may fit where a large file does not, so its failure waits for them.
  void write_if_it_fits(const std::function<void()>& write) {
    try {
      write();
    } catch (const std::system_error&) {
      failure_ = std::current_exception();
    }
  }

  void write_last_checkpoint() {
    write_if_it_fits([&] { write_checkpoint(); });
  }

  void write_results() {
    const fs::path& out = options_->out;
    group_.together([&] {
      if (!files_) return;
      // What an earlier run left would pass for this one's.
      if (!kept_) fs::remove(checkpoint_path_);
      if (!trajectory_) fs::remove(out / io::trajectory_name);
      if (trajectory_) trajectory_->finish();
      files_->finish(result_, ensemble_, notes_.trajectory.choice);
      for (const char* name : {io::new_trajectory_name, io::unfinished_name}) fs::remove(out / name);
      study::remove_sweep_tables(out);
    });
    if (result_.spec.save_samples) write_if_it_fits([&] { ensemble_.save(out / io::samples_name); });
    result_.report = illustrate(files_, ensemble_, *options_);
    if (failure_) std::rethrow_exception(failure_);
    if (kept_ == position()) result_.checkpoint = checkpoint_path_;
  }

  const RunOptions* options_;
  ranks::Group group_;
  Clock::time_point start_ = Clock::now();
  fs::path checkpoint_path_;
  io::RunNotes notes_;
  Ensemble ensemble_;
  RunResult result_;
  study::CheckpointTimer timer_;
  study::Pacer pacer_;
  double earlier_seconds_;
  std::vector<std::int64_t> stored_steps_;
  std::vector<Measurement> stored_;  ///< Only on rank 0.
  std::optional<study::Trajectory> trajectory_;
  std::optional<io::ResultFiles> files_;  ///< Only on rank 0.
  std::optional<Position> kept_;          ///< Of the checkpoint in the folder.
  double published_at_ = 0;
  std::exception_ptr failure_;
};

/// Rank 0 alone looks at the folder, and tells the others what to take over from it.
study::EarlierRun earlier_run_in_folder(const ranks::Group& group, const Spec& spec, const RunOptions& options) {
  const study::EarlierRun own = group.is_first() ? study::check_folder_for_run(spec, options) : study::EarlierRun();
  const std::vector<double> steps = group.joined(std::vector<double>(std::from_range, own.measured_steps));
  study::EarlierRun earlier{std::vector<std::int64_t>(std::from_range, steps)};
  if (group.any(own.spec.has_value())) {
    earlier.spec = own.spec ? own.spec : io::read_record(options.out / io::record_name).result.spec;
  }
  return earlier;
}

Spec with_earlier_steps(Spec spec, const study::EarlierRun& earlier) {
  // With its measurements listed, a run of no steps does not pass for one of unknown length.
  if (earlier.measured_steps.empty() && spec.steps != 0) return spec;
  std::vector<std::int64_t> steps = model::measuring_steps(spec);
  steps.append_range(earlier.measured_steps);
  spec.measure_at = std::move(steps);
  return spec;
}

/// 0.1.0 took the usual count of chains from a start file, and not every row. Such a run goes on with them.
Spec with_stored_chains(const ranks::Group& group, const Spec& spec, const RunOptions& options) {
  if (spec.chains != 0 || !options.resume) return spec;
  Spec stored = spec;
  stored.chains = Spec{}.chains;
  return group.any(group.is_first() && study::holds_run_of(stored, options.out)) ? stored : spec;
}

RunResult run_in(const ranks::Group& group, const Spec& asked, const RunOptions& options) {
  check_checkpointing(options);
  std::optional<io::FolderLock> lock;
  if (group.is_first()) study::hold_folder(lock, options.out);
  const Spec given = with_stored_chains(group, asked, options);
  const study::EarlierRun earlier = earlier_run_in_folder(group, given, options);
  Spec spec = with_earlier_steps(given, earlier);
  std::optional<io::CheckpointFile> saved;
  if (const fs::path file = options.out / io::checkpoint_name; options.resume && fs::exists(file)) saved.emplace(file);
  group.require_same("what they see in " + options.out.string(), saved ? "a checkpoint" : "none");

  // A checkpoint of 0.1.0 does not name its back end.
  if (saved && earlier.spec && io::read_header(*saved).chosen.backend == Backend::automatic) {
    spec.backend = study::resumed_backend(spec.backend, earlier.spec->backend);
  }
  // Before this run stages files of its own.
  if (lock) {
    for (const char* below : {"", report::figures_name}) io::remove_stale_files(options.out / below);
  }
  Runner runner(spec, options, saved ? &*saved : nullptr, earlier);
  if (group.is_first()) study::hold_folder(lock, options.out);
  runner.start(spec, saved ? &*saved : nullptr);
  // While it is open, its space on the disk stays taken.
  saved.reset();
  return runner.finish();
}

}  // namespace

RunResult run(const Spec& spec, const RunOptions& options) {
  const ranks::Group group(options.ranks);
  RunResult result;
  group.together([&] { result = run_in(group, spec, options); });
  return result;
}

}  // namespace mixula
