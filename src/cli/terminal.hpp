// What a long command needs of its terminal.
#pragma once

#include <string>

namespace mixula::cli {

/// A stream that was closed gets a stand-in, or the next file to be opened would take its number, and its text.
void occupy_standard_streams();
/// Whether anything that was written to stdout has been lost.
[[nodiscard]] bool output_was_lost();

/// From here on the first SIGINT or SIGTERM only sets stop_requested(), and a second one ends the process.
void listen_for_stop();
[[nodiscard]] bool stop_requested();

/// Writes to stdout, and ignores failure: a reader that has gone, as `head` does, must not cost a run its files.
void show(const std::string& text);

}  // namespace mixula::cli
