// The folder of a page's figures.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/page.hpp"

namespace mixula::report {

inline constexpr const char* figures_name = "figures";

struct Drawing {
  std::string stem;
  bool is_blank = false;  ///< It has no point to draw.
  std::string svg{};      ///< Empty if it was not drawn.
  bool has_pdf = false;
};

struct Drawings {
  std::vector<Drawing> each;  ///< In the order of the figures.
  std::string problem;
};

/// Removes the figures that mixula wrote in `folder`, and the folder if that leaves it empty.
void remove_figures(const std::filesystem::path& folder);

/// Replaces them with these. A name that someone else's file has is avoided.
[[nodiscard]] Drawings draw_figures(const std::filesystem::path& folder, const std::vector<const Figure*>& figures);

/// Its first bytes; empty if it is not a regular file that can be read.
[[nodiscard]] std::string start_of(const std::filesystem::path& file, std::size_t most_bytes);

}  // namespace mixula::report
