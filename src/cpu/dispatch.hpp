#pragma once

#include <string_view>

#include "cpu/kernel_table.hpp"
#include "cpu/pair_tables.hpp"

namespace mixula::cpu {

struct InstructionSet {
  std::string_view name;
  const KernelTable* table;
  const ByPrecision<PairKernel>* pairs;
  const ByPrecision<ProductKernel>* products;
  const ByPrecision<NetworkKernel>* networks;
  MultiplyKernel multiply;

  [[nodiscard]] const Kernels& kernels(int scalar_bytes) const {
    return scalar_bytes == sizeof(double) ? table->float64 : table->float32;
  }
};

/// The widest that this machine has, or the one that MIXULA_SIMD names.
[[nodiscard]] InstructionSet choose_instruction_set();

}  // namespace mixula::cpu
