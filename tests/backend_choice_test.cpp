// backend = auto, and what a run asks of a card.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "study/workload.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const backend::Throughput h100 = backend::throughput_of_card(132, 2);
const backend::Throughput t4 = backend::throughput_of_card(40, 32);

bool takes(const backend::Throughput& card, const Spec& spec) {
  constexpr int cores = 16;
  const auto work = study::Workload::of_run(model::resolve(spec), spec.steps);
  return study::gpu_start_seconds + work.seconds_on_gpu(card) < work.seconds_on_cpu(cores);
}

TEST(Workload, ACardIsForWorkThatIsLongAndWideAndInAPrecisionThatItIsGoodAt) {
  Spec spec{.potential = {"power-mix"}, .dim = 100, .steps = 1000, .step_size = 0.001};
  EXPECT_FALSE(takes(h100, spec));
  spec.steps = 1'000'000;
  EXPECT_TRUE(takes(h100, spec));
  EXPECT_TRUE(takes(t4, spec));
  spec.precision = Precision::float64;
  EXPECT_TRUE(takes(h100, spec));
  EXPECT_FALSE(takes(t4, spec));
  EXPECT_FALSE(takes(h100, {.potential = {"gaussian"}, .dim = 2, .chains = 1, .steps = 1 << 30, .step_size = 0.1}));
}

TEST(AutomaticBackend, ASmallJobNeverLoadsCuda) {
  const Scratch scratch;
  const std::string file = scratch.write_sample({0, 1, 2, 3, 5, 8}, 1).string();
  const std::string keys = " --potential gaussian --dim 10 --steps 100 --step-size 0.1";
  const Variable tracing("LD_DEBUG", "files");
  for (const std::string& job :
       {"run" + keys, "sweep --set sweep.seed=[1,2]" + keys, fmt::format("compare {0} {0}", file)}) {
    const Outcome outcome = Program(job).wait();
    EXPECT_EQ(outcome.status, 0) << job;
    EXPECT_THAT(outcome.err, HasSubstr("libmixula.so"));
    EXPECT_THAT(outcome.err, Not(testing::ContainsRegex("libmixula_cuda|libnvrtc"))) << job;
  }
}

class CudaChoice : public testing::Test {
 protected:
  void SetUp() override { need_gpu(); }

  /// It is long enough for a card, and the tests take few of its steps.
  static Spec long_run(std::int64_t chains = 256) {
    return {
        .potential = {"gaussian"}, .dim = 64, .chains = chains, .steps = 10'000'000, .step_size = 0.01, .threads = 1};
  }

  [[nodiscard]] nlohmann::json statistics_of(const std::string& job) const {
    std::filesystem::remove(scratch.path() / "statistics");
    const Variable file("PTXRUN_STATS_FILE", scratch.path() / "statistics");
    const Outcome outcome = Program(job).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(read_file(scratch.path() / "statistics"));
  }

  Scratch scratch;
};

TEST_F(CudaChoice, ALongRunTakesTheCardAndAResumedOneKeepsItsBackEnd) {
  const auto checkpoint = scratch.path() / "checkpoint";
  Spec spec = long_run();
  Ensemble(spec).checkpoint(checkpoint);
  spec.steps = 1;
  EXPECT_EQ(Ensemble(spec).spec().backend, Backend::cpu);
  EXPECT_EQ(Ensemble(spec, checkpoint).spec().backend, Backend::cuda);
  Ensemble(spec).checkpoint(checkpoint);
  EXPECT_EQ(Ensemble(long_run(), checkpoint).spec().backend, Backend::cpu);
}

TEST_F(CudaChoice, ARunThatLostItsCardSaysSoUntilItIsToldToUseTheCpu) {
  for (const std::string kept : {"--no-checkpoint", "--checkpoint-every=1000"}) {
    const Scratch out;
    const std::string job = "run --potential gaussian --dim 2 --chains 64 --step-size 0.1 --metrics r2 --no-report " +
                            kept + " --out " + out.path().string();
    ASSERT_EQ(Program(job + " --steps 2 --backend cuda").wait().status, 0);
    EXPECT_EQ(Program(job + " --steps 4 --resume").wait().status, 0);
    EXPECT_EQ(nlohmann::json::parse(read_file(out.path() / "run.json")).at("backend"), "cuda");
    const Variable hidden("CUDA_VISIBLE_DEVICES", "");
    EXPECT_THAT(Program(job + " --steps 6 --resume").wait().err, HasSubstr("begun on a GPU"));
    EXPECT_EQ(Program(job + " --steps 6 --resume --backend cpu").wait().status, 0);
  }
}

TEST_F(CudaChoice, AFullCardLeavesARunAndASweepToTheCpu) {
  if (std::getenv("PTXRUN") == nullptr) GTEST_SKIP() << "only the emulated card can be made small";
  const Variable small("PTXRUN_MEMORY", "1M");
  for (const std::string job : {"run", "sweep --set sweep.seed=[1]"}) {
    const Outcome outcome = Program(job +
                                    " --potential gaussian --dim 128 --steps 3000 --step-size 0.01 --threads 1 "
                                    "--metrics r2 --measure-at 2")
                                .wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("the GPU has 0.001"));
  }
}

TEST_F(CudaChoice, WritingResultsTakesFewCopies) {
  if (std::getenv("PTXRUN") == nullptr) GTEST_SKIP() << "the counts come from ptxrun";
  const nlohmann::json counts = statistics_of(
      "run --backend cuda --potential power-mix --dim 10 --chains 256 --steps 30 --step-size 0.01 "
      "--no-report --out " +
      (scratch.path() / "out").string());
  EXPECT_LT(counts.at("device_to_host").at("count"), 150);
}

}  // namespace
}  // namespace mixula::test
