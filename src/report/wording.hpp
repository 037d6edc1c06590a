// Numbers and names as a reader sees them.
#pragma once

#include <mixula/spec.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace mixula::report {

/// Empty if it is missing.
[[nodiscard]] std::string rounded(std::optional<double> value, int digits);

/// As 1.5 MB, in powers of 1000.
[[nodiscard]] std::string bytes_text(double bytes);

/// Its name, and its parameters in brackets.
[[nodiscard]] std::string describe(const Component& component);

/// What a metric is, as an axis label: "E |x|²" for r2. A name that is not known stands for itself.
[[nodiscard]] std::string quantity_of(std::string_view metric, const Spec& spec);

}  // namespace mixula::report
