#include "cpu/dispatch.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <vector>

#include "input/checks.hpp"

namespace mixula::cpu {
namespace {

#define MIXULA_SET(name) {#name, &name##_kernels, &name##_pairs, &name##_products, &name##_networks, name##_multiply}

std::vector<InstructionSet> usable_sets() {
  std::vector<InstructionSet> sets;
  [[maybe_unused]] const auto supported = hwy::SupportedTargets();
#ifdef MIXULA_HAS_avx512
  if ((supported & HWY_AVX3) != 0) sets.push_back(MIXULA_SET(avx512));
#endif
#ifdef MIXULA_HAS_avx2
  if ((supported & HWY_AVX2) != 0) sets.push_back(MIXULA_SET(avx2));
#endif
#if HWY_ARCH_X86
  if ((supported & HWY_SSSE3) == 0) throw std::runtime_error("this processor lacks SSSE3, which mixula needs");
#endif
#ifdef MIXULA_HAS_baseline
  sets.push_back(MIXULA_SET(baseline));
#endif
  if (sets.empty()) throw std::runtime_error("this build is for another processor; `make build` makes one for all");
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
