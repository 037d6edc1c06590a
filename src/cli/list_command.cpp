#include <fmt/format.h>

#include <mixula/catalog.hpp>

#include "cli/commands.hpp"

namespace mixula::cli {
namespace {

void print_section(std::string_view title, const std::vector<CatalogEntry>& entries) {
  fmt::print("{}\n", title);
  for (const CatalogEntry& entry : entries) {
    const std::string keys = entry.parameters.empty() ? "" : fmt::format("  [{}]", fmt::join(entry.parameters, ", "));
    fmt::print("  {:<21}{}{}\n", entry.name, entry.summary, keys);
  }
}

}  // namespace

ExitStatus list_command() {
  const Catalog all = catalog();
  print_section("Potentials U(x), with r = |x|, and their keys", all.potentials);
  print_section("\nSchemes", all.schemes);
  print_section("\nStarts (init)", all.starts);
  print_section("\nPreconditioners", all.preconditioners);
  print_section("\nMetrics", all.metrics);
  print_section("\nKeys of a spec, with their defaults", all.keys);
  print_section("\nFurther keys of a sweep", all.sweep_keys);
  return exit_done;
}

}  // namespace mixula::cli
