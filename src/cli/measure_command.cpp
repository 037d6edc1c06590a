#include <fmt/core.h>

#include <mixula/measure.hpp>

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/table.hpp"

namespace mixula::cli {

ExitStatus measure_command(const SampleFile& sample, RunArguments arguments) {
  // A spec needs these, and they play no part here.
  arguments.settings.insert(arguments.settings.end(), {{"steps", "0"}, {"step_size", "auto"}});
  const auto tell = [](const std::string& note) { fmt::print(stderr, "mixula: note: {}\n", note); };
  const MeasureResult result =
      measure(sample, load_spec(arguments.spec, arguments.settings), {arguments.out, arguments.force, tell});
  fmt::print("{} rows of {} against {}, dim {}{}, on {}\n\n", result.spec.chains, sample.path.string(),
             result.spec.potential.name, result.spec.dim, Table::names(result.coordinate_names), result.device);
  Table table;
  const std::string rows = table.block(result.estimates);
  fmt::print("{}{}", rows, table.legend());
  if (!arguments.out.empty()) fmt::print(stderr, "results are in {}\n", arguments.out.string());
  return exit_done;
}

}  // namespace mixula::cli
