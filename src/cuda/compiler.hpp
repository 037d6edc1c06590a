// Step kernels compiled at run time, from the headers that nvcc would use.
#pragma once

#include <mixula/kernels/launcher.hpp>

#include <string>

namespace mixula::gpu {

struct KernelRequest {
  int scalar_bytes;
  kernels::Shape shape;
  std::string potential;  ///< Type names.
  std::string scheme;
  int architecture;  ///< As 90 for sm_90.
  bool as_ptx;       ///< Leaves the last stage to the driver.
};

struct CompiledKernels {
  std::string advance_name;
  std::string energy_name;
  std::string image;  ///< A cubin, or PTX.
};

/// From the disk cache when it is there. Needs no GPU.
[[nodiscard]] CompiledKernels compile(const KernelRequest& request);

}  // namespace mixula::gpu
