#include "sweep/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>
#include <span>
#include <system_error>

#include "input/checks.hpp"
#include "io/mapped_file.hpp"
#include "io/spec_json.hpp"
#include "io/staged_file.hpp"
#include "report/figure_files.hpp"
#include "study/result_folder.hpp"
#include "sweep/journal.hpp"
#include "sweep/record.hpp"

namespace mixula::sweeping {
namespace {

namespace fs = std::filesystem;

constexpr const char* samples_folder = "samples";

/// A run that was killed leaves a checkpoint, and no record.
bool holds_run(const fs::path& out) {
  return fs::exists(out / io::checkpoint_name) || (fs::exists(out / io::record_name) && !holds_sweep(out));
}

void require_no_other_results(const SweepOptions& options, const Plan& plan) {
  const fs::path& out = options.out;
  if (holds_run(out)) {
    study::require_unused(out, {io::checkpoint_name, io::record_name}, options.force);
    for (const PlannedCell& planned : plan.cells) study::require_inputs_elsewhere(planned.spec, out);
  } else if (!holds_sweep(out) && journals_in(out).empty()) {
    study::require_unused(
        out, {io::metrics_name, io::cells_name, io::steps_name, io::fits_name, io::slopes_name, report::page_name},
        options.force);
  }
}

void remove_other_samples(const fs::path& out, const Plan& plan) {
  Stored stored = read_journal(out);
  for (const PlannedCell& planned : plan.cells) {
    for (const auto& [number, replicate] : planned.cell.replicates) stored.erase({planned.cell.id, number});
  }
  for (const auto& [key, replicate] : stored) fs::remove(samples_file(out, key.first, key.second));
}

/// The keys in which a stored replicate differs from the cell that is most like it.
std::string differences_of(const Replicate& replicate, const Plan& plan) {
  const io::Json stored = io::spec_to_json(replicate.spec);
  std::vector<std::string> fewest;
  for (const PlannedCell& planned : std::span(plan.cells).first(std::min<std::size_t>(plan.cells.size(), 1000))) {
    const io::Json given = io::spec_to_json(planned.spec);
    // What a run fills in for itself is no difference.
    io::Json filled = stored;
    filled.merge_patch(given);
    std::vector<std::string> keys;
    for (const char* key :
         {"potential", "scheme", "init", "preconditioner", "dim", "chains", "steps", "step_size", "metrics"}) {
      const bool is_chosen = key == std::string_view("steps")
                                 ? planned.settles_after.has_value()
                                 : key == std::string_view("step_size") && planned.spec.step_size == 0;
      if (!is_chosen && filled[key] != stored[key]) keys.emplace_back(key);
    }
    if (keys.empty()) return "";
    if (fewest.empty() || keys.size() < fewest.size()) fewest = keys;
  }
  return fmt::format(" (one has another {})", fmt::join(fewest, " and "));
}

void rewrite_journal(const fs::path& out, const Plan& plan) {
  io::StagedFile journal(out / journal_name);
  for (const PlannedCell& planned : plan.cells) {
    for (const auto& [number, replicate] : planned.cell.replicates) {
      journal.write(journal_line(planned.cell.id, number, replicate));
    }
  }
  journal.commit();
  for (const fs::path& other : journals_in(out)) {
    if (other.filename() != journal_name) fs::remove(other);
  }
}

}  // namespace

fs::path samples_file(const fs::path& out, const std::string& cell_id, std::int64_t number) {
  // A damaged id must not name a file elsewhere.
  return out / samples_folder / fs::path(fmt::format("{}-{}.npy", cell_id, number)).filename();
}

bool adopt_stored(const SweepOptions& options, Plan& plan) {
  const fs::path& out = options.out;
  require(!options.force || !options.shard, "force", "true",
          "a shard cannot discard results while others may be running; choose another folder");
  require_no_other_results(options, plan);
  Stored stored = read_journal(out);
  for (PlannedCell& planned : plan.cells) {
    for (std::int64_t number = 0; number < planned.replicates; ++number) {
      const auto found = stored.find({planned.cell.id, number});
      if (found == stored.end() || found->second.spec.steps > planned.spec.steps) continue;
      Replicate& replicate = found->second;
      if ((replicate.spec.init.name == "warm") != planned.starts_warm) continue;
      const bool has_ended = replicate.stopped_on_settling || replicate.divergence.count > 0;
      // One that ran out of a smaller budget is run again.
      if (has_ended || replicate.spec.steps == planned.spec.steps)
        planned.cell.replicates[number] = std::move(replicate);
      stored.erase(found);
    }
  }
  if (!options.force && !stored.empty()) {
    require(false, "out", out.string(),
            fmt::format("holds {} finished ensembles that this sweep does not have{}; choose another folder, or pass "
                        "--force to discard them",
                        stored.size(), differences_of(stored.begin()->second, plan)));
  }
  return !stored.empty();
}

Folder::Folder(const SweepOptions& options, Plan& plan)
    : path_(options.out /
            (options.shard ? journal_name_of(options.shard->index, options.shard->count) : journal_name)) {
  const fs::path& out = options.out;
  // Each shard of each count has a number of its own.
  const auto part_of = [](const Shard& shard) {
    return std::int64_t{shard.count} * (shard.count - 1) / 2 + shard.index;
  };
  io::start_in(
      out, [&] { study::hold_folder(lock_, out, options.shard.transform(part_of).value_or(io::FolderLock::whole)); });
  // Other shards may be writing.
  if (!options.shard) {
    for (const char* below : {"", report::figures_name, samples_folder}) io::remove_stale_files(out / below);
  }

  if (adopt_stored(options, plan)) {
    remove_other_samples(out, plan);
    rewrite_journal(out, plan);
  }
  io::start_in(out, [&] {
    journal_.reset(std::fopen(path_.c_str(), "ae"));
    if (journal_ == nullptr) throw std::system_error(errno, std::generic_category());
  });
  if (holds_run(out)) study::remove_run(out);
  // A line that a crash cut short is ended and not removed, since another shard may be reading the file.
  if (const io::MappedFile file(path_); !file.bytes().empty() && !file.bytes().ends_with('\n')) append("\n");
}

void Folder::keep(const Cell& cell, std::int64_t number, const Replicate& replicate) {
  append(journal_line(cell.id, number, replicate));
}

void Folder::append(const std::string& text) {
  if (std::fputs(text.c_str(), journal_.get()) < 0 || std::fflush(journal_.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

}  // namespace mixula::sweeping
