// NVRTC needs no GPU, so machine code for real cards is built even where it cannot run.
#include "cuda/compiler.hpp"

#include <gmock/gmock.h>

#include <random>

#include "support/files.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

gpu::KernelRequest request_for(int architecture) {
  return {4, kernels::shape_for(3, 100, 4), "mixula::potentials::Ripple", "mixula::schemes::Ula", architecture, false};
}

TEST(RunTimeCompiler, BuildsForOldAndNewCardsAndCaches) {
  const Scratch cache;
  const Variable folder("MIXULA_CACHE_DIR", cache.path());
  const gpu::CompiledKernels first = gpu::compile(request_for(75));
  EXPECT_THAT(first.image, StartsWith("\177ELF"));
  EXPECT_THAT(first.image, HasSubstr(first.advance_name));
  EXPECT_NE(gpu::compile(request_for(120)).image, first.image);
  EXPECT_THAT(gpu::compile(request_for(990)).image, HasSubstr(".target")) << "a future card gets PTX";
  EXPECT_EQ(gpu::compile(request_for(75)).image, first.image);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(cache.path()), {}), 3);
}

TEST(KernelShape, HoldsAnyChainWithLessThanAQuadALaneToSpare) {
  std::mt19937_64 random(9);
  for (int trial = 0; trial < 10000; ++trial) {
    const auto dim = std::int64_t(1 + random() % (4U << (random() % 19)));
    const auto chains = std::int64_t(1 + random() % (2U << (random() % 22)));
    const int bytes = trial % 2 == 0 ? 4 : 8;
    const kernels::Shape shape = kernels::shape_for(dim, chains, bytes);
    if (shape.residence == kernels::Residence::streaming) continue;
    ASSERT_GE(shape.slots << shape.log2_lanes, dim);
    ASSERT_LT((shape.slots - 4) * (1 << shape.log2_lanes), dim);
    ASSERT_LE(shape.slots * bytes, kernels::lane_state_bytes);
  }
}

}  // namespace
}  // namespace mixula::test
