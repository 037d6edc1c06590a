// What a long command needs of its terminal.
#pragma once

#include <string>

namespace mixula::cli {

/// From here on the first SIGINT or SIGTERM only sets stop_requested(), and a second one ends the process.
void listen_for_stop();
[[nodiscard]] bool stop_requested();

/// Writes to stdout, and ignores failure: a reader that has gone, as `head` does, must not cost a run its files.
void show(const std::string& text);

}  // namespace mixula::cli
