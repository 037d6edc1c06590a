#pragma once

namespace mixula::gpu {

/// Shows in a profiler as an NVTX range for as long as it lasts. A build without CUDA shows nothing.
class Phase {
 public:
  explicit Phase(const char* name);
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase();
};

}  // namespace mixula::gpu
