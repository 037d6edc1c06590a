#include <gmock/gmock.h>

#include "support/backends.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string usual = R"(dim = 3
steps = 10
step_size = 0.01
backend = "cpu"
potential = { name = "power-mix", exponents = [2.5, 3], weights = [1, 0.5] }
)";

class SpecFile : public testing::Test {
 protected:
  [[nodiscard]] Spec load(const std::string& text, const std::vector<Setting>& settings = {}) const {
    return load_spec(scratch.write("spec.toml", text), settings);
  }

  Scratch scratch;
};

TEST_F(SpecFile, HasTheDocumentedDefaults) {
  const Spec spec = load(usual);
  EXPECT_EQ(spec.chains, 4096);
  EXPECT_EQ(spec.seed, 0);
  EXPECT_EQ(spec.scheme.name, "ula");
  EXPECT_EQ(spec.init.name, "gaussian");
  EXPECT_EQ(std::get<std::int64_t>(spec.measure_at), 20);
  EXPECT_THAT(spec.metrics, ElementsAre("r2", "kl", "w2"));
}

TEST_F(SpecFile, ReadsAsPeopleSaveIt) {
  const Spec spec = load(
      "\xEF\xBB\xBF# caf\xC3\xA9\r\ndim = 1e3\r\nsteps = 1_000\r\nstep_size = 1\r\nscheme = 'tamed'\r\n"
      "[potential]\r\nname = \"power-mix\"\r\nexponents = 3");
  EXPECT_EQ(spec.dim, 1000);
  EXPECT_EQ(spec.steps, 1000);
  EXPECT_EQ(spec.step_size, 1);
  EXPECT_EQ(spec.scheme.name, "tamed");
  EXPECT_THAT(spec.potential.parameters.at("exponents").values, ElementsAre(3));
}

TEST_F(SpecFile, SettingsOverrideItAsPeopleTypeThem) {
  const Spec spec = load(usual, {{"step_size", ".5"},
                                 {"chains", "1e4"},
                                 {"measure_at", "0, 5"},
                                 {"potential", "power-mix"},
                                 {"potential.exponents", "[2,4]"},
                                 {"init", "{name = 'point', at = -1}"},
                                 {"reference", "12, [a].npy"}});
  EXPECT_EQ(spec.step_size, 0.5);
  EXPECT_EQ(spec.chains, 10000);
  EXPECT_THAT(std::get<1>(spec.measure_at), ElementsAre(0, 5));
  EXPECT_THAT(spec.potential.parameters.at("exponents").values, ElementsAre(2, 4));
  EXPECT_THAT(spec.potential.parameters.at("weights").values, ElementsAre(1, 0.5));
  EXPECT_THAT(spec.init.parameters.at("at").values, ElementsAre(-1));
  EXPECT_EQ(spec.reference, "12, [a].npy");
  for (const char* list : {"kl,w2", "[kl, w2]", R"(["kl", "w2"])"}) {
    EXPECT_THAT(load(usual, {{"metrics", list}}).metrics, ElementsAre("kl", "w2"));
  }
}

TEST_F(SpecFile, AnotherNameDropsTheOldParameters) {
  EXPECT_TRUE(load(usual, {{"potential", "double-well"}}).potential.parameters.empty());
}

TEST_F(SpecFile, ItsReferenceIsRelativeToIt) {
  EXPECT_EQ(load(usual + "reference = 'draws.npy'").reference, scratch.path() / "draws.npy");
}

TEST_F(SpecFile, ABrokenFileIsRefusedWithThePlace) {
  EXPECT_THAT(refusal_of([&] { return load("dim = 3\nstep_size = 0,1\n"); }), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of([&] { return load("dim = 3\n"); }), HasSubstr("set potential, steps, step_size"));
  EXPECT_THAT(refusal_of([&] { return load_spec(scratch.path() / "absent.toml"); }), HasSubstr("absent.toml"));
}

TEST_F(SpecFile, ABadValueIsRefusedWithItsKeyAndValue) {
  const std::vector<std::pair<std::vector<Setting>, std::string>> cases{
      {{{"dim", "0"}}, "dim = 0"},
      {{{"dim", "2.5"}}, "dim = 2.5: must be a whole number"},
      {{{"dim", "ten"}}, "dim = 'ten'"},
      {{{"chains", "-1"}}, "chains = -1"},
      {{{"steps", "-1"}}, "steps = -1"},
      {{{"seed", "-1"}}, "seed = -1"},
      {{{"step_size", "-0.1"}}, "step_size = -0.1"},
      {{{"step_size", "nan"}}, "step_size = nan"},
      {{{"step_size", "0,1"}}, "must be a number"},
      {{{"step_decay", "2"}}, "step_decay = 2"},
      {{{"escape_radius", "0"}}, "escape_radius = 0"},
      {{{"beta", "0.5"}}, "beta = 0.5"},
      {{{"measure_at", "[5, 11]"}}, "measure_at = 11"},
      {{{"metrics", "kl,kl"}}, "metrics = kl"},
      {{{"potential.exponents", "[0, 3]"}}, "potential.exponents = [0, 3]"},
      {{{"potential.exponents", "[0.001, 0.002]"}}, "cannot be normalised"},
      {{{"potential.weights", "[1, -1]"}}, "cannot be normalised"},
      {{{"potential.weights", "[1]"}}, "potential.weights = [1]"},
      {{{"potential", "gen-gaussian"}, {"potential.p", "-1"}}, "potential.p = -1"},
      {{{"potential", "gaussian"}, {"potential.sigma", "0"}}, "potential.sigma = 0"},
      {{{"init.name", "point"}, {"init.at", "1,2"}}, "init.at = [1, 2]"},
      {{{"chains", "1e12"}, {"dim", "1e6"}}, "chains = 1000000000000, dim = 1000000"},
      {{{"stepsize", "1"}}, "'stepsize'; did you mean 'step_size'"},
      {{{"potential.exponent", "1"}}, "'exponent'; did you mean 'exponents'"},
      {{{"potential", "gausian"}}, "did you mean 'gaussian'"},
      {{{"scheme", "tame"}}, "did you mean 'tamed'"},
      {{{"scheme", "smoothed"}, {"scheme.p", "0.5"}}, "scheme.p = 0.5"},
      {{{"scheme", "baoab"}, {"scheme.friction", "0"}}, "scheme.friction = 0"},
      {{{"metrics", "sliced"}}, "did you mean 'sliced_w2'"},
      {{{"precision", "float46"}}, "unknown precision 'float46'"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT(refusal_of([&] { return Ensemble(load(usual, bad.first)); }), HasSubstr(bad.second));
  }
}

TEST_F(SpecFile, AStartNeedsNoNameToBeAdjusted) { EXPECT_EQ(load(usual, {{"init.sigma", "2"}}).init.name, "gaussian"); }

}  // namespace
}  // namespace mixula::test
