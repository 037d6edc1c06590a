#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "backend/memory.hpp"
#include "cpu/cpu_device.hpp"
#include "gpu/runtime.hpp"
#include "metrics/measurer.hpp"
#include "model/draws.hpp"
#include "support/backends.hpp"
#include "support/clouds.hpp"
#include "support/program.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

double peak_of(const std::string& flags) {
  const Outcome outcome =
      Program("run --backend cpu --threads 2 --precision float32 --step-size 0.001 " + flags).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.peak_bytes;
}

TEST(HostMemory, DoesNotDependOnSteps) {
  const std::string flags = "--potential power-mix --dim 100 --chains 262144 --measure-at 3 --steps ";
  EXPECT_NEAR(peak_of(flags + "2"), peak_of(flags + "200"), 4e6);
}

TEST(HostMemory, AdvancingNeedsTheStateAndLittleMore) {
  for (const auto& [dim, chains] : {std::pair{1'000'000, 40}, std::pair{1000, 40'000}, std::pair{2, 20'000'000}}) {
    const std::string size = " --dim " + std::to_string(dim) + " --chains " + std::to_string(chains);
    EXPECT_LE(peak_of("--potential power-mix --init target --steps 2 --metrics [] " + size), 160e6 + 64e6) << dim;
  }
}

TEST(HostMemory, MeasuringStaysWithinItsAllowance) {
  const std::string flags = "--potential gen-gaussian --dim 100 --chains 1000000 --steps 0 --metrics ";
  const double advancing = peak_of(flags + "[]");
  EXPECT_LE(peak_of(flags + "mean,variance,r2,energy,kl,w2") - advancing, 256e6);
  EXPECT_LE(peak_of(flags + "kl,sliced_w2 --directions 16") - advancing, 400e6 + 256e6);
}

TEST(HostMemory, MeasuringAMillionDimensionsStaysWithinItToo) {
  const std::string flags = "--potential gaussian --dim 1000000 --chains 4 --steps 0 --metrics ";
  EXPECT_LE(peak_of(flags + "r2,energy,kl,w2,sliced_w2") - peak_of(flags + "[]"), 16e6 + 256e6);
}

class Memory : public OnEachPlatform {
 protected:
  [[nodiscard]] static std::unique_ptr<backend::Device> device() {
    return GetParam().backend == Backend::cuda ? gpu::make_device() : cpu::make_device(0);
  }
};

// Drawing, stepping and measuring each reach the last chain. An emulator or a sanitizer gets a small ensemble.
TEST_P(Memory, ChainsPastTwoToThe31CoordinatesAreSteppedAndMeasured) {
  Spec spec = here({.potential = {"power-mix"}, .dim = 1000, .chains = sized(2'200'000, 300), .step_size = 0.001});
  const model::Problem problem = model::resolve(spec);
  const std::unique_ptr<backend::Device> place = device();
  const backend::Matrix extents = backend::extents(spec.chains, spec.dim, problem.scalar_bytes());
  const double needed = 1.25 * double(extents.bytes());
  if (place->free_bytes() < needed) GTEST_SKIP() << "2^31 coordinates need " << needed / 1e9 << " GB of free memory";

  const backend::OwnedMatrix states(*place, extents);
  model::draw_start(*place, problem, states.view(), 0);
  place->stepping()
      .make_sampler(states.view(), {problem.target.functor, problem.scheme.functor}, problem.chain_options())
      ->advance(1);
  const backend::Matrix last_row = states.view().row_range(spec.chains - 1, 1);
  const std::vector<double> last = download(*place, last_row);

  // One huge value outweighs the other chains, whose coordinates are about 1 in size.
  const auto chains = double(spec.chains);
  std::vector<double> spike(spec.dim);
  spike.back() = 1e4 * chains;
  upload(*place, spike, last_row);
  metrics::Measurer measurer(*place, problem.spec, metrics::Side::of(states.view()), {}, std::nullopt);
  const std::vector<Estimate> estimates = measurer.measure({"mean", "r2"}, 1);
  EXPECT_NEAR(Figures(estimates.at(spec.dim - 1)).value, 1e4, 1);
  EXPECT_NEAR(Figures(estimates.back()).value / (1e8 * chains), 1, 1e-5);

  spec.first_chain = spec.chains - 1;
  spec.chains = 1;
  Ensemble lone(spec);
  lone.advance(1);
  expect_same_to_rounding(last, lone.states(), spec, 2);
}

MIXULA_ON_EACH_PLATFORM(Memory);

class CudaMemory : public testing::Test {
 protected:
  void SetUp() override { need_gpu(); }
};

TEST_F(CudaMemory, NothingIsAllocatedAfterTheFirstMeasurement) {
  if (std::getenv("PTXRUN") == nullptr) GTEST_SKIP() << "a real card's free memory moves with other processes";
  const std::unique_ptr<backend::Device> gauge = gpu::make_device();
  const std::vector<std::string> metrics{"variance", "energy", "kl", "w2", "sliced_w2"};
  const Spec spec{
      .potential = {"gen-gaussian"}, .dim = 33, .step_size = 0.01, .backend = Backend::cuda, .directions = 4};
  // The first ensemble loads the kernels, which take memory of their own.
  ASSERT_FALSE(Ensemble(spec).measure(metrics).empty());

  const double before = gauge->free_bytes();
  const double state = 4096 * 33 * 4;
  Ensemble ensemble(spec);
  ensemble.advance(2);
  ASSERT_EQ(ensemble.divergence().count, 0);
  EXPECT_LE(before - gauge->free_bytes(), state + 64e6);
  ASSERT_FALSE(ensemble.measure(metrics).empty());
  const double settled = gauge->free_bytes();
  EXPECT_LE(before - settled, 2 * state + 256e6);
  ensemble.advance(20);
  ASSERT_FALSE(ensemble.measure(metrics).empty());
  EXPECT_EQ(gauge->free_bytes(), settled);
}

/// What ptxrun counts in a run with every metric. The reference is the smaller sample, and so sets the number of bins.
nlohmann::json statistics_of(int chains, const std::string& measure_at) {
  std::string metrics;
  for (const CatalogEntry& entry : catalog().metrics) metrics += std::string(entry.name) + ",";
  const Scratch scratch;
  const Variable file("PTXRUN_STATS_FILE", scratch.path() / "statistics");
  const Outcome outcome =
      Program(
          "run --backend cuda --precision float32 --potential mixture --set potential.centres=[-1,1] --dim 2 --steps 2 "
          "--step-size 0.1 --burn-in 0 --thin 1 --directions 4 --subsample 6 --chains " +
          std::to_string(chains) + " --measure-at " + measure_at + " --metrics " + metrics + " --reference " +
          scratch.write_sample(normal_points(200, 2, 1).values, 2).string())
          .wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(read_file(scratch.path() / "statistics"));
}

TEST_F(CudaMemory, ALaterMeasurementAllocatesNothingAndCopiesOnlyResults) {
  if (std::getenv("PTXRUN") == nullptr) GTEST_SKIP() << "the counts come from ptxrun";
  const auto copied_by_a_later_one = [](int chains) {
    const nlohmann::json once = statistics_of(chains, "[2]");
    const nlohmann::json twice = statistics_of(chains, "[1,2]");
    EXPECT_EQ(twice.at("device_allocations"), once.at("device_allocations"));
    EXPECT_EQ(twice.at("pinned_allocations"), once.at("pinned_allocations"));
    return double(twice.at("device_to_host").at("bytes")) - double(once.at("device_to_host").at("bytes"));
  };
  const double of_few = copied_by_a_later_one(512);
  EXPECT_GT(of_few, 0);
  // Less than a float for each added chain. It is not zero, since sinkhorn's iterations follow the data, and a sketch
  // of order statistics grows towards its 129 ranks.
  EXPECT_LT(copied_by_a_later_one(2048) - of_few, 4 * (2048 - 512));
}

}  // namespace
}  // namespace mixula::test
