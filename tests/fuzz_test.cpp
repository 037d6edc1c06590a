// The fuzz targets on their samples, on small changes to those, and on inputs that once broke them.
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "io/open_file.hpp"
#include "support/backends.hpp"
#include "support/fuzz_targets.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

std::string fuzz_outcome(std::string_view target, std::string_view bytes) {
  return refusal_of([&] { fuzz_target(target).read(bytes); });
}

TEST(Fuzz, EverySampleIsAcceptedAndAChangedOneIsReadOrRefused) {
  std::mt19937 random(1);
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::string& sample : target.samples) {
      EXPECT_EQ(fuzz_outcome(target.name, sample), "(accepted)") << sample;
      for (int i = 0; i < 100; ++i) {
        const std::array draws{random(), random(), random(), random()};
        std::string changed = sample;
        changed.replace(draws[0] % sample.size(), draws[1] % 3, sample, draws[2] % sample.size(), draws[3] % 4);
        EXPECT_NO_THROW(fuzz_outcome(target.name, changed)) << testing::PrintToString(changed);
      }
    }
  }
}

TEST(Fuzz, ACheckpointWithRightChecksumsMayStillHoldNonsense) {
  const std::array<std::array<std::string_view, 3>, 6> changes{{
      {R"("precision")", R"("precisiom")", "precision = auto"},
      {R"("step_size":0.1)", R"("step_size":-1)", "step_size = -1"},
      {R"("step":12)", R"("step":-12)", "step = -12"},
      {R"("opening_step":0)", R"("opening_step":13)", "opening_step = 13"},
      {R"("draws":0)", R"("draws":-1)", "draws = -1"},
      {R"("trajectory_frames":0)", R"("trajectory_frames":-1)", "trajectory_frames = -1"},
  }};
  for (const auto& [from, to, reason] : changes) {
    std::string input = fuzz_target("checkpoint").samples.front();
    input.replace(input.find(from), from.size(), to);
    EXPECT_THAT(fuzz_outcome("checkpoint", input), HasSubstr(reason));
  }
  // One chain, no section and two arrays, whose rows add up to the right size.
  constexpr std::array<std::int64_t, 5> negative_row{1, std::int64_t{2} << 32, 4000, -3996, 0};
  EXPECT_THAT(fuzz_outcome("checkpoint", std::string("0\10").append(io::bytes_of(negative_row))),
              HasSubstr("its arrays do not fill it"));
}

}  // namespace
}  // namespace mixula::test
