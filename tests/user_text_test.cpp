// Names that look like code stay text, from the files that hold them to the files that a run writes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "io/csv_text.hpp"
#include "io/run_record.hpp"
#include "support/backends.hpp"
#include "support/pages.hpp"
#include "support/sweeps.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class UserText : public testing::Test {
 protected:
  void SetUp() override { need_gnuplot(); }

  [[nodiscard]] fs::path write_data(const std::string& file) const {
    std::string text;
    for (const std::string& name : names) {
      text += '"';
      for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
      text += "\",";
    }
    text += "y\n";
    for (int i = 1; i < 30; ++i) {
      for (std::size_t j = 1; j <= names.size(); ++j) text += fmt::format("{:.4f},", std::sin(double(j) * i * i));
      text += fmt::format("{}\n", i % 2);
    }
    return folder.write(file, text);
  }

  /// Nothing was run, no page or figure has a script, and no cell is a spreadsheet's formula.
  void expect_only_text() const {
    EXPECT_FALSE(fs::exists("ran"));
    for (const fs::path& file : fs::recursive_directory_iterator(folder.path())) {
      EXPECT_NE(file.filename(), "ran");
      if (file.extension() == ".html" || file.extension() == ".svg") {
        EXPECT_THAT(read_file(file), testing::Not(HasSubstr("<script"))) << file;
      } else if (file.extension() == ".csv" && file.parent_path() != folder.path()) {
        EXPECT_THAT(read_file(file), testing::Not(testing::ContainsRegex("[,\n]\"?[=@+]"))) << file;
      }
    }
  }

  [[nodiscard]] std::set<std::string> column_of(const char* file, std::string_view column) const {
    std::set<std::string> cells;
    io::read_csv(out / file, [&](const io::CsvRow& row) { cells.insert(row.text(column)); });
    return cells;
  }

  const std::vector<std::string> names{"=1+1", "<script>alert(\"x\")</script>", "'`touch ran`", "größe θ", "@a,b"};
  const std::string awkward = "-'\"`touch ran` $(touch ran) <script>é";
  Scratch folder;
  fs::path out = folder.path() / awkward;
};

TEST_F(UserText, ColumnFileAndFolderNamesSurviveARunAndAComparison) {
  const fs::path data = write_data(awkward + ".csv");
  const Component regression{
      "regression",
      {{"data", data.string()}, {"family", "logistic"}, {"response", "y"}, {"prior", "normal"}, {"intercept", false}}};
  const Spec spec{.potential = regression,
                  .chains = 64,
                  .steps = 2,
                  .step_size = 0.01,
                  .backend = Backend::cpu,
                  .precision = Precision::float64,
                  .metrics = {"mean"}};
  ASSERT_EQ(run(spec, {.out = out}).report.problem, "");
  EXPECT_EQ(io::read_record(out / "run.json").coordinates, names);
  EXPECT_THAT(column_of("marginals.csv", "variable"), testing::Contains(names[0]));
  EXPECT_THAT(read_file(out / "report.html"), testing::AllOf(HasSubstr("größe θ"), HasSubstr("&#60;script&#62;alert")));
  expect_only_text();

  const fs::path plain = folder.write("plain.csv", "a,b,c,d,e,f\n1,2,3,4,5,6\n2,1,4,3,6,5\n7,7,7,7,7,0\n");
  static_cast<void>(compare({plain}, {.path = data, .by_place = true},
                            {.metrics = {"sliced_w2"}, .backend = Backend::cpu, .out = out, .force = true}));
  EXPECT_THAT(column_of("metrics.csv", "method"), testing::Contains(HasSubstr(names[1])));
  expect_only_text();
}

TEST_F(UserText, SweptValuesSurviveASweep) {
  Sweep grid = sweep_from(
      "chains = 64\nsteps = 2\nstep_size = 0.001\nprecision = 'float64'\nmetrics = 'r2'\n"
      "potential = {name = 'regression', family = 'linear', sigma = 1, predictors = 'y'}");
  grid.base.potential.parameters["data"] = write_data(awkward + ".csv").string();
  grid.axes = {{"potential.response", {}}};
  for (const std::string& name : names) grid.axes[0].values.push_back(fmt::format("'''{}'''", name));
  ASSERT_EQ(sweep(grid, {.out = out}).report.problem, "");
  for (const char* file : {"metrics.csv", "cells.csv"}) {
    EXPECT_THAT(column_of(file, "potential.response"), testing::UnorderedElementsAreArray(names));
  }
  expect_only_text();
}

TEST_F(UserText, NoneReachesGeneratedCodeOrAShell) {
  const auto outcome = [](const Component& potential) {
    return refusal_of([&] {
      return Ensemble({.potential = potential,
                       .dim = 2,
                       .step_size = 0.1,
                       .backend = Backend::cpu,
                       .precision = Precision::float64});
    });
  };
  fs::create_directory(out);
  const std::string header = folder.write(awkward + "\n#error .hpp", R"(#include <mixula/potentials/structure.hpp>
struct Bowl : mixula::Radial {
  template <class Real> MIXULA_HD Real energy(Real r2) const { return r2; }
  template <class Real> MIXULA_HD Real slope(Real) const { return Real(2); }
};)");
  for (const std::string& name : names) {
    EXPECT_THAT(outcome({"radial", {{"energy", "r^2 + " + name}}}), HasSubstr("potential.energy: formula"));
    EXPECT_THAT(outcome({"radial", {{"energy", "r^2"}, {name, 1}}}), HasSubstr("potential.energy: formula"));
    EXPECT_THAT(outcome({"source", {{"path", header}, {"type", name}}}), HasSubstr("the plain name of a type"));
    EXPECT_THAT(outcome({"source", {{"path", header}, {"type", "Bowl"}, {name, 1}}}),
                HasSubstr("the name of a member"));
  }
  const Variable cache("MIXULA_CACHE_DIR", out);
  const Variable temporary("TMPDIR", out);
  EXPECT_EQ(outcome({"source", {{"path", header}, {"type", "Bowl"}}}), "(accepted)");
  for (const char* program : {"c++; touch ran", "true", "false"}) {
    const Variable compiler("MIXULA_CXX", program);
    EXPECT_THAT(outcome({"radial", {{"energy", "r^2"}}}), HasSubstr("install g++, or name another in MIXULA_CXX"));
  }
  expect_only_text();
}

}  // namespace
}  // namespace mixula::test
