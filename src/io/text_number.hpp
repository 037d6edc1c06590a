// What the text of one cell stands for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mixula::io {

/// A decimal number with a point or a comma, or TRUE or FALSE. The result can be infinite or NaN.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

[[nodiscard]] bool is_finite_number(std::string_view text);
/// Digits with at most a minus sign before them.
[[nodiscard]] bool is_integer(std::string_view text);
/// As 1,234 or 12.345.678, where `mark` is the comma or the point.
[[nodiscard]] bool could_group_thousands(std::string_view text, char mark);
[[nodiscard]] bool is_spreadsheet_error(std::string_view text);
/// A number, or what a writer leaves in place of one: NA, #DIV/0!, (12), 5 kg. Such a cell is no sign of a header.
[[nodiscard]] bool resembles_value(std::string_view text);

/// Of ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);
/// The text in quotes for a message: on one line, and cut if it is long.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace mixula::io
