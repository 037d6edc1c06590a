#include "study/result_folder.hpp"

#include <fmt/format.h>

#include <array>
#include <system_error>

#include "input/checks.hpp"
#include "io/bench_file.hpp"
#include "io/checkpoint_header.hpp"
#include "io/file_list.hpp"
#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "report/page.hpp"
#include "study/trajectory.hpp"

namespace mixula::study {
namespace {

namespace fs = std::filesystem;

/// The record is last, so that a crash while they are removed leaves the rest marked as a run's.
constexpr std::array files_of_a_run{io::metrics_name,    io::samples_name,        io::marginals_name,
                                    io::trajectory_name, io::new_trajectory_name, io::unfinished_name,
                                    io::checkpoint_name, io::record_name};

bool holds(const fs::path& out, const char* name) {
  std::error_code ignored;
  return fs::exists(out / name, ignored);
}

/// The record of the folder's results, if they are a run of this spec.
std::optional<io::RunRecord> record_of_same(const Spec& spec, const fs::path& out) {
  try {
    io::RunRecord record = io::read_record(out / io::record_name);
    if (record.fingerprint == io::fingerprint_of(io::fixed_settings(spec))) return record;
  } catch (const InputError&) {
    // There are none, or they are not a run's.
  }
  return std::nullopt;
}

/// A short run keeps no checkpoint, so resuming repeats it, and that must give all of its files again.
void require_repeated(const io::RunRecord& record, const Spec& spec, const RunOptions& options) {
  const std::string remedy = "or choose another folder, or pass --force to replace them";
  require(spec.save_samples || !holds(options.out, io::samples_name), "out", options.out.string(),
          "already holds results with samples; pass --save-samples again, " + remedy);
  require(record.trajectory == Trajectory::checked_choice(spec, options) || !holds(options.out, io::trajectory_name),
          "out", options.out.string(),
          fmt::format("already holds results with the trajectory {}; ask for the same, {}", record.trajectory, remedy));
}

std::vector<std::int64_t> steps_to_keep(const io::RunRecord& record, const Spec& spec, const fs::path& out) {
  if (!holds(out, io::metrics_name)) return {};
  std::vector<std::int64_t> steps = io::read_measured_steps(out);
  // A signal's measurement is in no schedule. Once every chain has diverged, rows go beyond the steps taken.
  if (record.result.interrupted && !steps.empty()) steps.pop_back();
  std::erase_if(steps, [&](std::int64_t step) { return step > spec.steps; });
  return steps;
}

}  // namespace

void hold_folder(std::optional<io::FolderLock>& lock, const fs::path& out, std::int64_t part) {
  std::error_code ignored;
  if (lock || !fs::is_directory(out, ignored)) return;
  require(!lock.emplace(out, part, io::FolderLock::IfHeld::give_up).is_held_by_another(), "out", out.string(),
          part == io::FolderLock::whole ? "another run or sweep is working in it"
                                        : "another run or sweep is working in it, or the same shard is running in it");
}

void require_unused(const fs::path& out, std::initializer_list<const char*> names, bool force) {
  for (const char* name : names) {
    require(force || !holds(out, name), "out", out.string(),
            fmt::format("already holds results ({}); choose another folder, or pass --force to replace them", name));
  }
}

void require_inputs_elsewhere(const Spec& spec, const fs::path& out) {
  std::vector<fs::path> inputs = io::files_named(spec.reference);
  for (const Component* component : {&spec.potential, &spec.init}) {
    for (const auto& [key, parameter] : component->parameters) {
      if ((key == "data" || key == "path") && !parameter.texts.empty())
        inputs.append_range(io::files_named(parameter.texts[0]));
    }
  }
  std::erase(inputs, fs::path());
  std::error_code ignored;
  for (const fs::path& input : inputs) {
    for (const char* name : files_of_a_run) {
      require(!fs::equivalent(out / name, input, ignored), "out", out.string(),
              fmt::format("its {} is this run's {}, and would be lost; choose another folder", name,
                          input == spec.reference ? "reference" : "input"));
    }
  }
}

void check_folder_for_bench(const fs::path& out, bool force) {
  require(!holds(out, io::record_name), "out", out.string(),
          "holds a run, and a folder has one report; choose another");
  require_unused(out, {io::bench_name, report::page_name}, force);
}

std::string identity_of_run(const Spec& spec, const RunOptions& options) {
  return fmt::format("{} {}\n", io::fingerprint_of(io::fixed_settings(spec)),
                     Trajectory::checked_choice(spec, options));
}

bool holds_run_of(const Spec& spec, const fs::path& out) {
  if (!holds(out, io::checkpoint_name)) return record_of_same(spec, out).has_value();
  return io::read_header(io::CheckpointFile(out / io::checkpoint_name)).settings == io::fixed_settings(spec);
}

EarlierRun check_folder_for_run(const Spec& spec, const RunOptions& options) {
  const fs::path& out = options.out;
  require(!out.empty() || !spec.save_samples, "save_samples", "true", "needs a folder to write to; give --out");
  if (out.empty()) return {};
  require_inputs_elsewhere(spec, out);
  if (options.force) return {};
  const bool has_checkpoint = holds(out, io::checkpoint_name);
  if (const auto record = options.resume ? record_of_same(spec, out) : std::nullopt) {
    require(
        record->result.steps_taken <= spec.steps, "out", out.string(),
        fmt::format("its results are already at step {}; ask for at least as many steps", record->result.steps_taken));
    if (!has_checkpoint) require_repeated(*record, spec, options);
    return {steps_to_keep(*record, spec, out), record->result.spec};
  }
  if (has_checkpoint) {
    require(options.resume, "out", out.string(),
            "holds a checkpoint; pass --resume to go on from it, or --force to start over");
    return {};
  }
  require_unused(out, {io::metrics_name, io::record_name, io::samples_name, io::marginals_name, report::page_name},
                 false);
  // A run that was killed before its first checkpoint leaves just this.
  const bool is_same_run = options.resume && holds(out, io::unfinished_name) &&
                           io::MappedFile(out / io::unfinished_name).bytes() == identity_of_run(spec, options);
  require_unused(out, {io::trajectory_name}, is_same_run);
  return {};
}

void remove_run(const fs::path& out) {
  report::remove_page(out);
  for (const char* name : files_of_a_run) fs::remove(out / name);
}

void remove_sweep_tables(const fs::path& out) {
  if (!holds(out, io::journal_name)) return;
  for (const char* name : {io::cells_name, io::steps_name, io::fits_name, io::slopes_name}) fs::remove(out / name);
}

}  // namespace mixula::study
