#include <mixula/catalog.hpp>

#include "io/spec_keys.hpp"
#include "metrics/measurer.hpp"

namespace mixula {

Catalog catalog() {
  Catalog all{{},
              model::potential_entries(),
              model::scheme_entries(),
              model::start_entries(),
              model::preconditioner_entries(),
              metrics::metric_entries()};
  const Spec spec;
  io::for_each_key(
      spec, [&](std::string_view key, std::string_view summary, const auto&) { all.keys.push_back({key, summary}); });
  for (const auto& [key, summary] : io::sweep_keys) all.sweep_keys.push_back({key, summary});
  return all;
}

std::string_view version() { return MIXULA_VERSION; }

}  // namespace mixula
