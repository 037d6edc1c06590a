#include <mixula/sweep.hpp>

#include <algorithm>

#include "input/checks.hpp"
#include "ranks/group.hpp"
#include "sweep/analysis.hpp"
#include "sweep/backends.hpp"
#include "sweep/folder.hpp"
#include "sweep/journal.hpp"
#include "sweep/notes.hpp"
#include "sweep/record.hpp"
#include "sweep/scheduler.hpp"
#include "sweep/sweep_page.hpp"
#include "sweep/tables.hpp"

namespace mixula::sweeping {
namespace {

SweepResult result_of(const Sweep& grid, Plan plan, bool interrupted) {
  SweepResult result{.keys = plan.keys, .interrupted = interrupted};
  if (grid.convergence) {
    result.metric = grid.convergence->metric;
    result.epsilon = grid.convergence->epsilon;
  }
  for (PlannedCell& planned : plan.cells) result.cells.push_back(std::move(planned.cell));
  return result;
}

std::string summary_of(const Plan& plan, const SweepOptions& options) {
  std::string cells;
  for (const PlannedCell& planned : plan.cells) {
    cells += fmt::format("{} {} {},", planned.cell.id, planned.replicates, planned.spec.steps);
  }
  const auto [index, count] = options.shard.value_or(Shard{});
  return fmt::format("shard {}/{} of {} cells with the digest {:x}", index, count, plan.cells.size(),
                     std::hash<std::string>()(cells));
}

/// The last shard to end finds the sweep whole, and says so in the record.
void record_if_whole(const Sweep& grid, const SweepOptions& options, Plan plan) {
  adopt_stored(options, plan);
  const auto is_whole = [](const PlannedCell& planned) {
    return std::ssize(planned.cell.replicates) == planned.replicates;
  };
  if (std::ranges::all_of(plan.cells, is_whole))
    write_record(options.out, grid, result_of(grid, std::move(plan), false));
}

void write_results(const Sweep& grid, const SweepOptions& options, SweepResult& result) {
  write_tables(options.out, result);
  write_record(options.out, grid, result);
  // The results are on disk by now, and nothing that fails here may pass for their loss.
  try {
    report::remove_page(options.out);
    if (options.report) result.report = report::write_page(options.out, sweep_page(result, settings_in(options.out)));
  } catch (const std::exception& error) {
    result.report.problem = error.what();
  }
}

/// 0.1.0 took the usual count of chains from a start file, and not every row. Such a sweep goes on with them.
Sweep with_stored_chains(const ranks::Group& group, Sweep grid, const SweepOptions& options) {
  if (grid.base.chains != 0 || options.out.empty() || options.force) return grid;
  const Stored stored = group.is_first() ? read_journal(options.out) : Stored();
  const auto has_usual_count = [](const auto& entry) { return entry.second.spec.chains == Spec{}.chains; };
  if (!group.any(!stored.empty() && std::ranges::all_of(stored, has_usual_count))) return grid;
  Sweep older = grid;
  older.base.chains = Spec{}.chains;
  const auto is_stored = [&](const PlannedCell& planned) { return stored.contains({planned.cell.id, 0}); };
  return group.any(std::ranges::any_of(make_plan(older).cells, is_stored)) ? older : grid;
}

SweepResult sweep_in(const ranks::Group& group, const Sweep& grid, const SweepOptions& options) {
  Plan plan = make_plan(grid);
  const bool saves_samples =
      std::ranges::any_of(plan.cells, [](const PlannedCell& cell) { return cell.spec.save_samples; });
  require(!options.out.empty() || !saves_samples, "save_samples", "true", "needs a folder to write to; give --out");
  require(!options.out.empty() || !options.shard, "out", "", "shards need a folder to meet in; give --out");
  const Selection wanted = replicates_of(plan, options.shard);
  group.require_same("their sweeps", summary_of(plan, options));

  std::optional<Folder> folder;
  if (group.is_first() && !options.out.empty()) {
    const SweepResult outline = result_of(grid, plan, true);
    folder.emplace(options, plan);
    // So that what finishes can be reported on, whatever becomes of this process.
    write_record(options.out, grid, outline);
  }
  const std::optional<std::string> fallback = settle_backends(plan, group);
  if (fallback && group.is_first() && options.on_note) options.on_note(*fallback);
  if (group.is_first()) announce(plan, wanted, options);
  const bool is_done =
      run_missing(plan, wanted, options, [&](const Cell& cell, std::int64_t number, const Replicate& replicate) {
        if (folder) folder->keep(cell, number, replicate);
      });
  if (folder && options.shard) record_if_whole(grid, options, plan);
  SweepResult result = result_of(grid, std::move(plan), !is_done);
  if (!group.is_first() || options.shard) return result;
  analyse(result);
  if (folder) write_results(grid, options, result);
  return result;
}

}  // namespace
}  // namespace mixula::sweeping

namespace mixula {

SweepResult sweep(const Sweep& grid, const SweepOptions& options) {
  const ranks::Group group(options.ranks);
  SweepResult result;
  group.together(
      [&] { result = sweeping::sweep_in(group, sweeping::with_stored_chains(group, grid, options), options); });
  return result;
}

}  // namespace mixula
