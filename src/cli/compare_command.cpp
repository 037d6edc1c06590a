#include "cli/compare_command.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "cli/table.hpp"
#include "input/checks.hpp"

namespace mixula::cli {
namespace {

template <class Enum>
Enum choice_named(std::string_view key, std::string_view name, std::initializer_list<Enum> choices) {
  std::vector<std::string_view> known;
  for (const Enum choice : choices) {
    if (known.emplace_back(name_of(choice)) == name) return choice;
  }
  refuse_unknown(key, name, known);
}

}  // namespace

ExitStatus compare_command(CompareArguments arguments) {
  CompareOptions& options = arguments.options;
  options.backend = choice_named("backend", arguments.backend, {Backend::automatic, Backend::cpu, Backend::cuda});
  options.precision =
      choice_named("precision", arguments.precision, {Precision::automatic, Precision::float32, Precision::float64});
  if (arguments.reference.columns.empty()) arguments.reference.columns = arguments.sample.columns;

  const Comparison result = compare(arguments.sample, arguments.reference, options);
  for (const std::string& note : result.notes) fmt::print(stderr, "mixula: note: {}\n", note);
  fmt::print("{} rows of {} against {} of {}, dim {}{}, on {}\n\n", result.rows, arguments.sample.path.string(),
             result.reference_rows, arguments.reference.path.string(), result.dim,
             Table::names(result.coordinate_names), result.device);
  Table table;
  const std::string rows = table.block(result.estimates);
  fmt::print("{}{}", rows, table.legend());
  if (!options.out.empty()) fmt::print(stderr, "results are in {}\n", options.out.string());
  return exit_done;
}

}  // namespace mixula::cli
