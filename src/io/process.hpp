#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace mixula::io {

/// Another program, found on the PATH and started without a shell. It gets no input, and what it prints is kept.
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

  [[nodiscard]] Outcome wait();

 private:
  bool reap();

  int output_;
  pid_t child_ = 0;
};

}  // namespace mixula::io
