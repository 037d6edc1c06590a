#pragma once

#include <mixula/sweep.hpp>

#include <string>

namespace mixula::io {

/// Sets one key of a sweep. A table replaces its component; a name alone keeps the component's parameters.
void apply(const Setting& setting, Sweep& sweep);

/// The value as results show it: 0.5, tamed, 2.5|3, or power-mix exponents=2.5|3.
[[nodiscard]] std::string label_of(const Setting& setting);

/// A run's spec, or the first cell of a sweep's, for uses that need neither steps nor a step size.
[[nodiscard]] Spec load_first_cell(const std::filesystem::path& file, const std::vector<Setting>& settings);

}  // namespace mixula::io
