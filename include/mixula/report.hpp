#pragma once

#include <filesystem>
#include <string>

namespace mixula {

/// What became of a report.
struct Report {
  std::filesystem::path page{};  ///< Its report.html; empty if none was written.
  std::string problem{};         ///< Why the page, or some of its figures, could not be made; empty if all were.
};

/// Draws report.html and figures/ anew from the results in `folder`. Throws InputError if it holds none.
[[nodiscard]] Report write_report(const std::filesystem::path& folder);

}  // namespace mixula
