#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "cli/commands.hpp"

namespace mixula::cli {
namespace {

/// One argument that can be pasted into a shell.
std::string shell_word(const std::string& path) {
  std::string text = path.starts_with('-') ? "./" + path : path;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + '\'';
}

}  // namespace

void tell_of(const Report& report, const std::filesystem::path& folder) {
  if (!report.problem.empty()) {
    fmt::print(stderr, "mixula: warning: the report is incomplete: {}. To draw it later: mixula report {}\n",
               report.problem, shell_word(folder));
  }
  if (!report.page.empty()) fmt::print(stderr, "the report is {}\n", report.page.string());
}

ExitStatus report_command(const std::filesystem::path& folder) {
  const Report report = write_report(folder);
  tell_of(report, folder);
  return report.problem.empty() ? exit_done : exit_failed;
}

}  // namespace mixula::cli
