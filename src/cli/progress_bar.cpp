#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

namespace mixula::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

double ProgressBar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressBar::show(double share, std::string_view detail) {
  if (!on_terminal_) return;
  constexpr int cells = 16;
  const std::int64_t left = share > 0 ? std::llround(seconds() * (1 - share) / share) : 0;
  const std::string time =
      share > 0 ? fmt::format("{}:{:02}:{:02} left  ", left / 3600, left / 60 % 60, left % 60) : "";
  const std::string line = fmt::format("[{:<{}}] {:3.0f}%  {}{}", std::string(std::size_t(share * cells), '#'), cells,
                                       100 * share, time, detail);
  // A line that wrapped could not be erased.
  fmt::print(stderr, "{}{}", erase_line, line.substr(0, terminal_width() - 1));
  visible_ = true;
}

void ProgressBar::clear() {
  if (visible_) static_cast<void>(std::fputs(erase_line, stderr));
  visible_ = false;
}

}  // namespace mixula::cli
