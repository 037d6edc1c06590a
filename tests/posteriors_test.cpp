// Public posteriors, against the moments that others computed for them. The data are not part of the project.
#include <gmock/gmock.h>

#include <cmath>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/shared_data.hpp"

namespace mixula::test {
namespace {

class Posterior : public testing::TestWithParam<const char*> {
 protected:
  /// `names` are the reference's, in the order of the coordinates.
  static void expect_reference(const std::filesystem::path& folder, const std::string& potential,
                               const std::vector<std::string>& names) {
    const Scratch scratch;
    const std::string text =
        potential + "\npreconditioner = 'dense'\nstep_size = 'auto'\nchains = 16384\nbackend = 'cpu'\n";
    Ensemble ensemble(load_spec(scratch.write("spec.toml", text), {{"scheme", GetParam()}}));
    EXPECT_THAT(ensemble.warnings(), testing::IsEmpty());
    ensemble.advance(ensemble.spec().steps);
    const std::vector<Estimate> found = ensemble.measure({"mean", "variance"});
    ASSERT_EQ(found.size(), 2 * names.size());
    const std::vector<CsvRow> rows = read_csv(folder / "reference_summary.csv");
    for (std::size_t j = 0; j < names.size(); ++j) {
      const auto row =
          std::ranges::find(rows, names[j], [](const CsvRow& candidate) { return candidate.text("name"); });
      ASSERT_NE(row, rows.end()) << names[j];
      const std::string prefix = row->cells.contains("quadrature_sd") ? "quadrature_" : "";
      const double sd = row->number(prefix + "sd");
      EXPECT_NEAR(Figures(found[j]).value, row->number(prefix + "mean"), 0.05 * sd) << names[j];
      EXPECT_NEAR(std::sqrt(Figures(found[names.size() + j]).value), sd, 0.05 * sd) << names[j];
    }
  }

  static std::vector<std::string> numbered(const std::string& stem, int count) {
    std::vector<std::string> names;
    for (int j = 1; j <= count; ++j) names.push_back(stem + std::to_string(j));
    return names;
  }
};

TEST_P(Posterior, GermanCredit) {
  const auto folder = shared_data("german-credit");
  if (!folder) GTEST_SKIP() << "german-credit is not in the shared data";
  std::vector<std::string> names = numbered("w_", 24);
  names.insert(names.begin(), "w_25");
  expect_reference(*folder,
                   "steps = 100\npotential = { name = 'regression', family = 'logistic', response = 'y', standardise = "
                   "true, prior = 'normal', data = '" +
                       (*folder / "data.csv").string() + "' }",
                   names);
}

TEST_P(Posterior, KidIq) {
  const auto folder = shared_data("kidiq");
  if (!folder) GTEST_SKIP() << "kidiq is not in the shared data";
  expect_reference(*folder,
                   "steps = 200\npotential = { name = 'regression', family = 'linear', response = 'kid_score', "
                   "sigma_prior = 'half-cauchy', sigma_prior_scale = 2.5, data = '" +
                       (*folder / "data.csv").string() + "' }",
                   {"beta_1", "beta_2", "beta_3", "log_sigma"});
}

TEST_P(Posterior, EightSchools) {
  const auto folder = shared_data("eight-schools");
  if (!folder) GTEST_SKIP() << "eight-schools is not in the shared data";
  std::string effects;
  std::string errors;
  for (const CsvRow& row : read_csv(*folder / "data.csv")) {
    effects += row.text("y") + ",";
    errors += row.text("sigma") + ",";
  }
  std::vector<std::string> names = numbered("eta_", 8);
  names.insert(names.end(), {"mu", "log_tau"});
  expect_reference(*folder,
                   "steps = 5000\npotential = { name = 'formula', y = [" + effects + "], sigma = [" + errors +
                       "], energy = 'sum(j, 0, 7, x[j]^2/2 + (y[j] - x[8] - exp(x[9])*x[j])^2 / (2*sigma[j]^2)) + "
                       "x[8]^2/50 + log(1 + exp(2*x[9])/25) - x[9]' }",
                   names);
}

INSTANTIATE_TEST_SUITE_P(, Posterior, testing::Values("ula", "mala"),
                         [](const auto& scheme) { return std::string(scheme.param); });

}  // namespace
}  // namespace mixula::test
