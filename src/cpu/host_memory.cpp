#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include "cpu/cpu_device.hpp"

namespace mixula::cpu {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The number after `label`, or the file's first when there is no label.
double number_in(const char* path, const std::string& label = {}) {
  std::ifstream file(path);
  for (std::string word; !label.empty() && file >> word && word != label;) {
  }
  double number = 0;
  return file >> number ? number : unlimited;
}

}  // namespace

double free_host_bytes() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({1024 * number_in("/proc/meminfo", "MemAvailable:"), number_in("/sys/fs/cgroup/memory.max"),
                   number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
                   double(address_space.rlim_cur) - 1024 * number_in("/proc/self/status", "VmSize:")});
}

}  // namespace mixula::cpu
