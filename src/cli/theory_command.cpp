#include <fmt/core.h>

#include <mixula/error.hpp>
#include <mixula/theory.hpp>

#include "cli/commands.hpp"

namespace mixula::cli {
namespace {

/// The theory needs no steps, and no step size.
Spec load_without_steps(const RunArguments& arguments) {
  std::vector<Setting> settings = arguments.settings;
  settings.push_back({"steps", "0"});
  try {
    return load_spec(arguments.spec, settings);
  } catch (const InputError&) {
    settings.insert(settings.begin(), {"step_size", "0"});
    return load_spec(arguments.spec, settings);
  }
}

}  // namespace

ExitStatus theory_command(const RunArguments& arguments, const std::vector<Setting>& constants, bool json) {
  const Assumptions claims = claimed_assumptions(constants);
  const bool has_spec = !arguments.spec.empty() || !arguments.settings.empty();
  if (!has_spec && constants.empty())
    throw InputError("give a spec, --potential and --dim, or constants with --assume");
  const Theory theory = has_spec ? theory_of(load_without_steps(arguments), claims) : theory_of(claims);
  fmt::print("{}", json ? to_json(theory) : to_text(theory));
  return exit_done;
}

}  // namespace mixula::cli
