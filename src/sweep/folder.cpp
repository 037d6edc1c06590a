#include "sweep/folder.hpp"

#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "input/checks.hpp"
#include "io/mapped_file.hpp"
#include "io/staged_file.hpp"
#include "report/figure_files.hpp"
#include "sweep/journal.hpp"
#include "sweep/record.hpp"

namespace mixula::sweeping {
namespace {

namespace fs = std::filesystem;

/// The first file that a sweep would write over and did not write.
const char* foreign_file(const fs::path& out) {
  if (fs::exists(out / "run.json")) return holds_sweep(out) ? nullptr : "run.json";
  if (fs::exists(out / journal_name)) return nullptr;
  for (const char* name : {"metrics.csv", "cells.csv", "steps.csv", "fits.csv", "slopes.csv", "report.html"}) {
    if (fs::exists(out / name)) return name;
  }
  return nullptr;
}

void rewrite_journal(const fs::path& out, const Plan& plan) {
  io::StagedFile journal(out / journal_name);
  for (const PlannedCell& planned : plan.cells) {
    for (const auto& [number, replicate] : planned.cell.replicates) {
      journal.write(journal_line(planned.cell.id, number, replicate));
    }
  }
  journal.commit();
}

}  // namespace

bool adopt_stored(const SweepOptions& options, Plan& plan) {
  const fs::path& out = options.out;
  if (const char* name = options.force ? nullptr : foreign_file(out)) {
    require(
        false, "out", out.string(),
        fmt::format("already holds other results ({}); choose another folder, or pass --force to replace them", name));
  }
  Stored stored = read_journal(out);
  for (PlannedCell& planned : plan.cells) {
    for (std::int64_t number = 0; number < planned.replicates; ++number) {
      const auto found = stored.find({planned.cell.id, number});
      if (found == stored.end() || found->second.spec.steps > planned.spec.steps) continue;
      Replicate& replicate = found->second;
      const bool has_ended = replicate.stopped_on_settling || replicate.divergence.count > 0;
      // One that ran out of a smaller budget is run again.
      if (has_ended || replicate.spec.steps == planned.spec.steps)
        planned.cell.replicates[number] = std::move(replicate);
      stored.erase(found);
    }
  }
  require(options.force || stored.empty(), "out", out.string(),
          fmt::format("holds {} finished ensembles that this sweep does not have; choose another folder, or pass "
                      "--force to discard them",
                      stored.size()));
  return !stored.empty();
}

Folder::Folder(const SweepOptions& options, Plan& plan) : path_(options.out / journal_name) {
  const fs::path& out = options.out;
  const auto require_writable = [&](bool holds, std::error_code cause) {
    require(holds, "out", out.string(), "cannot be written to: " + cause.message());
  };
  std::error_code error;
  fs::create_directories(out, error);
  require_writable(!error, error);
  lock_.reset(std::fopen(out.c_str(), "re"));
  // A file system without locks still serves one process.
  const bool is_taken = lock_ && flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  require(!is_taken, "out", out.string(), "another sweep is running in it");
  for (const char* below : {"", report::figures_name, "samples"}) io::remove_stale_files(out / below);

  if (adopt_stored(options, plan)) rewrite_journal(out, plan);
  journal_.reset(std::fopen(path_.c_str(), "ae"));
  require_writable(journal_ != nullptr, {errno, std::generic_category()});
  if (const io::MappedFile file(path_); !file.bytes().empty() && !file.bytes().ends_with('\n')) {
    fs::resize_file(path_, file.bytes().rfind('\n') + 1);
  }
  if (std::ranges::any_of(plan.cells, [](const PlannedCell& planned) { return planned.spec.save_samples; })) {
    fs::create_directories(out / "samples");
  }
}

void Folder::keep(const Cell& cell, std::int64_t number, const Replicate& replicate) {
  if (std::fputs(journal_line(cell.id, number, replicate).c_str(), journal_.get()) < 0 ||
      std::fflush(journal_.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

}  // namespace mixula::sweeping
