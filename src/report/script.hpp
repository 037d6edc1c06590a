// A figure as its data, and a gnuplot script that draws it from them.
#pragma once

#include <string>
#include <string_view>

#include "report/page.hpp"

namespace mixula::report {

/// Throws std::invalid_argument if the lengths within a series disagree.
[[nodiscard]] std::string data_of(const Figure& figure);

/// The script's first line, by which its four files are known to be ours.
[[nodiscard]] std::string signature_of(std::string_view stem);

/// Reads STEM.csv, and writes STEM.svg and STEM.pdf unless there is no point to draw.
[[nodiscard]] std::string script_of(const Figure& figure, std::string_view stem);

}  // namespace mixula::report
