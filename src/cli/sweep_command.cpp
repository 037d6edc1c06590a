#include <fmt/format.h>

#include <mixula/sweep.hpp>

#include <algorithm>
#include <csignal>

#include "cli/columns.hpp"
#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/terminal.hpp"
#include "cli/waiting_notice.hpp"
#include "report/wording.hpp"
#include "sweep/summary.hpp"

namespace mixula::cli {
namespace {

std::string time_text(double seconds) {
  if (seconds < 120) return fmt::format("{:.3g} s", seconds);
  return seconds < 7200 ? fmt::format("{:.3g} min", seconds / 60) : fmt::format("{:.3g} h", seconds / 3600);
}

void show_forecast(const Forecast& forecast) {
  report::Table table{"Cells", forecast.keys};
  table.header.insert(table.header.end(),
                      {"replicates left", "steps", "memory", "time", "noise floors of one replicate"});
  double seconds = 0;
  double bytes = 0;
  for (const CellForecast& cell : forecast.cells) {
    std::vector<std::string> floors;
    floors.reserve(cell.floors.size());
    for (const Estimate& each : cell.floors) floors.push_back(each.metric + " " + report::rounded(each.floor, 2));
    std::vector<std::string>& row = table.rows.emplace_back(cell.labels);
    row.insert(row.end(),
               {std::to_string(cell.replicates_left), std::to_string(cell.steps), report::bytes_text(cell.bytes),
                time_text(cell.seconds), fmt::format("{}", fmt::join(floors, ", "))});
    seconds += cell.seconds;
    bytes = std::max(bytes, cell.bytes);
  }
  show_table(std::move(table));
  const auto left =
      std::ranges::count_if(forecast.cells, [](const CellForecast& cell) { return cell.replicates_left > 0; });
  show(fmt::format("{} cells, {} to run: about {} on {}, and at most {} for a cell\n", forecast.cells.size(), left,
                   time_text(seconds), forecast.device, report::bytes_text(bytes)));
}

ExitStatus work_in_silence(const Sweep& grid, SweepOptions options) {
  listen_for_stop();
  options.on_progress = [](const SweepProgress&) { return !stop_requested(); };
  static_cast<void>(sweep(grid, options));
  return exit_done;
}

}  // namespace

ExitStatus sweep_command(const RunArguments& arguments, const std::optional<Shard>& shard, bool is_dry_run) {
  const Sweep grid = load_sweep(arguments.spec, arguments.settings);
  SweepOptions options{.out = arguments.out,
                       .force = arguments.force,
                       .report = !arguments.no_report,
                       .shard = shard,
                       .ranks = arguments.ranks,
                       .on_note = [](const std::string& note) { fmt::print(stderr, "mixula: note: {}\n", note); }};
  if (is_dry_run) {
    show_forecast(forecast(grid, options));
    return exit_done;
  }
  if (arguments.ranks != nullptr) {
    const bool backend_is_swept = std::ranges::contains(grid.axes, "backend", &Axis::key);
    take_share_of_host(*arguments.ranks, backend_is_swept ? Backend::automatic : grid.base.backend);
    if (arguments.ranks->rank() > 0) return work_in_silence(grid, options);
  }
  const bool writes_files = !arguments.out.empty();
  if (writes_files) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  ProgressBar bar;
  std::optional<WaitingNotice> notice(std::in_place);
  bool has_begun = false;
  options.on_progress = [&](const SweepProgress& progress) {
    if (!std::exchange(has_begun, true)) {
      notice.reset();
      fmt::print(stderr, "{} ensembles to run, and {} kept from before\n", progress.total - progress.kept,
                 progress.kept);
      listen_for_stop();
    }
    if (progress.share == 0) bar.restart();
    bar.show(progress.share, fmt::format("{}/{} ensembles", progress.finished, progress.total));
    return !stop_requested();
  };
  const SweepResult result = sweep(grid, options);
  bar.clear();
  if (shard) {
    fmt::print(stderr, "shard {}/{} {}; when all have ended, mixula report merges them in {}\n", shard->index,
               shard->count, result.interrupted ? "was stopped" : "is done", arguments.out.string());
    return result.interrupted ? exit_failed : exit_done;
  }

  const std::size_t most_rows = writes_files ? 100 : SIZE_MAX;
  show_table(result.steps.empty() ? sweeping::cells_table(result) : sweeping::steps_table(result), most_rows);
  for (report::Table& table : sweeping::fits_tables(result)) show_table(std::move(table), most_rows);
  report::Table left_out{"Left out of the fits"};
  for (const std::string& line : sweeping::omissions(result)) left_out.rows.push_back({line});
  show_table(std::move(left_out), most_rows / 5);
  for (const std::string& warning : sweeping::warnings_of(result)) fmt::print(stderr, "mixula: warning: {}\n", warning);
  if (writes_files) fmt::print(stderr, "results are in {}\n", arguments.out.string());
  tell_of(result.report, arguments.out);
  return result.interrupted ? exit_failed : exit_done;
}

}  // namespace mixula::cli
