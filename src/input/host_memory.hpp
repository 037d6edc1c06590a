// How much of the host's memory is left, and the refusal of work that needs more.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace mixula {

/// What the kernel says of its memory, and of the limits of the process's control groups and those above them.
class HostMemory {
 public:
  /// Finds the groups that have a limit. `root` holds proc/ and the mounts.
  explicit HostMemory(std::filesystem::path root = "/");

  /// Cached files count as free, since the kernel drops them before it kills.
  [[nodiscard]] double free_bytes() const;

 private:
  struct Group {
    std::filesystem::path folder;
    bool is_version_2;

    [[nodiscard]] double limit() const;
    [[nodiscard]] double used() const;
  };

  std::filesystem::path root_;
  std::vector<Group> groups_;
};

/// What this process could still allocate, also within its ulimit.
[[nodiscard]] double free_host_bytes();

/// Throws InputError with both sizes if `work` needs more than is free.
void require_host_memory(double bytes, std::string_view work, std::string_view remedy);

}  // namespace mixula
