#include <fmt/core.h>

#include <mixula/mixula.hpp>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <exception>
#include <map>
#include <new>
#include <set>

#include "cli/commands.hpp"
#include "cli/compare_command.hpp"
#include "cli/launcher.hpp"
#include "cli/terminal.hpp"
#include "input/checks.hpp"
#include "ranks/group.hpp"

namespace mixula::cli {
namespace {

std::string flag_of(std::string_view key) {
  std::string flag = "--" + std::string(key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

Setting parse_assignment(const std::string& text, std::string_view flag = "--set") {
  const std::size_t equals = text.find('=');
  require(equals != std::string::npos, flag, text, "must be KEY=VALUE");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Shard parse_shard(const std::string& text) {
  const auto read = [](std::string_view digits, int& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size();
  };
  const std::size_t slash = text.find('/');
  Shard shard;
  require(slash != std::string::npos && read(text.substr(0, slash), shard.index) &&
              read(text.substr(slash + 1), shard.count),
          "shard", text, "must be I/N, with I from 0 to N - 1");
  return shard;
}

void add_run_options(CLI::App& command, RunArguments& arguments, std::vector<std::string>& assignments) {
  command.add_option("SPEC", arguments.spec, "a TOML file; flags override it")->type_name("");
  command.add_option("--out", arguments.out, "the folder for the results and their report")->type_name("DIR");
  command.add_flag("--force", arguments.force, "replace results that the folder holds");
  command.add_flag("--no-report", arguments.no_report, "leave report.html and figures/ to mixula report");
  command.add_option("--set", assignments, "set any key, as in potential.exponents=[2.5,3]")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  for (const CatalogEntry& key : catalog().keys) {
    const auto record = [&arguments, name = std::string(key.name)](const std::string& value) {
      // --save-samples needs no value, so a word after it may be the spec.
      const bool is_bare = name == "save_samples" && value != "true" && value != "false";
      if (is_bare && !value.empty()) {
        require(arguments.spec.empty(), name, value, "must be true or false");
        arguments.spec = value;
      }
      arguments.settings.push_back({name, is_bare ? "true" : value});
    };
    CLI::Option* option =
        command.add_option_function<std::string>(flag_of(key.name), record, std::string(key.summary))->type_name("");
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    if (key.name == "save_samples") option->expected(0, 1);
  }
}

void add_keeping_options(CLI::App& command, KeepingArguments& keeping) {
  command.add_flag("--resume", keeping.resume, "go on from the folder's checkpoint, or start if it has none");
  command.add_option("--checkpoint-every", keeping.checkpoint_every, "time between checkpoints (60, or more if large)")
      ->type_name("SECONDS");
  command.add_flag("--no-checkpoint", keeping.no_checkpoint, "write none");
  CLI::Option* chains =
      command.add_option("--trajectory", keeping.trajectory, "chains to follow in trajectory.npy, as in 0,5,10-19");
  command.add_option("--trajectory-every", keeping.trajectory_every, "steps between its frames (1)")
      ->type_name("STEPS")
      ->needs(chains->type_name("CHAINS"));
}

void add_sweep_options(CLI::App& command, RunArguments& arguments, std::vector<std::string>& assignments) {
  add_run_options(command, arguments, assignments);
  for (const CatalogEntry& key : catalog().sweep_keys) {
    const auto record = [&arguments, name = std::string(key.name)](const std::string& value) {
      arguments.settings.push_back({name, value});
    };
    command.add_option_function<std::string>(flag_of(key.name), record, std::string(key.summary))
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }
}

void add_bench_options(CLI::App& command, RunArguments& arguments, std::vector<std::string>& assignments) {
  add_run_options(command, arguments, assignments);
  const std::map<std::string, std::string> own_help{
      {"--potential", "the target's energy U (power-mix)"},
      {"--dim", "the dim of the table against chains (100)"},
      {"--chains", "the chains of the table against dim (fitted to each)"},
      {"--step-size", "eta, small enough for every dim (0.0001)"}};
  const std::set<std::string> as_in_run{"--help", "--out",     "--force",     "--set",     "--scheme",
                                        "--init", "--backend", "--precision", "--threads", "--preconditioner"};
  for (CLI::Option* option : command.get_options()) {
    if (own_help.contains(option->get_name())) {
      option->description(own_help.at(option->get_name()));
    } else if (!as_in_run.contains(option->get_name())) {
      command.remove_option(option);
    }
  }
}

/// CLI11 would only say that an argument was not expected.
void refuse_extras(const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) return;
  const std::string word = extras.front().substr(0, extras.front().find('='));
  if (!word.starts_with('-')) {
    throw InputError(fmt::format("unexpected argument '{}'; write a list with commas and no spaces", word));
  }
  if (word == "--epsilon") throw InputError("unknown flag '--epsilon'; did you mean --set convergence.epsilon=VALUE?");
  const Catalog all = catalog();
  for (const auto& [owner, entries] :
       {std::pair{"potential", &all.potentials}, std::pair{"scheme", &all.schemes}, std::pair{"init", &all.starts},
        std::pair{"preconditioner", &all.preconditioners}}) {
    for (const CatalogEntry& entry : *entries) {
      const auto parameter = std::ranges::find(entry.parameters, word, flag_of);
      if (parameter == entry.parameters.end()) continue;
      throw InputError(fmt::format("unknown flag '{}'; did you mean --set {}.{}=VALUE?", word, owner, *parameter));
    }
  }
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) flags.push_back(option->get_name());
  }
  refuse_unknown("flag", word, {flags.begin(), flags.end()});
}

int dispatch(int argc, char** argv, Ranks* ranks) {
  const bool is_first = ranks::Group(ranks).is_first();
  CLI::App app("Langevin chains in lockstep, and how far their law is from the target.", "mixula");
  app.set_version_flag("--version", "mixula " + std::string(version()));
  app.require_subcommand(0, 1);

  RunArguments arguments;
  arguments.ranks = ranks;
  std::vector<std::string> assignments;
  CLI::App* run = app.add_subcommand("run", "Advance one ensemble and measure it")->allow_extras();
  add_run_options(*run, arguments, assignments);
  KeepingArguments keeping;
  add_keeping_options(*run, keeping);
  CLI::App* grid = app.add_subcommand("sweep", "Run a grid of ensembles, and fit how they converge")->allow_extras();
  add_sweep_options(*grid, arguments, assignments);
  bool is_dry_run = false;
  grid->add_flag("--dry-run", is_dry_run, "show the cells, their memory, time and noise floors");
  std::optional<Shard> shard;
  grid->add_option_function<std::string>(
          "--shard", [&](const std::string& text) { shard = parse_shard(text); },
          "run part I of N, from 0 on; mixula report merges the parts")
      ->type_name("I/N")
      ->excludes("--dry-run");
  CLI::App* redraw = app.add_subcommand("report", "Draw a folder's report.html and figures anew");
  redraw->add_option("DIR", arguments.out, "the folder that was given as --out")->required()->type_name("");
  CLI::App* bench = app.add_subcommand("bench", "Time this machine's stepping against dim and chains")->allow_extras();
  add_bench_options(*bench, arguments, assignments);
  double seconds = BenchOptions{}.seconds;
  bench->add_option("--seconds", seconds, fmt::format("how long each row is timed for ({})", seconds))->type_name("");
  CLI::App* theory = app.add_subcommand("theory", "Show a potential's constants, and what the theorems say of it");
  add_run_options(*theory->allow_extras(), arguments, assignments);
  for (const char* flag : {"--out", "--force", "--no-report"}) theory->remove_option(theory->get_option(flag));
  std::vector<Setting> constants;
  theory->add_option("--assume", "claim a constant, as in alpha_G=1/2; see docs/theory.md")
      ->type_name("NAME=VALUE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&](const std::string& text) { constants.push_back(parse_assignment(text, "--assume")); });
  bool json = false;
  theory->add_flag("--json", json, "print JSON");
  CompareArguments comparison;
  const CLI::App* compare = comparison.add_to(app);
  const CLI::App* list = app.add_subcommand("list", "Show the potentials, schemes, starts, metrics and keys");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return is_first ? app.exit(request) : exit_done;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see mixula --help)", error.what()));
  }
  // Only runs and sweeps are shared.
  if (!is_first && !run->parsed() && (!grid->parsed() || is_dry_run)) return exit_done;
  if (compare->parsed()) return compare_command(comparison);
  if (list->parsed()) return list_command();
  if (redraw->parsed()) return report_command(arguments.out);
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return exit_bad_input;
  }
  refuse_extras(*app.get_subcommands().front());
  for (const std::string& assignment : assignments) arguments.settings.push_back(parse_assignment(assignment));
  if (grid->parsed()) return sweep_command(arguments, shard, is_dry_run);
  if (bench->parsed()) return bench_command(arguments, seconds);
  if (theory->parsed()) return theory_command(arguments, constants, json);
  return run_command(arguments, keeping);
}

}  // namespace
}  // namespace mixula::cli

int main(int argc, char** argv) {
  using namespace mixula::cli;
  occupy_standard_streams();
  // A limit on the size of files then gives an error, as a full disk does.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  std::unique_ptr<mixula::Ranks> ranks;
  // Rank 0 speaks for all. A launcher would end it early if another rank left with an error.
  const auto report = [&](const char* message, ExitStatus status) {
    if (ranks && ranks->rank() > 0) return exit_done;
    static_cast<void>(std::fprintf(stderr, "mixula: %s\n", message));
    return status;
  };
  try {
    ranks = join_launched_ranks();
    int status = exit_done;
    mixula::ranks::Group(ranks.get()).together([&] { status = dispatch(argc, argv, ranks.get()); });
    // Results that are in a folder are not lost with the table.
    const bool has_folder = std::any_of(
        argv, argv + argc, [](std::string_view word) { return word == "--out" || word.starts_with("--out="); });
    if (output_was_lost() && !has_folder) return report("cannot write to standard output", exit_failed);
    return status;
  } catch (const mixula::InputError& error) {
    return report(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory; use fewer chains or fewer metrics", exit_failed);
  } catch (const std::exception& error) {
    return report(error.what(), exit_failed);
  }
}
