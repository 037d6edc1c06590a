// What a CUDA program may rely on: its memory, streams, devices and kernels.
#include <gmock/gmock.h>

#include <cmath>
#include <cuda/std/mdspan>
#include <future>
#include <mixula/cuda.cuh>
#include <numeric>
#include <span>

#include "cuda/check.hpp"
#include "cuda/handles.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

using gpu::check;
using gpu::current_device;
using testing::HasSubstr;

/// Defines a type, and keeps its text for NVRTC to compile.
#define MIXULA_WITH_TEXT(name, ...) \
  __VA_ARGS__;                      \
  constexpr const char* name = "#include <mixula/potentials/structure.hpp>\n" #__VA_ARGS__ ";"

// The built-in double-well again, without its gradient.
// clang-format off
MIXULA_WITH_TEXT(well_text, struct Well : mixula::Radial {
  template <class Real>
  MIXULA_HD Real energy(Real r2) const { return r2 * (Real(0.25) * r2 - Real(0.5)); }
});
// clang-format on

using WellStepper = Stepper<float, schemes::Mala>;

constexpr Index dim = 5;
constexpr Index chains = 301;
constexpr ChainOptions options{.dim = dim, .chains = chains, .step_size = 0.05, .seed = 4};

Spec well(Backend backend, const std::string& scheme = "mala") {
  return {.potential = {"double-well"},
          .scheme = {scheme},
          .dim = dim,
          .chains = chains,
          .step_size = options.step_size,
          .seed = options.seed,
          .backend = backend,
          .precision = Precision::float32};
}

/// A program's own memory and stream, on the current device.
struct Own {
  explicit Own(const std::vector<double>& values = Ensemble(well(Backend::cpu)).states(),
               unsigned flags = cudaStreamNonBlocking)
      : size(values.size()) {
    check(cudaStreamCreateWithFlags(&stream, flags), "cudaStreamCreateWithFlags");
    check(cudaMalloc(&x, size * sizeof(float)), "cudaMalloc");
    const std::vector<float> narrow(values.begin(), values.end());
    check(cudaMemcpyAsync(x, narrow.data(), size * sizeof(float), cudaMemcpyDefault, stream), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  }
  Own(const Own&) = delete;
  ~Own() {
    cudaFree(x);
    cudaStreamDestroy(stream);
  }

  std::vector<double> states() const {
    std::vector<float> narrow(size);
    check(cudaMemcpyAsync(narrow.data(), x, size * sizeof(float), cudaMemcpyDefault, stream), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
    return {narrow.begin(), narrow.end()};
  }

  std::size_t size;
  float* x = nullptr;
  cudaStream_t stream = nullptr;
};

std::vector<double> after_steps(int steps, Seed seed = options.seed) {
  const Own own;
  ChainOptions seeded = options;
  seeded.seed = seed;
  WellStepper stepper(seeded, own.stream);
  for (int step = 0; step < steps; ++step) stepper.advance_async(own.x, Well{}, 1, own.stream);
  return own.states();
}

class CudaLibrary : public testing::Test {
 protected:
  void SetUp() override { need_gpu(); }
};

TEST_F(CudaLibrary, AFunctorTakesTheSameStepsAsThePotentialSource) {
  const Scratch folder;
  Spec spec = well(Backend::cuda);
  spec.potential = {"source", {{"path", folder.write("well.hpp", well_text).string()}, {"type", "Well"}}};
  Ensemble as_source(spec);
  const Own own(as_source.states());
  WellStepper stepper(options, own.stream);
  stepper.advance_async(own.x, Well{}, 6, own.stream);
  as_source.advance(6);
  expect_same_to_rounding(own.states(), as_source.states(), spec, 6);

  std::vector<double> accepted(chains);
  ASSERT_EQ(cudaMemcpy(accepted.data(), stepper.accepted(), chains * sizeof(double), cudaMemcpyDefault), cudaSuccess);
  EXPECT_NEAR(std::reduce(accepted.begin(), accepted.end()) / (6 * chains), measured(as_source, "acceptance").value,
              1e-12);
}

TEST_F(CudaLibrary, StatesMayBeAPointerASpanOrAnMdspan) {
  const Own own;
  WellStepper stepper(options, own.stream);
  stepper.load(Well{});
  stepper.advance_async(own.x, Well{}, 1, own.stream);
  stepper.advance_async(std::span(own.x, own.size), Well{}, 1, own.stream);
  stepper.advance_async(cuda::std::mdspan(own.x, chains, dim), Well{}, 1, own.stream);
  EXPECT_EQ(own.states(), after_steps(3));
}

TEST_F(CudaLibrary, StatesOfAnotherShapeOrPlaceAreRefusedAndNoStepIsCounted) {
  const Own own;
  WellStepper stepper(options, own.stream);
  const auto refusal = [&](auto&& states) {
    return refusal_of([&] { stepper.advance_async(states, Well{}, 1, own.stream); });
  };
  using ByColumns = cuda::std::mdspan<float, cuda::std::dextents<int, 2>, cuda::std::layout_left>;
  EXPECT_THAT(refusal(std::span(own.x, own.size - 1)), HasSubstr("1504 numbers: must be chains x dim = 301 x 5"));
  EXPECT_THAT(refusal(cuda::std::mdspan(own.x, dim, chains)), HasSubstr("5 x 301 numbers: must be chains x dim"));
  EXPECT_THAT(refusal(ByColumns(own.x, chains, dim)), HasSubstr("must be row-major"));
  EXPECT_THAT(refusal(nullptr), HasSubstr("states = null"));
  int reads_host_memory = 0;
  ASSERT_EQ(cudaDeviceGetAttribute(&reads_host_memory, cudaDevAttrPageableMemoryAccess, 0), cudaSuccess);
  if (reads_host_memory == 0) {
    EXPECT_THAT(refusal(std::vector<float>(own.size)), HasSubstr("states = host memory"));
  }
  stepper.advance_async(own.x, Well{}, 1, own.stream);
  EXPECT_EQ(own.states(), after_steps(1));
}

// A global capture of a blocking stream fails on any allocation, wait, or use of the default stream.
TEST_F(CudaLibrary, EvenTheFirstAdvanceOnlyQueuesWorkOnItsStream) {
  const std::vector<double> start = Ensemble(well(Backend::cpu)).states();
  const Own own(start, cudaStreamDefault);
  WellStepper stepper(options, own.stream);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(own.stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  stepper.advance_async(own.x, Well{}, 2, own.stream);
  ASSERT_EQ(cudaStreamEndCapture(own.stream, &graph), cudaSuccess);
  EXPECT_EQ(own.states(), start);

  ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
  for (int i = 0; i < 2; ++i) ASSERT_EQ(cudaGraphLaunch(executable, own.stream), cudaSuccess);
  stepper.advance_async(own.x, Well{}, 1, own.stream);
  EXPECT_EQ(own.states(), after_steps(5));
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

std::vector<double> history_of_ensemble(Seed seed, Backend backend) {
  Spec spec = well(backend);
  spec.seed = seed;
  Ensemble ensemble(spec);
  std::vector<double> history;
  for (int leg = 0; leg < 4; ++leg) {
    ensemble.advance(2);
    for (const char* metric : {"r2", "w2"}) history.push_back(measured(ensemble, metric).value);
  }
  return history;
}

TEST_F(CudaLibrary, ThreadsDoNotDisturbEachOther) {
  const auto work = [](Seed seed) {
    return std::tuple{after_steps(20, seed), history_of_ensemble(seed, Backend::cuda),
                      history_of_ensemble(seed, Backend::cpu)};
  };
  auto other = std::async(std::launch::async, work, 2);
  const auto own = work(1);
  EXPECT_EQ(other.get(), work(2));
  EXPECT_EQ(own, work(1));
}

TEST_F(CudaLibrary, AnErrorNamesItsCallAndIsBlamedOnNothingElse) {
  const Own own;
  const ChainOptions vast{.dim = 1, .chains = max_chains, .step_size = 0.1};
  EXPECT_THAT([&] { return WellStepper(vast, own.stream); },
              testing::ThrowsMessage<CudaError>(HasSubstr("cudaMalloc failed")));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);

  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  WellStepper(options, own.stream).advance_async(own.x, Well{}, 1, own.stream);
  EXPECT_TRUE(Gauge<float>(own.x, {.dim = dim, .chains = chains}, own.stream).measure({"r2"})[0].value);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

struct Coordinate {
  int j;
  __device__ float operator()(Row<float> x) const { return x[j]; }
};

TEST_F(CudaLibrary, ObjectsKeepToTheirDeviceAndLeaveTheCurrentOneAlone) {
  int devices = 0;
  ASSERT_EQ(cudaGetDeviceCount(&devices), cudaSuccess);
  if (devices < 2) GTEST_SKIP() << "needs two GPUs";
  const std::vector<std::string> metrics{"energy", "w2"};
  Ensemble on_first(well(Backend::cuda));
  const Own own_on_first;
  ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
  std::optional<Ensemble> on_second(well(Backend::cuda));
  const Own own;
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  {
    WellStepper stepper(options, own.stream);
    Gauge<float> gauge(own.x, well(Backend::cuda), own.stream);
    EXPECT_THAT(refusal_of([&] { stepper.advance_async(own_on_first.x, Well{}, 1, own.stream); }),
                HasSubstr("states = memory of GPU 0: the stream belongs to GPU 1"));
    stepper.advance_async(own.x, Well{}, 3, own.stream);
    on_second->advance(3);
    on_first.advance(3);
    EXPECT_EQ(stepper.divergence(own.stream).count, 0);
    const std::vector<Estimate> expected = on_first.measure(metrics);
    EXPECT_NEAR(on_second->measure(metrics)[1].value.value(), expected[1].value.value(), 1e-5);
    EXPECT_NEAR(gauge.measure(metrics)[0].value.value(), expected[0].value.value(), 1e-4);
    EXPECT_TRUE(gauge.mean_of(Coordinate{0}).value);
    EXPECT_EQ(current_device(), 0);
  }
  on_second.reset();
  EXPECT_EQ(current_device(), 0);
  expect_same_to_rounding(own.states(), on_first.states(), on_first.spec(), 3);
}

void expect_same_estimates(const std::vector<Estimate>& actual, const std::vector<Estimate>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    SCOPED_TRACE(expected[i].metric);
    // Both measure the same float32 numbers; projections and energies round at 1e-7 of their size.
    EXPECT_NEAR(actual[i].value.value(), expected[i].value.value(), 1e-5 * (1 + std::abs(*expected[i].value)));
    EXPECT_EQ(actual[i].metric, expected[i].metric);
    EXPECT_EQ(actual[i].kind, expected[i].kind);
  }
}

TEST_F(CudaLibrary, AGaugeMeasuresQueuedStepsAsAnEnsembleWould) {
  const std::vector<std::string> metrics{"variance", "r2", "energy", "virial", "kl", "w2"};
  const Own own;
  WellStepper stepper(options, own.stream);
  Gauge<float> gauge(own.x, {.potential = {"double-well"}, .dim = dim, .chains = chains, .seed = options.seed},
                     own.stream);
  Ensemble ensemble(well(Backend::cuda));
  for (int leg = 0; leg < 2; ++leg) {
    stepper.advance_async(own.x, Well{}, 2, own.stream);
    const std::vector<Estimate> estimates = gauge.measure(metrics);
    ensemble.restore(own.states());
    expect_same_estimates(estimates, ensemble.measure(metrics));
    EXPECT_EQ(estimates.back().kind, Kind::lower_bound);
  }
}

TEST_F(CudaLibrary, AGaugeNeedsNoPotentialToCompareWithAFile) {
  const Scratch folder;
  const Own own({0, 1, 2, 3});
  Gauge<float> gauge(own.x, {.dim = 1, .chains = 4, .reference = folder.write_sample({5.5, 2.5, 4.5, 3.5}, 1)},
                     own.stream);
  EXPECT_NEAR(gauge.measure({"w2"})[0].value.value(), 2.5, 1e-6);

  Gauge<float> bare(own.x, {.dim = 1, .chains = 4}, own.stream);
  EXPECT_THAT(refusal_of([&] { return bare.measure({"kl"}); }), HasSubstr("potential or its reference"));
  EXPECT_THAT(refusal_of([&] { return bare.measure({"energy"}); }), HasSubstr("needs the spec's potential"));
  EXPECT_THAT(refusal_of([&] { return bare.measure({"acceptance"}); }), HasSubstr("needs the chains' past"));
}

TEST_F(CudaLibrary, AnObservableHasItsMeanAndStandardError) {
  const Own own({9, 1, 9, 2, 9, 6});
  const Estimate second = Gauge<float>(own.x, {.dim = 2, .chains = 3}, own.stream).mean_of(Coordinate{1});
  EXPECT_DOUBLE_EQ(second.value.value(), 3);
  EXPECT_DOUBLE_EQ(second.standard_error.value(), std::sqrt(7.0 / 3));
}

TEST_F(CudaLibrary, AGaugeGivesNoValueOnceAChainHasDiverged) {
  const Own own({9, 1, std::nan(""), 2, 9, 6});
  Gauge<float> gauge(own.x, {.dim = 2, .chains = 3}, own.stream);
  for (const Estimate& estimate : {gauge.mean_of(Coordinate{1}), gauge.measure({"mean"})[1]}) {
    EXPECT_FALSE(estimate.value);
    EXPECT_EQ(estimate.method, "diverged");
  }
}

/// Threads take the chains backwards, in a grid that no Stepper would use.
template <int Dim, class Potential, class Scheme>
__global__ void own_steps_kernel(float* states, Potential potential, Scheme scheme, int steps, double step_size,
                                 Seed seed) {
  const Index chain = chains - 1 - (blockIdx.y * blockDim.x + threadIdx.x);
  if (chain < 0) return;
  float x[Dim];
  for (int j = 0; j < Dim; ++j) x[j] = states[chain * Dim + j];
  for (int step = 0; step < steps; ++step) take_step(x, potential, step_size, {seed, chain, step}, scheme);
  for (int j = 0; j < Dim; ++j) states[chain * Dim + j] = x[j];
}

template <int Dim, class Potential, class Scheme>
void expect_steps_of_an_ensemble(const Component& named, const Potential& potential, const std::string& scheme_name,
                                 const Scheme& scheme) {
  SCOPED_TRACE(named.name + ", " + scheme_name);
  Spec spec = well(Backend::cpu, scheme_name);
  spec.potential = named;
  spec.dim = Dim;
  spec.step_size = 0.01;
  Ensemble ensemble(spec);
  const Own own(ensemble.states());
  own_steps_kernel<Dim><<<dim3(1, 7), 50, 0, own.stream>>>(own.x, potential, scheme, 4, spec.step_size, spec.seed);
  ensemble.advance(4);
  expect_same_to_rounding(own.states(), ensemble.states(), spec, 4);
}

TEST_F(CudaLibrary, AStepInOnesOwnKernelIsThatOfAnEnsemble) {
  const Component named{"double-well"};
  expect_steps_of_an_ensemble<1>(named, Well{}, "ula", schemes::Ula{});
  expect_steps_of_an_ensemble<3>(named, Well{}, "tamed", schemes::Tamed{});
  expect_steps_of_an_ensemble<8>(named, Well{}, "leimkuhler-matthews", schemes::LeimkuhlerMatthews{});
  expect_steps_of_an_ensemble<5>(named, Well{}, "smoothed", schemes::Smoothed{});
  expect_steps_of_an_ensemble<6>({"funnel", {{"sigma", 1}}}, potentials::Funnel{{}, 1}, "mala", schemes::Mala{});
}

__global__ void own_euler_kernel(float* states, float eta, Seed seed) {
  const int j = int(threadIdx.x);
  float& x = states[blockIdx.x * dim + j];
  x += std::sqrt(2 * eta) * step_noise<float>({seed, blockIdx.x, 7}, j / 4).at[j % 4] - eta * x;
}

TEST_F(CudaLibrary, NoiseInOnesOwnKernelIsThatOfAnEnsemble) {
  Spec spec = well(Backend::cpu, "ula");
  spec.potential = {"gaussian"};
  Ensemble ensemble(spec);
  ensemble.advance(7);
  const Own own(ensemble.states());
  own_euler_kernel<<<chains, dim, 0, own.stream>>>(own.x, float(spec.step_size), spec.seed);
  ensemble.advance(1);
  expect_same_to_rounding(own.states(), ensemble.states(), spec, 1);
}

__global__ void count_accepted_kernel(float* accepted, double step_size) {
  float x[2] = {1, 0};
  accepted[threadIdx.x] = float(take_step(x, Well{}, step_size, {1, threadIdx.x, 0}, schemes::Mala{}));
  accepted[64 + threadIdx.x] = float(x[1] != 0);
}

TEST_F(CudaLibrary, AStepTellsWhetherItMoved) {
  const Own own(std::vector<double>(128));
  count_accepted_kernel<<<1, 64, 0, own.stream>>>(own.x, 0.5);
  const std::vector<double> both = own.states();
  const std::vector<double> told(both.begin(), both.begin() + 64);
  EXPECT_EQ(told, std::vector<double>(both.begin() + 64, both.end()));
  EXPECT_THAT(told, testing::IsSupersetOf({0.0, 1.0}));
}

}  // namespace
}  // namespace mixula::test
