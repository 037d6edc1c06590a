#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/files.hpp"

namespace mixula::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
  double peak_bytes;
};

/// The mixula program, started in the background with arguments that are split at spaces.
class Program {
 public:
  /// `launcher` is a command that starts it.
  explicit Program(const std::string& arguments, const std::string& launcher = "");

  [[nodiscard]] static std::filesystem::path file();

  void await_output() const;
  void signal(int number) const;
  Outcome wait();

 private:
  Scratch streams_;
  pid_t process_ = 0;
};

}  // namespace mixula::test
