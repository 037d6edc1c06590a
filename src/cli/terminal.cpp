#include "cli/terminal.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>

namespace mixula::cli {
namespace {

std::atomic<bool> has_signal = false;

}  // namespace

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
