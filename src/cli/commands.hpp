#pragma once

#include <mixula/spec.hpp>

#include <filesystem>
#include <vector>

namespace mixula::cli {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_diverged = 3 };

struct RunArguments {
  std::filesystem::path spec;
  std::vector<Setting> settings;
  std::filesystem::path out;
  bool force = false;
};

[[nodiscard]] ExitStatus run_command(const RunArguments& arguments);
[[nodiscard]] ExitStatus list_command();

}  // namespace mixula::cli
