#include "cpu/dispatch.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <vector>

#include "input/checks.hpp"

namespace mixula::cpu {
namespace {

std::vector<InstructionSet> usable_sets() {
  std::vector<InstructionSet> sets;
#if HWY_ARCH_X86 && !defined(MIXULA_SANITIZED)
  const auto supported = hwy::SupportedTargets();
  if ((supported & HWY_AVX3) != 0)
    sets.push_back({"avx512", &avx512_kernels, &avx512_pairs, &avx512_products, &avx512_networks, avx512_multiply});
  if ((supported & HWY_AVX2) != 0)
    sets.push_back({"avx2", &avx2_kernels, &avx2_pairs, &avx2_products, &avx2_networks, avx2_multiply});
  if ((supported & HWY_SSSE3) == 0) throw std::runtime_error("this processor lacks SSSE3, which mixula needs");
#endif
  sets.push_back(
      {"baseline", &baseline_kernels, &baseline_pairs, &baseline_products, &baseline_networks, baseline_multiply});
  return sets;
}

}  // namespace

InstructionSet choose_instruction_set() {
  // Asking the processor is slow in a virtual machine, so it is done once.
  static const std::vector<InstructionSet> sets = usable_sets();
  const char* wanted = std::getenv("MIXULA_SIMD");
  if (wanted == nullptr || *wanted == '\0') return sets.front();
  std::vector<std::string_view> names;
  for (const InstructionSet& set : sets) {
    if (set.name == wanted) return set;
    names.push_back(set.name);
  }
  refuse_unknown("or unsupported MIXULA_SIMD", wanted, names);
}

}  // namespace mixula::cpu
