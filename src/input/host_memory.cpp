#include "input/host_memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <fstream>
#include <initializer_list>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

namespace mixula {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

double first_number_in(const fs::path& file, double otherwise) {
  double number = 0;
  return std::ifstream(file) >> number ? number : otherwise;
}

/// Of the numbers that follow these labels; nothing if the file has none of them.
std::optional<double> sum_in(const fs::path& file, std::initializer_list<std::string_view> labels) {
  std::optional<double> sum;
  std::ifstream words(file);
  double number = 0;
  for (std::string word; words >> word;) {
    if (std::ranges::contains(labels, word) && words >> number) sum = sum.value_or(0) + number;
  }
  return sum;
}

bool lists_memory(std::string_view controllers) { return fmt::format(",{},", controllers).contains(",memory,"); }

/// The lines of /proc/self/cgroup are number:controllers:path, and version 2 lists no controllers.
std::optional<fs::path> own_group(const fs::path& root, bool is_version_2) {
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path)) {
    if (is_version_2 ? controllers.empty() : lists_memory(controllers)) return path;
  }
  return std::nullopt;
}

double left_under(decltype(RLIMIT_AS) resource, std::string_view label) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return double(limit.rlim_cur) - 1024 * sum_in("/proc/self/status", {label}).value_or(0);
}

}  // namespace

double HostMemory::Group::limit() const {
  return first_number_in(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"), unlimited);
}

double HostMemory::Group::used() const {
  const fs::path figures = folder / "memory.stat";
  const std::optional<double> cached = is_version_2
                                           ? sum_in(figures, {"active_file", "inactive_file", "slab_reclaimable"})
                                           : sum_in(figures, {"total_active_file", "total_inactive_file"});
  if (!cached) return 0;
  // Version 1 does not say how much of the kernel's share it could drop, which is usually most.
  const double kernel = is_version_2 ? 0 : first_number_in(folder / "memory.kmem.usage_in_bytes", 0);
  const double charged = first_number_in(folder / (is_version_2 ? "memory.current" : "memory.usage_in_bytes"), 0);
  return std::max(0.0, charged - *cached - kernel);
}

HostMemory::HostMemory(fs::path root) : root_(std::move(root)) {
  std::ifstream mounts(root_ / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string skipped;
    std::string top;
    std::string place;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> place;
    std::istringstream(line.substr(dash)) >> skipped >> type >> skipped >> options;
    Group group{root_ / fs::path(place).relative_path(), type == "cgroup2"};
    if (!group.is_version_2 && !lists_memory(options)) continue;
    const std::optional<fs::path> own = own_group(root_, group.is_version_2);
    if (!own) continue;
    // A container's mount starts at its own group. Version 1 writes no limit as nearly 2^63.
    for (const fs::path& below : "." / own->lexically_relative(top)) {
      if (below == "..") break;
      if (below == "." && group.folder.filename() == ".") continue;
      group.folder /= below;
      if (group.limit() < 0x1p60) groups_.push_back(group);
    }
  }
}

double HostMemory::free_bytes() const {
  double least = 1024 * sum_in(root_ / "proc/meminfo", {"MemAvailable:"}).value_or(unlimited);
  for (const Group& group : groups_) least = std::min(least, group.limit() - group.used());
  return std::max(least, 0.0);
}

double free_host_bytes() {
  static const HostMemory host;
  return std::min({host.free_bytes(), left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:")});
}

void require_host_memory(double bytes, std::string_view work, std::string_view remedy) {
  // Asking the kernel would cost small jobs more than their work.
  if (bytes < 16e6) return;
  const double left = free_host_bytes();
  if (bytes <= left) return;
  throw InputError(fmt::format("{} needs {:.3g} GB of memory, and the host has {:.3g} GB free; {}", work, bytes / 1e9,
                               left / 1e9, remedy));
}

}  // namespace mixula
