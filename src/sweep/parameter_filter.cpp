#include "sweep/parameter_filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "io/sweep_file.hpp"
#include "model/parameters.hpp"

namespace mixula::sweeping {

ParameterFilter::ParameterFilter(const Sweep& grid) {
  const Catalog known = catalog();
  for (const auto& [key, member, entries] :
       {std::tuple{"potential", &Spec::potential, &known.potentials},
        std::tuple{"scheme", &Spec::scheme, &known.schemes}, std::tuple{"init", &Spec::init, &known.starts},
        std::tuple{"preconditioner", &Spec::preconditioner, &known.preconditioners}}) {
    for (const Axis& axis : grid.axes) {
      if (axis.key != key && axis.key != fmt::format("{}.name", key)) continue;
      // A table lists its own parameters, and a wrong one is an error.
      if (std::ranges::any_of(axis.values, [](const std::string& value) { return value.starts_with('{'); })) continue;
      std::vector<std::string> names{(grid.base.*member).name};
      for (const std::string& value : axis.values) names.push_back(io::label_of({axis.key, value}));
      Swept& swept = swept_.emplace_back(Swept{key, member});
      std::ranges::copy_if(*entries, std::back_inserter(swept.entries),
                           [&](const CatalogEntry& entry) { return std::ranges::contains(names, entry.name); });
    }
  }
}

std::vector<std::string> ParameterFilter::apply(Spec& spec) const {
  std::vector<std::string> dropped;
  for (const Swept& swept : swept_) {
    Component& component = spec.*swept.member;
    const auto own = std::ranges::find(swept.entries, component.name, &CatalogEntry::name);
    if (own == swept.entries.end()) continue;
    std::erase_if(component.parameters, [&](const auto& parameter) {
      const auto lists = [&](const CatalogEntry& entry) {
        return std::ranges::contains(entry.parameters, parameter.first);
      };
      const auto takes_any = [](const CatalogEntry& entry) {
        return std::ranges::contains(entry.parameters, model::any_name);
      };
      const bool is_listed = std::ranges::any_of(swept.entries, lists);
      const bool is_foreign =
          is_listed ? !lists(*own) : !takes_any(*own) && std::ranges::any_of(swept.entries, takes_any);
      if (is_foreign) dropped.push_back(swept.key + '.' + parameter.first);
      return is_foreign;
    });
  }
  return dropped;
}

}  // namespace mixula::sweeping
