#include <mixula/sweep.hpp>

#include <algorithm>

#include "input/checks.hpp"
#include "sweep/analysis.hpp"
#include "sweep/folder.hpp"
#include "sweep/record.hpp"
#include "sweep/scheduler.hpp"
#include "sweep/sweep_page.hpp"
#include "sweep/tables.hpp"

namespace mixula {

SweepResult sweep(const Sweep& grid, const SweepOptions& options) {
  using namespace sweeping;
  Plan plan = make_plan(grid);
  const bool saves_samples =
      std::ranges::any_of(plan.cells, [](const PlannedCell& cell) { return cell.spec.save_samples; });
  require(!options.out.empty() || !saves_samples, "save_samples", "true", "needs a folder to write to; give --out");

  SweepResult result{.keys = plan.keys, .interrupted = true};
  if (grid.convergence) {
    result.metric = grid.convergence->metric;
    result.epsilon = grid.convergence->epsilon;
  }
  for (const PlannedCell& planned : plan.cells) result.cells.push_back(planned.cell);
  std::optional<Folder> folder;
  if (!options.out.empty()) {
    folder.emplace(options, plan);
    // So that what finishes can be reported on, whatever becomes of this process.
    write_record(options.out, grid, result);
  }

  result.interrupted =
      !run_missing(plan, options, [&](const Cell& cell, std::int64_t number, const Replicate& replicate) {
        if (folder) folder->keep(cell, number, replicate);
      });
  for (std::size_t i = 0; i < plan.cells.size(); ++i) result.cells[i] = std::move(plan.cells[i].cell);
  analyse(result);
  if (!folder) return result;
  write_tables(options.out, result);
  write_record(options.out, grid, result);
  // The results are on disk by now, and nothing that fails here may pass for their loss.
  try {
    report::remove_page(options.out);
    if (options.report) result.report = report::write_page(options.out, sweep_page(result, settings_in(options.out)));
  } catch (const std::exception& error) {
    result.report.problem = error.what();
  }
  return result;
}

}  // namespace mixula
