#pragma once

#include <string_view>
#include <vector>

namespace mixula {

struct CatalogEntry {
  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> parameters{};
};

/// Every name that a spec can use.
struct Catalog {
  std::vector<CatalogEntry> keys;  ///< The top-level keys.
  std::vector<CatalogEntry> potentials;
  std::vector<CatalogEntry> schemes;
  std::vector<CatalogEntry> starts;
  std::vector<CatalogEntry> preconditioners;
  std::vector<CatalogEntry> metrics;
  std::vector<CatalogEntry> sweep_keys{};  ///< The top-level keys that only a sweep has.
};

[[nodiscard]] Catalog catalog();

[[nodiscard]] std::string_view version();

}  // namespace mixula
