// The SIMD maths of one instruction set, one value at a time. Like cpu/kernel_table.hpp, free of standard headers.
#pragma once

#include <mixula/random/counter.hpp>

namespace mixula::test {

struct PackProbe {
  double (*exp)(double);
  double (*log)(double);
  double (*sin)(double);
  double (*cos)(double);
  double (*pow)(double, double);
  double (*normal)(double radius_word, double angle_word);
};

struct SimdProbe {
  PackProbe float32;
  PackProbe float64;
  PhiloxBlock<Word> (*philox)(PhiloxBlock<Word> counter, Seed seed, bool by_prefix);
};

extern const SimdProbe avx512_probe;
extern const SimdProbe avx2_probe;
extern const SimdProbe baseline_probe;

}  // namespace mixula::test
