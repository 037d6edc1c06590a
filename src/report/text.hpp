// Any bytes as text that stays text.
#pragma once

#include <string>
#include <string_view>

namespace mixula::report {

/// Valid UTF-8, with a space for each control character.
[[nodiscard]] std::string one_line(std::string_view text);

/// For an element's content or a quoted attribute. Line breaks are kept.
[[nodiscard]] std::string html_text(std::string_view text);

/// A string expression in which gnuplot substitutes nothing. Draw it `noenhanced`.
[[nodiscard]] std::string gnuplot_string(std::string_view text);

/// Roughly, in units of the font's size.
[[nodiscard]] double width_of(std::string_view text);

/// On one line, and with its middle cut out if it is wider than `width`.
[[nodiscard]] std::string fitted_to(double width, std::string_view text);

}  // namespace mixula::report
