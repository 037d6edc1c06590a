#pragma once

#include <string_view>
#include <vector>

namespace mixula {

/// The entry of `known`, which must not be empty, that is fewest edits from `name`. Case is not counted.
[[nodiscard]] std::string_view nearest(std::string_view name, const std::vector<std::string_view>& known);

}  // namespace mixula
