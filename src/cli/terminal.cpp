#include "cli/terminal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

namespace mixula::cli {
namespace {

std::atomic<bool> has_signal = false;

}  // namespace

void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Writing to the one for stdout still fails, so the loss is seen.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

bool output_was_lost() { return std::fflush(stdout) != 0 || std::ferror(stdout) != 0; }

void listen_for_stop() {
  struct sigaction action{};
  action.sa_handler = [](int) { has_signal = true; };
  action.sa_flags = int(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool stop_requested() { return has_signal; }

void show(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stdout));
  static_cast<void>(std::fflush(stdout));
}

}  // namespace mixula::cli
