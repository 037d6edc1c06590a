#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace mixula::io {

/// Another program, found on the PATH and started without a shell. It gets no input, and what it prints is kept. It
/// ends, with any programs that it started, when this object or this process does.
class Process {
 public:
  struct Outcome {
    bool succeeded;
    std::string output;  ///< stdout and stderr together.
  };

  /// Runs in `folder`, if one is given. Throws std::system_error if it cannot be started.
  explicit Process(std::vector<std::string> command, const std::filesystem::path& folder = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Announces the activity meanwhile, if there is one.
  [[nodiscard]] Outcome wait(std::string_view activity = {});

 private:
  void end();

  int output_ = -1;
  int lifeline_ = -1;  ///< A pipe to the guard, which ends the group once that closes.
  pid_t guard_ = 0;
  pid_t child_ = 0;
};

}  // namespace mixula::io
