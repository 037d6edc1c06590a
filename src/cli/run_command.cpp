#include <fmt/core.h>

#include <mixula/run.hpp>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"
#include "cli/waiting_notice.hpp"
#include "input/checks.hpp"

namespace mixula::cli {
namespace {

std::string divergence_message(const RunResult& result, bool radius_was_given) {
  const Spec& spec = result.spec;
  const std::int64_t first_step = result.divergence.first_step.value_or(0);
  std::string remedy =
      !spec.scheme.name.starts_with("tamed") ? "lower --step-size, use --scheme tamed" : "lower --step-size";
  if (spec.scheme.parameters.contains("mu")) remedy += ", lower scheme.mu";
  if (radius_was_given) remedy += ", raise --escape-radius";
  return fmt::format(
      "{} of {} chains diverged, the first at step {} (not finite, or beyond |x| = {:.4g}); {} or start "
      "nearer the mode",
      result.divergence.count, spec.chains, first_step, spec.escape_radius.value_or(ChainOptions{}.escape_radius),
      remedy);
}

std::vector<ChainRange> parse_chains(std::string_view list) {
  const auto number = [&](std::string_view digits) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    require(error == std::errc() && end == digits.end(), "trajectory", list,
            "must be numbers of chains and ranges of them, as in 0,5,10-19");
    return value;
  };
  std::vector<ChainRange> ranges;
  for (std::size_t start = 0; start <= list.size();) {
    const std::string_view item = list.substr(start, list.find(',', start) - start);
    const std::size_t dash = item.find('-');
    ranges.push_back(
        {number(item.substr(0, dash)), number(dash == std::string_view::npos ? item : item.substr(dash + 1))});
    start += item.size() + 1;
  }
  return ranges;
}

RunOptions options_from(const RunArguments& arguments, const KeepingArguments& keeping) {
  return {.out = arguments.out,
          .force = arguments.force,
          .report = !arguments.no_report,
          .resume = keeping.resume,
          .checkpoint = !keeping.no_checkpoint,
          .checkpoint_every = keeping.checkpoint_every,
          .trajectory = keeping.trajectory ? parse_chains(*keeping.trajectory) : std::vector<ChainRange>(),
          .trajectory_every = keeping.trajectory_every,
          .ranks = arguments.ranks};
}

ExitStatus work_in_silence(const Spec& spec, RunOptions options) {
  options.on_start = [](const Ensemble&) { listen_for_stop(); };
  options.on_progress = [](std::int64_t) { return !stop_requested(); };
  options.on_measurement = [](const Measurement&) {};
  static_cast<void>(run(spec, options));
  return exit_done;
}

}  // namespace

ExitStatus run_command(const RunArguments& arguments, const KeepingArguments& keeping) {
  const Spec spec = load_spec(arguments.spec, arguments.settings);
  if (arguments.ranks != nullptr) {
    take_share_of_host(*arguments.ranks, spec.backend);
    if (arguments.ranks->rank() > 0) return work_in_silence(spec, options_from(arguments, keeping));
  }
  const bool writes_files = !arguments.out.empty();
  if (writes_files) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  WaitingNotice notice;
  Table table;
  ProgressBar bar;
  double updates_per_step = 0;
  std::int64_t first_step = 0;
  double shown_at = -1;
  Measurement last;
  bool accepts_nothing = false;
  RunOptions options = options_from(arguments, keeping);
  options.on_start = [&](const Ensemble& ensemble) {
    notice.pause();
    for (const std::string& warning : ensemble.warnings()) fmt::print(stderr, "mixula: warning: {}\n", warning);
    for (const std::string& note : ensemble.notes()) fmt::print(stderr, "mixula: note: {}\n", note);
    listen_for_stop();
    show(Table::title(ensemble));
    updates_per_step = double(spec.chains) * double(ensemble.spec().dim);
    first_step = ensemble.step();
    if (first_step > 0) fmt::print(stderr, "resuming from step {}\n", first_step);
    bar.restart();
  };
  options.on_progress = [&](std::int64_t step) {
    // Each frame of a trajectory comes here.
    if (bar.seconds() - shown_at < 0.05) return !stop_requested();
    shown_at = bar.seconds();
    const double rate = updates_per_step * double(step - first_step) / shown_at;
    bar.show(double(step - first_step) / double(spec.steps - first_step),
             fmt::format("{:.3g} G updates/s  step {}/{}", rate / 1e9, step, spec.steps));
    return !stop_requested();
  };
  options.on_measurement = [&](const Measurement& measurement) {
    notice.pause();
    bar.clear();
    show(table.rows(measurement));
    if (table.hides_some()) last = measurement;
    accepts_nothing = std::ranges::any_of(measurement.estimates, [](const Estimate& estimate) {
      return estimate.metric == "acceptance" && estimate.value == 0;
    });
  };

  const RunResult result = run(spec, options);
  notice.pause();
  show(table.rest_of(last));
  show(table.legend());
  if (accepts_nothing) {
    fmt::print(stderr, "mixula: warning: nothing was accepted, so no chain has moved; lower --step-size\n");
  }
  if (result.steps_taken > 0) {
    const double updates = updates_per_step * double(result.steps_taken);
    fmt::print(stderr, "{:.3g} s advancing ({:.3g} G updates/s), {:.3g} s measuring\n", result.seconds_advancing,
               updates / result.seconds_advancing / 1e9, result.seconds_measuring);
  }
  if (writes_files) fmt::print(stderr, "results are in {}\n", arguments.out.string());
  tell_of(result.report, arguments.out);
  const bool diverged = result.divergence.count > 0;
  if (diverged) fmt::print(stderr, "mixula: {}\n", divergence_message(result, spec.escape_radius.has_value()));
  if (result.interrupted) {
    fmt::print(stderr, "mixula: stopped at step {} of {}{}\n", result.steps_taken, spec.steps,
               result.checkpoint.empty() ? "" : "; pass --resume to go on");
    return exit_failed;
  }
  return diverged ? exit_diverged : exit_done;
}

}  // namespace mixula::cli
