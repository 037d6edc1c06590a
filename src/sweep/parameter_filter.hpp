#pragma once

#include <mixula/catalog.hpp>
#include <mixula/sweep.hpp>

namespace mixula::sweeping {

/// Where a component's name is swept, each name leaves out the parameters that only the others have.
class ParameterFilter {
 public:
  explicit ParameterFilter(const Sweep& grid);

  /// Returns the dotted keys that it took out.
  std::vector<std::string> apply(Spec& spec) const;

 private:
  struct Swept {
    std::string key;
    Component Spec::* member;
    std::vector<CatalogEntry> entries{};
  };

  std::vector<Swept> swept_;
};

}  // namespace mixula::sweeping
