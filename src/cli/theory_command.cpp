#include <fmt/core.h>

#include <mixula/error.hpp>
#include <mixula/theory.hpp>

#include "cli/commands.hpp"
#include "io/sweep_file.hpp"

namespace mixula::cli {

ExitStatus theory_command(const RunArguments& arguments, const std::vector<Setting>& constants, bool json) {
  const Assumptions claims = claimed_assumptions(constants);
  const bool has_spec = !arguments.spec.empty() || !arguments.settings.empty();
  if (!has_spec && constants.empty())
    throw InputError("give a spec, --potential and --dim, or constants with --assume");
  const Theory theory =
      has_spec ? theory_of(io::load_first_cell(arguments.spec, arguments.settings), claims) : theory_of(claims);
  fmt::print("{}", json ? to_json(theory) : to_text(theory));
  return exit_done;
}

}  // namespace mixula::cli
