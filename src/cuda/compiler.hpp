// Step kernels compiled at run time, from the headers that nvcc would use.
#pragma once

#include <mixula/kernels/launcher.hpp>

#include <string>

#include "backend/stepping.hpp"

namespace mixula::gpu {

struct Card {
  int architecture;  ///< As 90 for sm_90.
  bool wants_ptx;    ///< Leaves the last stage to the driver.
};

struct CompiledKernel {
  std::string name;
  std::string image;  ///< A cubin, or PTX.
};

// Each is read from the disk cache when it is there, and needs no GPU. A user's code that fails throws InputError.

[[nodiscard]] CompiledKernel compile_advance(int scalar_bytes, const kernels::Shape& shape,
                                             const backend::Dynamics& dynamics, const Card& card);
[[nodiscard]] CompiledKernel compile_inspect(int scalar_bytes, const kernels::Shape& shape,
                                             const backend::Functor& potential, const Card& card);
[[nodiscard]] Structure structure_of(const backend::Functor& potential, const Card& card);

}  // namespace mixula::gpu
