// NVRTC needs no GPU, so machine code for real cards is built even where it cannot run.
#include "cuda/compiler.hpp"

#include <gmock/gmock.h>

#include <mixula/error.hpp>

#include <random>

#include "cuda/check.hpp"
#include "cuda/launcher.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

gpu::CompiledKernel compile_for(int architecture) {
  const backend::Dynamics dynamics{{.type_name = "mixula::potentials::Ripple", .structure = Structure::radial},
                                   {.type_name = "mixula::schemes::Ula"}};
  return gpu::compiled(gpu::advance_source(4, kernels::shape_for(3, 100, 4, {}), dynamics, {architecture, false}));
}

TEST(RunTimeCompiler, BuildsForOldAndNewCardsAndCaches) {
  const Scratch cache;
  const Variable folder("MIXULA_CACHE_DIR", cache.path());
  const gpu::CompiledKernel first = compile_for(75);
  EXPECT_THAT(first.image, StartsWith("\177ELF"));
  EXPECT_THAT(first.image, HasSubstr(first.name));
  EXPECT_NE(compile_for(120).image, first.image);
  EXPECT_THAT(compile_for(990).image, HasSubstr(".target")) << "a future card gets PTX";
  EXPECT_EQ(compile_for(75).image, first.image);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(cache.path()), {}), 3);
}

TEST(Obstacles, EachSaysWhatToDo) {
  EXPECT_THAT(gpu::obstacle_from(cudaErrorInsufficientDriver, 0), testing::Optional(HasSubstr("driver 580")));
  EXPECT_THAT(gpu::obstacle_from(cudaErrorNoDevice, 0), testing::Optional(HasSubstr("CUDA_VISIBLE_DEVICES")));
  EXPECT_THAT(gpu::obstacle_from(cudaSuccess, 70), testing::Optional(HasSubstr("sm_75: use a newer card")));
  EXPECT_EQ(gpu::obstacle_from(cudaSuccess, 75), std::nullopt);
  EXPECT_THAT([] { gpu::check(cudaErrorUnsupportedPtxVersion, "a launch"); },
              testing::ThrowsMessage<CudaError>(HasSubstr("update the driver")));
}

TEST(KernelShape, HoldsAnyChainWithLessThanAQuadALaneToSpare) {
  std::mt19937_64 random(9);
  for (int trial = 0; trial < 10000; ++trial) {
    const auto dim = std::int64_t(1 + random() % (4U << (random() % 19)));
    const auto chains = std::int64_t(1 + random() % (2U << (random() % 22)));
    const int bytes = trial % 2 == 0 ? 4 : 8;
    const Footprint footprint{{.vectors = int(1 + random() % 2), .may_reject = random() % 2 == 0},
                              Structure(random() % 4),
                              random() % 2 == 0};
    const kernels::Shape shape = kernels::shape_for(dim, chains, bytes, footprint);
    if (!kernels::is_resident(shape.residence)) continue;
    ASSERT_GE(shape.slots << shape.log2_lanes, dim);
    ASSERT_LT((shape.slots - 4) * (1 << shape.log2_lanes), dim);
    ASSERT_LE(shape.slots, kernels::most_slots(bytes, footprint));
  }
}

// Double precision on a T4 makes about 2.6e9 updates a second, and a display's watchdog allows two seconds.
TEST(LaunchLength, FollowsTheCostAndTheCardsRateInEachPrecision) {
  const backend::Throughput t4 = backend::throughput_of_card(40, 32);
  const auto steps = [&](int bytes, double potential_cost) {
    return gpu::longest_launch(t4, kernels::shape_for(128, 65536, bytes, {}), 65536,
                               backend::cost_of_step(128, {}, potential_cost), bytes);
  };
  EXPECT_LT(steps(8, 0) * 128.0 * 65536 / 2.6e9, 0.5);
  EXPECT_GT(steps(4, 0), 32 * steps(8, 0));
  EXPECT_EQ(steps(4, 1e9), 1);
}

TEST(KernelShape, FewChainsStillFillACard) {
  for (const auto& [dim, chains] : {std::pair{32, 4096}, std::pair{100'000, 64}}) {
    const Index threads = Index{chains} << kernels::shape_for(dim, chains, 4, {}).log2_lanes;
    EXPECT_GE(threads, 132 * 128) << "a warp for each scheduler of an H100";
  }
}

}  // namespace
}  // namespace mixula::test
