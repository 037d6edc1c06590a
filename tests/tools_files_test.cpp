// Files laid out as other tools save them. Those in faults/files once gave a wrong answer or no way on.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mixula/mixula.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>

#include "io/npy.hpp"
#include "io/open_file.hpp"
#include "io/sample_file.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class ToolsFiles : public testing::Test {
 protected:
  using Numbers = std::vector<double>;
  using Members = std::vector<std::pair<std::string, std::string>>;

  static std::string fault(const std::string& name) {
    const char* folder = std::getenv("MIXULA_TEST_DATA");
    return std::filesystem::path(folder != nullptr ? folder : MIXULA_DEFAULT_TEST_DATA) / "../faults/files" / name;
  }
  std::string file(const std::string& bytes) { return scratch.write(fmt::format("file{}", ++files), bytes); }
  static std::string array(const std::vector<std::int64_t>& shape, const Numbers& values) {
    return io::npy_header(shape, sizeof(double)) + std::string(io::bytes_of(values));
  }

  static Numbers values_of(const std::vector<Estimate>& estimates) {
    Numbers values;
    for (const Estimate& estimate : estimates) values.push_back(Figures(estimate).value);
    return values;
  }
  static Comparison compared(const SampleFile& a, const SampleFile& b, std::vector<std::string> metrics = {"mean"}) {
    return compare(a, b, {.metrics = std::move(metrics), .backend = Backend::cpu});
  }
  static Numbers between(const SampleFile& a, const SampleFile& b, std::vector<std::string> metrics) {
    return values_of(compared(a, b, std::move(metrics)).estimates);
  }
  static Numbers means(const SampleFile& a) { return between(a, a, {"mean"}); }
  static std::string refusal(const SampleFile& a, const SampleFile& b) {
    return refusal_of([&] { return compared(a, b); });
  }
  static std::string refusal(const SampleFile& a) { return refusal(a, a); }

  static Spec at_step_zero(std::vector<Setting> settings) {
    settings.insert(settings.begin(),
                    {{"steps", "0"}, {"step_size", "0.001"}, {"backend", "cpu"}, {"precision", "float64"}});
    return load_spec({}, settings);
  }
  static Spec regression(const std::string& family, const std::string& data, std::vector<Setting> settings) {
    settings.insert(settings.begin(), {{"potential", "regression"},
                                       {"potential.family", family},
                                       {"potential.data", data},
                                       {"potential.response", "y"},
                                       {"potential.prior", "normal"},
                                       {"metrics", "mean"}});
    return at_step_zero(std::move(settings));
  }

  static std::string packed(int filter, int format, const Members& members) {
    std::string bytes(1 << 16, '\0');
    std::size_t used = 0;
    archive* out = archive_write_new();
    archive_write_add_filter(out, filter);
    archive_write_set_format(out, format);
    archive_write_set_bytes_in_last_block(out, 1);
    archive_write_open_memory(out, bytes.data(), bytes.size(), &used);
    for (const auto& [name, contents] : members) {
      archive_entry* entry = archive_entry_new();
      archive_entry_set_pathname(entry, name.c_str());
      archive_entry_set_filetype(entry, AE_IFREG);
      archive_entry_set_size(entry, std::ssize(contents));
      archive_write_header(out, entry);
      archive_write_data(out, contents.data(), contents.size());
      archive_entry_free(entry);
    }
    archive_write_free(out);
    return bytes.substr(0, used);
  }
  static std::string zipped(const Members& members) { return packed(ARCHIVE_FILTER_NONE, ARCHIVE_FORMAT_ZIP, members); }

  Scratch scratch;
  int files = 0;
};

TEST_F(ToolsFiles, ADoubtfulOrderOfAxesIsRefusedUntilItIsGiven) {
  const std::string chain = fault("axis-order/chain.npy");
  EXPECT_THAT(refusal({chain}), HasSubstr("--axes"));
  EXPECT_NEAR(between({.path = chain, .axes = "draws,chains,dim"}, {chain}, {"rhat"}).at(0), 3.63, 0.005);
  EXPECT_THAT(refusal({.path = chain, .axes = "draws,dim"}), HasSubstr("must list 3"));
  EXPECT_THAT(refusal({.path = chain, .axes = "draws,draws,dim"}), HasSubstr("must list 3"));

  Numbers ramp(20);
  std::iota(ramp.begin(), ramp.end(), 1);
  for (const std::string& wide :
       {file(array({2, 10}, ramp)), file("1.0 2 3 4 5 6 7 8 9 10\n11 12 13 14 15 16 17 18 19 20\n")}) {
    EXPECT_THAT(refusal({wide}), HasSubstr("--axes to dim,draws"));
    EXPECT_THAT(means({.path = wide, .axes = "dim,draws"}), ElementsAre(5.5, 15.5));
    EXPECT_THAT(means({.path = wide, .axes = "chains,draws"}), ElementsAre(10.5));
  }
}

TEST_F(ToolsFiles, EveryOrderOfAxesGivesTheSameRows) {
  const std::array<std::string, 3> names{"chains", "draws", "dim"};
  const std::array<std::int64_t, 3> extents{3, 5, 2};
  Numbers rows(30);
  std::iota(rows.begin(), rows.end(), 0);
  std::array order{0, 1, 2};
  do {
    const std::vector shape{extents.at(order[0]), extents.at(order[1]), extents.at(order[2])};
    Numbers stored(rows.size());
    for (std::int64_t i = 0; i < 30; ++i) {
      const std::array place{i / 10, i / 2 % 5, i % 2};
      stored[(place.at(order[0]) * shape[1] + place.at(order[1])) * shape[2] + place.at(order[2])] = rows[i];
    }
    const std::string axes = names.at(order[0]) + ',' + names.at(order[1]) + ',' + names.at(order[2]);
    const std::string path = file(array(shape, stored));
    const io::Table table = io::read_sample({.path = path, .axes = axes}).points;
    EXPECT_EQ(table.values, rows) << axes;
    EXPECT_EQ(table.draws_per_chain, 5);
    const Ensemble ensemble(at_step_zero(
        {{"potential", "gaussian"}, {"dim", "2"}, {"init", "file"}, {"init.path", path}, {"init.axes", axes}}));
    EXPECT_EQ(ensemble.states(), rows) << axes;
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(ToolsFiles, SigmaStandsForLogSigma) {
  const std::string data = fault("sigma-as-log-sigma/data.csv");
  const std::string stan = fault("sigma-as-log-sigma/stan.csv");
  const auto start = [&](const std::string& path, std::vector<Setting> settings = {}) {
    settings.insert(settings.begin(), {{"init", "file"}, {"init.path", path}});
    return Ensemble(regression("linear", data, settings)).states(0, 1);
  };
  const Numbers right{2, 6, std::log(20)};
  EXPECT_EQ(start(stan), right);
  EXPECT_EQ(start(file("sigma,b_x,Intercept,b_Intercept,lprior,lp__\n20,6,9,2,0,0\n")), right);
  const std::string unknown = file("p,q,sigma\n2,6,20\n");
  EXPECT_THAT(refusal_of([&] { return start(unknown); }), AllOf(HasSubstr("intercept, x"), HasSubstr("init.by_place")));
  EXPECT_EQ(start(unknown, {{"init.by_place", "true"}}), right);
  EXPECT_EQ(start(unknown, {{"init.columns", "p,q,sigma"}}), right);
  EXPECT_THAT(refusal_of([&] { return start(file("intercept,x,sigma\n2,6,-1\n")); }), HasSubstr("logarithm"));

  Ensemble ensemble(
      regression("linear", data, {{"init", "point"}, {"init.at", "2,6,0"}, {"chains", "2"}, {"reference", stan}}));
  EXPECT_THAT(values_of(ensemble.measure({"w1_marginal"})), ElementsAre(0, 0, DoubleNear(std::log(20), 1e-12)));
  EXPECT_THAT(ensemble.notes(), ElementsAre(AllOf(HasSubstr("log(sigma) as log_sigma"), HasSubstr("left out lp__"))));
}

TEST_F(ToolsFiles, ElementsMatchHoweverTheyAreSpeltAndCounted) {
  const std::string stan = fault("matrix-by-place/stan.csv");
  EXPECT_THAT(between({stan}, {fault("matrix-by-place/arviz.csv")}, {"w1_marginal"}), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(between({fault("index-base/stan.csv")}, {fault("index-base/pymc.csv")}, {"w1_marginal"}),
              ElementsAre(0, 0, 0));
  const std::vector<std::string> second{"theta[2]"};
  EXPECT_THAT(between({fault("index-base/stan.csv"), second}, {fault("index-base/pymc.csv"), second}, {"w1"}),
              ElementsAre(0));

  std::mt19937 random(1);
  for (const auto& [form, base] :
       std::vector<std::pair<std::string, int>>{{"b.{0}.{1}", 1},
                                                {"b[{0},{1}]", 1},
                                                {"b[{0}, {1}]", 0},
                                                {"b.{0}.{1}.", 1},
                                                {"b__{0}_{1}", 0},
                                                {"('posterior', 'b[{0},{1}]', 'Oslo, Norway', {1})", 0},
                                                {"('b', np.int64({0}), {1})", 0}}) {
    std::array<std::string, 3> lines;
    std::array cells{0, 1, 2, 3};
    for (int i = 3; i > 0; --i) std::swap(cells.at(i), cells.at(random() % (i + 1)));
    for (const int cell : cells) {
      lines[0] += '"' + fmt::format(fmt::runtime(form), cell / 2 + base, cell % 2 + base) + "\",";
      lines[1] += fmt::format("{}{},", cell / 2 + 1, cell % 2 + 1);
      lines[2] += fmt::format("{}{}.5,", cell / 2 + 1, cell % 2 + 1);
    }
    const std::string other = file(fmt::format("{}\n", fmt::join(lines, "\n")));
    EXPECT_THAT(between({stan}, {other}, {"w1_marginal"}), ElementsAre(0, 0, 0, 0)) << form;
    EXPECT_THAT(between({other}, {stan}, {"w1_marginal"}), ElementsAre(0, 0, 0, 0)) << form;
  }
}

TEST_F(ToolsFiles, AnArraysNameTakesItsParts) {
  const std::string stan = fault("column-choice/stan.csv");
  EXPECT_THAT(means({stan, {"z"}}), ElementsAre(1.5, 2.5));
  EXPECT_THAT(means({stan, {"t"}}), ElementsAre(3.5, 4.5));
  EXPECT_THAT(means({stan, {"t:2"}}), ElementsAre(4.5));
}

TEST_F(ToolsFiles, WeightsAreFoundAndMayBeLogarithms) {
  const SampleFile plain{fault("weights-ignored/plain.csv"), {"mu"}};
  for (SampleFile draws :
       std::vector<SampleFile>{{fault("weights-ignored/draws.csv")},
                               {.path = fault("log-weights/draws.csv"), .weights = ".log_weight"},
                               {file("mu,weight\n0,3\n4,1\n9,0\n")},
                               {file("#mu\tLog Weight\n0\t1.0986122886681098\n4\t0\n")},
                               {file("#  weight  minuslogpost  mu  chi2\n 3 5 0 1\n 1 6 4 2\n")},
                               {file("mu,.log_weight\n0,-798.9013877113319\n4,-800\n9,-Inf\n")},
                               {.path = file("mu,k\n0,801.0986122886681\n4,800\n"), .log_weights = "k"}}) {
    for (const bool is_listed : {false, true}) {
      if (is_listed) draws.columns = {"mu"};
      EXPECT_THAT(between(draws, plain, {"mean", "w1"}), ElementsAre(DoubleNear(1, 1e-9), DoubleNear(0, 1e-9)))
          << draws.path;
      EXPECT_THAT(between(plain, draws, {"w1"}), ElementsAre(DoubleNear(0, 1e-9))) << draws.path;
    }
  }
  EXPECT_THAT(refusal({.path = file("mu,k\n0,-1\n"), .weights = "k"}), HasSubstr("--log-weights"));
  const std::string stan = file("lp__,mu,weight\n0,0,3\n0,4,1\n");
  EXPECT_THAT(refusal({stan}), HasSubstr("--weights"));
  EXPECT_THAT(means({.path = stan, .weights = "none"}), ElementsAre(2, 2));
}

TEST_F(ToolsFiles, AStartFollowsItsWeights) {
  std::string text = "x,weight\n";
  for (int i = 0; i < 2000; ++i) text += "0,3\n4,1\n";
  Ensemble ensemble(
      at_step_zero({{"potential", "gaussian"}, {"dim", "1"}, {"init", "file"}, {"init.path", file(text)}}));
  const Figures mean = measured(ensemble, "mean");
  EXPECT_NEAR(mean.value, 1, 4 * mean.error);
}

TEST_F(ToolsFiles, MeasureFollowsImportanceWeights) {
  // Draws of N(0, 4), weighted to N(0, 1).
  std::mt19937 random(3);
  std::string text = "x,log_weight\n";
  for (int i = 0; i < 2000; ++i) {
    const double x = 2 * draw_normal(random);
    text += fmt::format("{},{}\n", x, -3 * x * x / 8);
  }
  const Spec spec{.potential = {"gaussian"}, .backend = Backend::cpu, .metrics = {"energy", "ksd"}};
  const std::vector<Estimate> found = measure({file(text)}, spec).estimates;
  EXPECT_NEAR(Figures(found.at(0)).value, 0.5, 4 * Figures(found.at(0)).error);
  EXPECT_LE(Figures(found.at(1)).value, Figures(found.at(1)).floor);
}

TEST_F(ToolsFiles, WarmUpIsLeftOut) {
  EXPECT_THAT(means({fault("warm-up-kept/rstan.csv")}), ElementsAre(2));
  EXPECT_THAT(means({file("mu,warmup\n90,TRUE\n1,FALSE\n3,FALSE\n")}), ElementsAre(2));
  EXPECT_THAT(means({file("chain,draw,warmup,mu\n0,0,1,90\n0,0,0,1\n0,1,0,3\n")}), ElementsAre(2));
  EXPECT_THAT(refusal({file("mu,warmup\n90,1\n")}), HasSubstr("no draws"));
}

TEST_F(ToolsFiles, ChainsMayBeJoinedOrInSeveralFiles) {
  const std::string all = read_file(fault("joined-chains/all.csv"));
  const std::string one = all.substr(0, all.rfind("# stan_version_major"));
  scratch.write("chain_1.csv", one);
  scratch.write("chain_2.csv", "mu,lp__\n1,0\n2,0\n3,0\n");
  const std::string folder = scratch.path();
  for (const std::string& path : {fault("joined-chains/all.csv"), file(one + one), file("mu\n1\n2\n3\nmu\n1\n2\n3\n"),
                                  file("# mu\n1\n2\n3\n# mu\n1\n2\n3\n"), folder + "/chain_*.csv",
                                  fmt::format("{0}/chain_2.csv,{0}/chain_1.csv", folder),
                                  file("draw,chain,mu\n0,a,1\n0,b,1\n1,a,2\n1,b,2\n2,b,3\n2,a,3\n"),
                                  file("iteration,mu\n1,1\n2,2\n3,3\n1,1\n2,2\n3,3\n")}) {
    const io::Table table = io::read_sample({path}).points;
    EXPECT_THAT(table.values, ElementsAre(1, 2, 3, 1, 2, 3)) << path;
    EXPECT_EQ(table.draws_per_chain, 3) << path;
  }
  EXPECT_THAT(refusal({folder + "/chain_1.csv," + folder + "/absent.csv"}), HasSubstr("absent.csv: No such file"));
  EXPECT_THAT(refusal({folder + "/chain_1.csv," + file("nu\n1\n")}), HasSubstr("stands for mu"));

  const auto spec =
      scratch.write("spec.toml",
                    "potential = 'gaussian'\ndim = 1\nsteps = 0\nstep_size = 0.1\nbackend = 'cpu'\n"
                    "reference = ['chain_1.csv', 'chain_2.csv']\ninit = {name = 'file', path = 'chain_?.csv'}\n");
  Ensemble ensemble(load_spec(spec));
  EXPECT_EQ(ensemble.spec().chains, 6);
  EXPECT_EQ(measured(ensemble, "w1").value, 0);
  scratch.write("chain_2.csv", "mu\n1\n2\n4\n");
  EXPECT_NE(Ensemble(load_spec(spec)).fingerprint(), ensemble.fingerprint());
}

// The first chunk ends after 4 MiB, so the seam falls on each side of its end in turn.
TEST_F(ToolsFiles, ASeamIsFoundWhereverChunksAreCut) {
  const std::string padding(1015, 'x');
  for (int rows = 4094; rows < 4099; ++rows) {
    std::string chain = "# stan_version_major = 2\nmu,note\n";
    for (int i = 0; i < rows; ++i) chain += "1.5000," + padding + "y\n";
    const io::Table table = io::read_sample({file(chain + chain), {"mu"}}).points;
    EXPECT_EQ(table.rows, 2 * rows);
    EXPECT_EQ(table.draws_per_chain, rows);
  }
}

TEST_F(ToolsFiles, AHeaderMayBeAnyComment) {
  EXPECT_THAT(means({fault("comment-header-lost/chain.txt"), {"params--a"}, "weight"}),
              ElementsAre(DoubleNear(0.35, 1e-12)));
  EXPECT_THAT(means({fault("comment-header-lost/chain.txt")}),
              ElementsAre(DoubleNear(0.35, 1e-12), DoubleNear(0.675, 1e-12)));
}

TEST_F(ToolsFiles, AnOptionSaysWhetherThereIsAHeader) {
  const std::string two = file("0\n4\n");
  EXPECT_THAT(refusal({two}), HasSubstr("set --header to true or false"));
  EXPECT_THAT(means({.path = two, .header = false}), ElementsAre(2));
  EXPECT_THAT(means({.path = two, .header = true}), ElementsAre(4));
  EXPECT_THAT(means({.path = file("0,1,2\n2.0,3.0,4.0\n"), .header = false}), ElementsAre(1, 2, 3));
  EXPECT_THAT(means({.path = file("0.5,b\n2,3\n"), .header = true}), ElementsAre(2, 3));
  EXPECT_THAT(means({.path = file("# a b\n2 3\n"), .header = true}), ElementsAre(2, 3));
}

TEST_F(ToolsFiles, BookkeepingIsLeftOutAndNamed) {
  const Comparison turing =
      compared({fault("bookkeeping-columns/a.csv")}, {fault("bookkeeping-columns/b.csv")}, {"w2"});
  EXPECT_THAT(values_of(turing.estimates), ElementsAre(0));
  EXPECT_THAT(turing.notes,
              AllOf(testing::SizeIs(2), Each(HasSubstr("used mu; left out iteration, chain, lp, n_steps"))));
  for (const char* text : {"rownames,mu\n1,1\n2,3\n", "...1,mu\n1,1\n2,3\n", "X,mu\n1,1\n2,3\n",
                           "mu,energy,diverging,acceptance_rate\n1,5,False,0.9\n3,6,True,0.8\n",
                           "chain;draw;('posterior', 'mu');('sample_stats', 'energy')\n0;0;1;7\n0;1;3;8\n"}) {
    EXPECT_THAT(means({file(text)}), ElementsAre(2)) << text;
  }
  EXPECT_THAT(means({file("X,energy,post,draw\n1.5,1,2,0.5\n2.5,3,4,1.5\n")}), ElementsAre(2, 2, 3, 1));
}

TEST_F(ToolsFiles, ALongTableIsRefused) {
  EXPECT_THAT(refusal({fault("long-table/wide.csv")}, {fault("long-table/long.csv")}),
              HasSubstr("(chain, draw) repeats"));
  EXPECT_THAT(refusal({file(".chain,.draw,i,theta\n1,1,1,10\n1,2,1,11\n1,1,2,20\n1,2,2,21\n")}),
              HasSubstr("draw 1 of chain 1 repeats"));
}

TEST_F(ToolsFiles, AResponseMayHaveAnyTwoLevels) {
  const auto coded = [&](const std::string& yes, const std::string& no) {
    return file(fmt::format("x,y\n0.5,{0}\n1.5,{1}\n-1,{1}\n2,{0}\n-0.5,{0}\n1,{1}\n", yes, no));
  };
  const auto expect_success = [](const std::string& data, const std::string& level,
                                 std::vector<Setting> settings = {}) {
    settings.insert(settings.end(), {{"init", "point"}, {"init.at", "0.3"}, {"chains", "4"}});
    Ensemble ensemble(regression("logistic", data, settings));
    EXPECT_NEAR(measured(ensemble, "energy").value, 4.41287, 5e-6);
    EXPECT_THAT(ensemble.notes(), ElementsAre(HasSubstr("the success is " + level)));
  };
  expect_success(fault("response-coding/data.csv"), "1");
  expect_success(coded("2", "1"), "2");
  expect_success(coded("Yes", "No"), "Yes");
  expect_success(coded("1", "2"), "1", {{"potential.success", "1"}});
  expect_success(coded("good", "bad"), "good", {{"potential.success", "good"}});
  const auto refused = [](const std::string& data, const std::vector<Setting>& settings = {}) {
    return refusal_of([&] { return Ensemble(regression("logistic", data, settings)); });
  };
  EXPECT_THAT(refused(coded("good", "bad")), HasSubstr("potential.success"));
  EXPECT_THAT(refused(coded("good", "bad"), {{"potential.success", "god"}}), HasSubstr("good and bad"));
  EXPECT_THAT(refused(coded("1", "NA")), HasSubstr("missing value"));
  EXPECT_THAT(refused(file("x,y\n0.5,0\n1,1\n2,2\n")), HasSubstr("data row 3 has 2"));
}

TEST_F(ToolsFiles, PackedFilesAreRead) {
  const SampleFile a{fault("compression-not-named/a.csv")};
  const std::string text = read_file(a.path);
  const std::string draws = array({2, 1}, {0.5, 1.5});
  const std::string gzip = packed(ARCHIVE_FILTER_GZIP, ARCHIVE_FORMAT_RAW, {{"a", text}});
  for (const std::string& path :
       {fault("compression-not-named/ref.csv.bz2"), file(gzip),
        file(packed(ARCHIVE_FILTER_XZ, ARCHIVE_FORMAT_RAW, {{"a", text}})),
        file(packed(ARCHIVE_FILTER_ZSTD, ARCHIVE_FORMAT_RAW, {{"a", draws}})),
        file(packed(ARCHIVE_FILTER_GZIP, ARCHIVE_FORMAT_TAR_USTAR, {{"a.csv", text}})),
        file(zipped({{"a.csv", text}, {"__MACOSX/._a.csv", "?"}})), file(zipped({{"arr_0.npy", draws}}))}) {
    EXPECT_THAT(between(a, {path}, {"w1"}), ElementsAre(0)) << path;
  }
  const std::string two = file(zipped({{"other.npy", array({1, 1}, {7})}, {"mu.npy", draws}}));
  EXPECT_THAT(refusal(a, {two}), HasSubstr("other, mu; choose one with --reference-member"));
  EXPECT_THAT(means({.path = two, .member = "mu"}), ElementsAre(1));
  EXPECT_THAT(refusal({file(gzip.substr(0, 15))}), HasSubstr("cannot be unpacked"));
}

TEST_F(ToolsFiles, OtherFormatsAreNamedWithAWayOn) {
  for (const auto& [path, advice] : Members{{fault("format-not-named/posterior.nc"), "NetCDF or HDF5; save"},
                                            {file("{\"mu\": [1.5, 2]}\n"), "JSON; save"},
                                            {file("[\n [1.5, 2],\n [3, 4]\n]\n"), "JSON; save"},
                                            {file("+1 1:0.5 3:2\n-1 2:1\n"), "LIBSVM"},
                                            {file(zipped({{"[Content_Types].xml", "<"}})), ".xlsx"},
                                            {fault("npy-advice/s.npy"), "allow_pickle=True"}}) {
    EXPECT_THAT(refusal({path}), HasSubstr(advice));
  }
}

TEST_F(ToolsFiles, BuresNeedsNoFullRank) {
  EXPECT_THAT(between({fault("bures-singular/a.csv")}, {fault("bures-singular/b.csv")}, {"bures"}),
              ElementsAre(DoubleNear(0.353553, 1e-6)));
}

TEST_F(ToolsFiles, ASpecsMistakeIsNamedByItsCause) {
  EXPECT_THAT(refusal_of([] { return load_spec(fault("key-under-table/spec.toml")); }),
              HasSubstr("stands under [potential]"));
  EXPECT_THAT(refusal_of([] { return load_sweep(fault("key-under-table/spec.toml")); }),
              HasSubstr("stands under [potential]"));
  EXPECT_THAT(refusal_of([] { return load_spec(fault("quoted-number/spec.toml")); }), HasSubstr("the quotes"));
  for (const auto& bad : std::vector<std::pair<std::vector<Setting>, std::string>>{
           {{{"potential.chains", "8"}}, "chains stands under [potential]"},
           {{{"potential.sigma", "'2'"}}, "the quotes"},
           {{{"potential.mean", "[100]"}}, "one for each of the 100"},
           {{{"init", "point"}, {"init.at", "[100]"}}, "one for each of the 100"},
           {{{"potential", "formula"}, {"potential.energy", "x[0]^2"}, {"potential.data", "a.csv"}},
            "takes only numbers"}}) {
    std::vector<Setting> settings{{"potential", "gaussian"}, {"dim", "100"}};
    settings.append_range(bad.first);
    EXPECT_THAT(refusal_of([&] { return Ensemble(at_step_zero(settings)); }), HasSubstr(bad.second));
  }
  EXPECT_THAT(Program("run --set dim=1 steps=2").wait().err, HasSubstr("as in --set steps=2"));
}

class RowsByMode : public ToolsFiles {
 protected:
  RowsByMode() {
    std::mt19937 random(5);
    Numbers values(3 * rows);
    for (double& value : values) value = draw_normal(random);
    for (std::int64_t row = 0; row < rows; ++row) values[3 * row] += row < rows / 2 ? -4 : 4;
    path = file(array({rows, 3}, values));
  }

  static constexpr std::int64_t rows = 10'000;
  std::string path;
  std::vector<Setting> mixture{{"potential", "mixture"}, {"potential.centres", "[[-4,0,0],[4,0,0]]"}};
};

TEST_F(RowsByMode, ARunWithNoChainsGivenTakesThemAll) {
  mixture.insert(mixture.end(), {{"init", "file"}, {"init.path", path}});
  Ensemble ensemble(at_step_zero(mixture));
  EXPECT_EQ(ensemble.spec().chains, rows);
  const Figures kl = measured(ensemble, "kl");
  EXPECT_LE(kl.value, kl.floor);
  mixture.push_back({"chains", "100"});
  EXPECT_EQ(Ensemble(at_step_zero(mixture)).spec().chains, 100);
}

TEST_F(RowsByMode, MeasureTakesThemAllAndNeedsNoSteps) {
  const std::filesystem::path out = scratch.path() / "out";
  const Outcome outcome = Program(fmt::format("measure {} --potential mixture --set potential.centres={} --backend cpu "
                                              "--metrics kl,r2 --out {}",
                                              path, mixture[1].value, out.string()))
                              .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("10000 rows"));
  const std::vector<CsvRow> found = read_csv(out / "metrics.csv");
  EXPECT_LE(found.at(0).number("value"), found.at(0).number("floor"));
  // Within its mode, |x|^2 has the variance 4 * 4^2 + 2 * 3.
  EXPECT_NEAR(found.at(1).number("value"), 19, 4 * std::sqrt(70.0 / rows));
}

TEST_F(ToolsFiles, MeasureFindsAKnownDistanceAndReadsAsCompareDoes) {
  std::mt19937 random(2);
  Numbers shifted(20'000);
  for (double& value : shifted) value = 1 + draw_normal(random);
  const std::string path = file(array({20'000, 1}, shifted));
  Spec spec{.potential = {"gaussian"}, .backend = Backend::cpu, .metrics = {"w2"}};
  const Figures w2(measure({path}, spec).estimates.at(0));
  EXPECT_NEAR(w2.value, 1, 4 / std::sqrt(20'000));

  spec.metrics = {"mean"};
  EXPECT_NEAR(values_of(measure({fault("weights-ignored/draws.csv")}, spec).estimates).at(0), 1, 1e-12);
  EXPECT_THAT(values_of(measure({fault("sigma-as-log-sigma/stan.csv")},
                                regression("linear", fault("sigma-as-log-sigma/data.csv"), {}))
                            .estimates),
              ElementsAre(2, 6, DoubleNear(std::log(20), 1e-12)));
  spec.dim = 2;
  EXPECT_THAT(refusal_of([&] { return measure({path}, spec); }), HasSubstr("1 coordinates, but dim = 2"));
}

TEST_F(ToolsFiles, AnArrayGoesToTheChainsWithoutACopyInDoubles) {
  if (cpu_is_slow) GTEST_SKIP() << "a sanitizer takes memory of its own";
  constexpr std::int64_t rows = 160'000;
  constexpr double bytes = rows * 100 * sizeof(float);
  const std::string path = file(io::npy_header(rows, 100, sizeof(float)));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) + std::uintmax_t(bytes));
  const std::string command = fmt::format(
      "run --potential gaussian --dim 100 --steps 0 --step-size 0.1 --backend cpu --precision float32 --metrics r2 "
      "--chains {} --init ",
      rows);
  const Outcome from_file = Program(command + "file --set init.path=" + path).wait();
  ASSERT_EQ(from_file.status, 0) << from_file.err;
  EXPECT_LT(from_file.peak_bytes, Program(command + "point").wait().peak_bytes + bytes / 2);
}

}  // namespace
}  // namespace mixula::test
