// A caller's own functor, compiled by nvcc.
#include <gmock/gmock.h>

#include <mixula/cuda.cuh>

#include <random>
#include <set>

#include "../examples/lattice.hpp"
#include "backend/memory.hpp"
#include "cuda/grid.hpp"
#include "gpu/runtime.hpp"
#include "support/backends.hpp"
#include "support/plain.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

/// The built-in double-well again, with its constant behind a device pointer.
struct OwnWell : Radial {
  const double* minimum2;

  template <class Real>
  __device__ Real slope(Real r2) const {
    return r2 - Real(*minimum2);
  }
};

class CudaStepper : public testing::Test {
 protected:
  void SetUp() override {
    need_gpu();
    if (IsSkipped() || HasFailure()) return;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    device = gpu::runtime().make_device_on(stream);
    one.emplace(*device, std::vector{1.0});
  }

  void TearDown() override {
    one.reset();
    device.reset();
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  /// The states after `queue(stepper, states)`, from the spec's start. They lie `offset` numbers into their buffer.
  template <class Real, class Queue>
  std::vector<double> advanced(const Spec& spec, const std::vector<double>& start, const Queue& queue, int offset = 0) {
    const backend::OwnedMatrix buffer(*device, backend::extents(Index(start.size()) + offset, 1, sizeof(Real)));
    const backend::Matrix states = buffer.view().row_range(offset, Index(start.size()));
    upload(*device, start, states);
    Stepper<Real, schemes::Tamed> stepper(
        {.dim = spec.dim, .chains = spec.chains, .step_size = spec.step_size, .seed = spec.seed}, stream);
    queue(stepper, states.as<Real>());
    EXPECT_EQ(stepper.divergence(stream).count, 0);
    return download(*device, states);
  }

  template <class Real>
  auto steps_of_own_well(int steps) {
    return [this, steps](Stepper<Real, schemes::Tamed>& stepper, Real* states) {
      stepper.advance_async(states, OwnWell{{}, one->get()}, steps, stream);
    };
  }

  /// One size for each kernel that shape_for can choose, and for each team width.
  template <class Real>
  void expect_every_shape_to_match_the_cpu() {
    std::set<std::pair<kernels::Residence, int>> kernels_seen;
    std::set<int> widths_seen;
    const int span = kernels::longest_span_on(0);
    for (const Index chains : {2, 301, 2049, 65537}) {
      for (Index dim = 1; dim * chains < 2'300'000; dim += 1 + dim / 16) {
        const kernels::Shape shape = kernels::shape_for(dim, chains, sizeof(Real), {}, span);
        const bool new_width = widths_seen.insert(shape.log2_lanes).second;
        if (!kernels_seen.emplace(shape.residence, shape.slots).second && !new_width) continue;
        SCOPED_TRACE("dim " + std::to_string(dim) + ", chains " + std::to_string(chains));
        const Spec spec = well(dim, chains, Backend::cpu, sizeof(Real));
        Ensemble on_cpu(spec);
        const std::vector<double> on_gpu = advanced<Real>(spec, on_cpu.states(), steps_of_own_well<Real>(2));
        on_cpu.advance(2);
        expect_same_to_rounding(on_gpu, on_cpu.states(), spec, 2);
      }
    }
    EXPECT_EQ(kernels_seen.size(), 2 + 2 * kernels::most_slots(sizeof(Real), {}) / block_coordinates);
    EXPECT_EQ(Index{1} << (widths_seen.size() - 1), span * kernels::spanning_block_size);
  }

  static Spec well(Index dim, Index chains, Backend backend, int scalar_bytes = sizeof(float)) {
    return {.potential = {"double-well"},
            .scheme = {"tamed"},
            .dim = dim,
            .chains = chains,
            .step_size = 0.01,
            .seed = 9,
            .backend = backend,
            .precision = scalar_bytes == sizeof(float) ? Precision::float32 : Precision::float64};
  }

  std::unique_ptr<backend::Device> device;
  std::optional<backend::Uploaded<double>> one;
  cudaStream_t stream = nullptr;
};

TEST_F(CudaStepper, EveryFloat32ShapeAgreesWithTheCpu) { expect_every_shape_to_match_the_cpu<float>(); }

TEST_F(CudaStepper, EveryFloat64ShapeAgreesWithTheCpu) { expect_every_shape_to_match_the_cpu<double>(); }

TEST_F(CudaStepper, AgreesWithTheRunTimeKernelOnUnalignedMemory) {
  const Spec spec = well(128, 31, Backend::cuda);
  Ensemble built_in(spec);
  const std::vector<double> own = advanced<float>(spec, built_in.states(), steps_of_own_well<float>(20), 1);
  built_in.advance(20);
  expect_same_to_rounding(own, built_in.states(), spec, 20);
}

TEST_F(CudaStepper, AReplayedGraphTakesNewSteps) {
  const auto replay_three_times = [this](Stepper<float, schemes::Tamed>& stepper, float* states) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    steps_of_own_well<float>(5)(stepper, states);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
    for (int i = 0; i < 3; ++i) ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  };
  for (const Spec& spec : {well(33, 31, Backend::cpu), well(20001, 2, Backend::cpu)}) {
    const std::vector<double> start = Ensemble(spec).states();
    const std::vector<double> straight = advanced<float>(spec, start, steps_of_own_well<float>(15));
    EXPECT_EQ(advanced<float>(spec, start, replay_three_times), straight);
  }
}

TEST_F(CudaStepper, ChainsThatSpanBlocksAgreeWithTheCpuInEveryWave) {
  const Spec spec = well(40001, gpu_is_slow() ? 9 : 300, Backend::cpu);
  Ensemble on_cpu(spec);
  const std::vector<double> on_gpu = advanced<float>(spec, on_cpu.states(), steps_of_own_well<float>(3));
  on_cpu.advance(3);
  expect_same_to_rounding(on_gpu, on_cpu.states(), spec, 3);
}

TEST_F(CudaStepper, ASchemeWithParametersAndVelocitiesAgreesWithTheCpu) {
  Spec spec = well(33, 31, Backend::cpu);
  spec.scheme = {"baoab", {{"friction", 2}}};
  Ensemble on_cpu(spec);
  const backend::OwnedMatrix states(*device, backend::extents(31, 33, sizeof(float)));
  upload(*device, on_cpu.states(), states.view());
  Stepper<float, schemes::Baoab> stepper({.dim = 33, .chains = 31, .step_size = spec.step_size, .seed = spec.seed},
                                         stream, {2});
  for (const int steps : {3, 4})
    stepper.advance_async(states.view().as<float>(), OwnWell{{}, one->get()}, steps, stream);
  EXPECT_EQ(stepper.divergence(stream).count, 0);
  on_cpu.advance(7);
  expect_same_to_rounding(download(*device, states.view()), on_cpu.states(), spec, 7);
}

TEST_F(CudaStepper, RefusesABadOption) {
  const ChainOptions options{.dim = 0, .chains = 1, .step_size = 0.1};
  EXPECT_THAT(refusal_of([&] { return Stepper<float>(options, stream); }), testing::HasSubstr("dim = 0"));
}

__global__ void philox_kernel(const plain::Block* counters, Seed seed, double* words) {
  const uint4 out = curand_Philox4x32_10(reinterpret_cast<const uint4*>(counters)[threadIdx.x],
                                         make_uint2(Word(seed), Word(seed >> 32U)));
  const Word parts[] = {out.x, out.y, out.z, out.w};
  for (int i = 0; i < 4; ++i) words[4 * threadIdx.x + i] = parts[i];
}

// The SIMD generator is held to the same plain one.
TEST_F(CudaStepper, CurandsPhiloxIsThePlainOneBitForBit) {
  const Seed seed = 0xfedcba9876543210;
  std::mt19937 random(8);
  std::vector<plain::Block> counters(256);
  std::vector<double> expected;
  for (plain::Block& counter : counters) {
    for (Word& word : counter) word = Word(random());
    for (const Word word : plain::philox(counter, seed)) expected.push_back(word);
  }
  const backend::Uploaded on_device(*device, counters);
  const backend::OwnedMatrix words(*device, backend::extents(1024));
  philox_kernel<<<1, 256, 0, stream>>>(on_device.get(), seed, words.view().as<double>());
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(download(*device, words.view()), expected);
}

/// The words nearest to each end of the radius's range.
__global__ void extreme_normals_kernel(float* out) {
  const int i = int(threadIdx.x);
  out[i] = box_muller(float(0x7fffffff - 128 * i), 0.0F, 1.0F).second;
  out[256 + i] = box_muller(float(i - 128), -1.0F, 1.0F).second;
}

TEST_F(CudaStepper, ExtremeWordsGiveFiniteNormals) {
  const backend::OwnedMatrix normals(*device, backend::extents(512, 1, sizeof(float)));
  extreme_normals_kernel<<<1, 256, 0, stream>>>(normals.view().as<float>());
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_THAT(download(*device, normals.view()), testing::Each(testing::AllOf(testing::Ge(0), testing::Le(6.661))));
}

TEST_F(CudaStepper, AGeneralFunctorRunsAsItsFormulaDoes) {
  const Component formula{
      "formula", {{"energy", "sum(j, 0, 2, (x[j]^2 - 1)^2/4) + ((x[0]-x[1])^2 + (x[1]-x[2])^2 + (x[2]-x[0])^2)/2"}}};
  const Spec spec{.potential = formula,
                  .chains = 130,
                  .step_size = 0.01,
                  .backend = Backend::cuda,
                  .precision = Precision::float32};
  Ensemble ensemble(spec);
  const backend::OwnedMatrix states(*device, backend::extents(130, 3, sizeof(float)));
  upload(*device, ensemble.states(), states.view());
  Stepper<float, schemes::Ula, General> stepper({.dim = 3, .chains = 130, .step_size = 0.01}, stream);
  stepper.advance_async(states.view().as<float>(), Lattice{}, 5, stream);
  EXPECT_EQ(stepper.divergence(stream).count, 0);
  ensemble.advance(5);
  expect_same_to_rounding(download(*device, states.view()), ensemble.states(), spec, 5);
}

}  // namespace
}  // namespace mixula::test
