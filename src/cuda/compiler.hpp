// Step kernels compiled at run time, from the headers that nvcc would use.
#pragma once

#include <mixula/kernels/launcher.hpp>

#include <string>

#include "backend/stepping.hpp"

namespace mixula::gpu {

struct Card {
  int architecture;  ///< As 90 for sm_90.
  bool wants_ptx;    ///< Leaves the last stage to the driver.

  auto operator<=>(const Card&) const = default;
};

struct CompiledKernel {
  std::string name;
  std::string image;  ///< A cubin, or PTX.
};

/// All that decides a kernel's machine code.
struct KernelSource {
  std::string code;
  std::string kernel;  ///< An expression that names it.
  Card card;

  auto operator<=>(const KernelSource&) const = default;
};

[[nodiscard]] KernelSource advance_source(int scalar_bytes, const kernels::Shape& shape,
                                          const backend::Dynamics& dynamics, const Card& card);
[[nodiscard]] KernelSource inspect_source(int scalar_bytes, const kernels::Shape& shape,
                                          const backend::Functor& potential, const Card& card);
/// One thread of it calls mixula_build(values, storage).
[[nodiscard]] KernelSource builder_source(const backend::Functor& recipe, const Card& card);

/// Compiles once in a process, or reads the disk cache, and needs no GPU. A user's code that fails throws InputError.
[[nodiscard]] const CompiledKernel& compiled(const KernelSource& source);

/// Loads once in a process, for every GPU. It stays loaded, since unloading waits for the whole device.
[[nodiscard]] const void* loaded(const KernelSource& source);

// Only the compiler can tell these of a user's header.

[[nodiscard]] Structure structure_of(const backend::Functor& potential, const Card& card);
[[nodiscard]] Index built_size_of(const backend::Functor& recipe, const Card& card);

}  // namespace mixula::gpu
