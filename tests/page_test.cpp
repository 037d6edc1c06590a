#include "report/page.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "io/csv_text.hpp"
#include "io/process.hpp"
#include "report/axes.hpp"
#include "report/curves.hpp"
#include "report/text.hpp"
#include "support/backends.hpp"
#include "support/pages.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using report::Figure;
using report::missing;
using report::Scale;
using report::Series;
using report::Style;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double infinity = std::numeric_limits<double>::infinity();

Figure line_named(const std::string& name) {
  return {name, "A line", "", {"x"}, {"y"}, {{"rising", Style::curve, 0, {1, 2, 3}, {1, 4, 9}}}};
}

report::Page page_of(const std::vector<Figure>& figures) { return {"Page", {{"", {figures.begin(), figures.end()}}}}; }

/// What stands between each `opening` and the next of `closers`.
std::vector<std::string> all_between(const std::string& text, const std::string& opening, const char* closers) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    found.push_back(text.substr(at, text.find_first_of(closers, at) - at));
  }
  return found;
}

/// Each label of an SVG, as a reader sees it.
std::vector<std::string> labels_in(const std::string& svg) {
  std::vector<std::string> labels;
  for (std::string label : all_between(svg, "<text>", "<")) {
    for (const auto& [from, to] : {std::pair<std::string, std::string>{"&lt;", "<"}, {"&amp;", "&"}, {"\u2060", ""}}) {
      for (std::size_t at = label.find(from); at != std::string::npos; at = label.find(from, at + to.size())) {
        label.replace(at, from.size(), to);
      }
    }
    labels.push_back(label);
  }
  return labels;
}

std::string awkward_text(std::mt19937& random) {
  const std::vector<std::string> pieces{"'", "'", "\"", "`",   "@",      "\\", "\\n", "#", ";",
                                        "<", ">", "&",  "&#x", "\\U+41", "=",  "-",   ",", "{",
                                        "}", "^", "_",  "%s",  "$1",     "é",  "η",   "a", "id='"};
  std::string text;
  for (auto count = 1 + random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST(CsvText, GuardsFormulasButNotNumbers) {
  EXPECT_EQ(io::csv_field("mean[0]"), "mean[0]");
  EXPECT_EQ(io::csv_field("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(io::csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(io::csv_field("@a,b"), "\"'@a,b\"");
  EXPECT_EQ(io::csv_field("-x^2"), "'-x^2");
  EXPECT_EQ(io::csv_field("-1|2.5"), "-1|2.5");
}

TEST(CsvText, ReadsBackWhatItWrites) {
  std::mt19937 random(1);
  std::vector<std::pair<std::string, double>> written;
  std::string text = "text,number\n";
  for (int i = 0; i < 500; ++i) {
    written.emplace_back(awkward_text(random) + (i % 3 == 0 ? "\r\n" : ""), std::ldexp(random(), i - 250) / 3);
    text += io::csv_field(written.back().first) + ',' + io::csv_number(written.back().second) + '\n';
  }
  const Scratch scratch;
  std::vector<std::pair<std::string, double>> read;
  io::read_csv(scratch.write("a.csv", text),
               [&](const io::CsvRow& row) { read.emplace_back(row.text("text"), row.number("number").value_or(0)); });
  EXPECT_EQ(read, written);
  EXPECT_THAT(refusal_of([&] { io::read_csv(scratch.write("b.csv", "a,b\n1,2\n3\n"), [](const io::CsvRow&) {}); }),
              AllOf(HasSubstr("b.csv"), HasSubstr("row 2")));
}

TEST(PageText, BrokenBytesAndControlsAreReplaced) {
  EXPECT_EQ(report::one_line("é\n\x01\xff\xC0\x80\xED\xA0\x80η\xE2\x82"), "é  ������η��");
  EXPECT_EQ(report::fitted_to(6, "abcdefghopqrstuvwxyz"), "abcd…wxyz");
}

TEST(Axes, FollowOnlyWhatCanBeDrawn) {
  const Figure plain{.x = {"", Scale::log}, .y = {"", Scale::log}, .series = {{.x = {1, 1000}, .y = {1e-3, 10}}}};
  Figure littered = plain;
  littered.series = {{.x = {0, 1, 5, 6, 7, 1000, 1e9}, .y = {1e9, 1e-3, 0, -4, infinity, 10, missing}},
                     {.style = Style::guide, .x = {1e-9, 1e9}, .y = {1e-9, 1e9}}};
  const report::Axes expected = report::axes_for(plain).value();
  const report::Axes found = report::axes_for(littered).value();
  EXPECT_EQ(std::tuple(found.x.low, found.x.high, found.y.low, found.y.high),
            std::tuple(expected.x.low, expected.x.high, expected.y.low, expected.y.high));

  littered.series.push_back({.style = Style::exact, .x = {1, 1000}, .y = {1, 1e-40}});
  EXPECT_GT(report::axes_for(littered).value().y.low, 1e-5);
  littered.series = {{.x = {0, 1}, .y = {1, -1}}};
  EXPECT_FALSE(report::axes_for(littered));
}

TEST(Axes, HoldTheDataAndHaveAFewDistinctLabels) {
  std::mt19937 random(2);
  const auto power = [&](double low, double high) { return std::pow(10, draw_uniform(random, low, high)); };
  for (int trial = 0; trial < 3000; ++trial) {
    const Scale scale = trial % 2 == 0 ? Scale::log : Scale::linear;
    const double first = power(-12, 12) * (trial % 4 == 1 ? -1 : 1);
    const double second = trial % 5 == 0 ? first * power(0, 60) : first * (1 + power(trial % 3 == 0 ? -18 : -1, 3));
    const report::AxisLayout axis =
        report::axes_for({.y = {"", scale}, .series = {{.x = {0, 1}, .y = {first, second}}}}).value().y;
    std::vector<std::string> labels;
    for (const report::Tick& tick : axis.ticks) {
      if (!tick.label.empty()) labels.push_back(tick.label);
    }
    SCOPED_TRACE(testing::PrintToString(std::tuple(first, second, labels)));
    ASSERT_LT(axis.low, std::min(first, second));
    ASSERT_GT(axis.high, std::max(first, second));
    ASSERT_THAT(labels.size(), AllOf(testing::Ge(2), testing::Le(8)));
    ASSERT_EQ(std::set(labels.begin(), labels.end()).size(), labels.size());
  }
}

TEST(Curves, HaveTheirBandFloorAndExactLine) {
  Figure figure;
  report::add_curve(figure, {{1, 2}, {10, 5}, {1, missing}, {0.1, 0.1}, {9, 6}}, "a");
  report::add_curve(figure, {{1, 2}, {10, 5}, {}, {missing, missing}}, "b", 1);
  std::vector<Style> styles;
  styles.reserve(figure.series.size());
  for (const Series& series : figure.series) styles.push_back(series.style);
  ASSERT_THAT(styles, ElementsAre(Style::curve, Style::curve, Style::exact, Style::floor));
  EXPECT_THAT(figure.series[0].low, ElementsAre(testing::DoubleEq(8.04), testing::IsNan()));
  EXPECT_THAT(figure.series[2].y, ElementsAre(9, 6));
}

TEST(Curves, NoiseAboutZeroIsShownWhole) {
  EXPECT_EQ(report::scale_for_values({.values = {1e-3, -1e-3}, .floors = {2e-3, 2e-3}}), Scale::linear);
  EXPECT_EQ(report::scale_for_values({.values = {1, -1e-3}, .floors = {2e-3, 2e-3}}), Scale::log);
}

TEST(Curves, AreThinnedToTheirEndsAndAFewBetween) {
  std::vector<double> steps(10'000);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = double(i);
  for (const Scale scale : {Scale::linear, Scale::log}) {
    const std::vector<std::size_t> kept = report::thinned(steps, scale, 100);
    EXPECT_THAT(kept.size(), AllOf(testing::Gt(50), testing::Le(100)));
    EXPECT_EQ(std::pair(kept.front(), kept.back()), std::pair(0UL, 9999UL));
  }
}

class Page : public testing::Test {
 protected:
  [[nodiscard]] std::string html() const { return read_file(scratch.path() / "report.html"); }

  Scratch scratch;
  fs::path figures = scratch.path() / "figures";
};

TEST_F(Page, WithoutGnuplotKeepsTablesAndData) {
  const FakeGnuplot absent;
  const Report written =
      report::write_page(scratch.path(), {"Page", {{"", {line_named("a"), report::Table{"", {"K"}, {{"1234"}}}}}}});
  EXPECT_THAT(written.problem, HasSubstr("gnuplot-nox"));
  EXPECT_THAT(read_file(written.page),
              AllOf(HasSubstr(">1234</td>"), HasSubstr("mixula report"), Not(HasSubstr("a.svg"))));
  EXPECT_THAT(names_in(figures), ElementsAre("a.csv", "a.gp"));
  EXPECT_EQ(read_csv(figures / "a.csv").back().number("y"), 9);
}

TEST_F(Page, AFailingGnuplotLeavesNoHalfFigure) {
  const FakeGnuplot failing("echo '<svg><g>' > a.svg; echo 'out of ink' >&2; exit 1");
  EXPECT_THAT(report::write_page(scratch.path(), page_of({line_named("a")})).problem, HasSubstr("out of ink"));
  EXPECT_THAT(names_in(figures), ElementsAre("a.csv", "a.gp"));
  EXPECT_THAT(html(), Not(HasSubstr("<svg")));
}

TEST_F(Page, RedrawingTouchesOnlyItsOwnFiles) {
  const FakeGnuplot absent;
  report::write_page(scratch.path(), page_of({line_named("stale"), line_named("kept")}));
  fs::copy(figures / "stale.gp", figures / "copy.gp");
  scratch.write("figures/stale.svg", "drawn earlier");
  scratch.write("figures/theirs.pdf", "a paper's own");
  report::write_page(scratch.path(), page_of({line_named("kept"), line_named("theirs"), line_named("../KEPT")}));
  EXPECT_THAT(names_in(figures), ElementsAre("copy.gp", "kept-2.csv", "kept-2.gp", "kept.csv", "kept.gp",
                                             "theirs-2.csv", "theirs-2.gp", "theirs.pdf"));
  report::remove_page(scratch.path());
  EXPECT_THAT(names_in(scratch.path()), ElementsAre("figures"));
  EXPECT_THAT(names_in(figures), ElementsAre("copy.gp", "theirs.pdf"));
  scratch.write("report.html", "<p>theirs");
  report::remove_page(scratch.path());
  EXPECT_EQ(html(), "<p>theirs");
}

class DrawnPage : public Page {
 protected:
  void SetUp() override { need_gnuplot(); }
};

TEST_F(DrawnPage, IsSelfContainedWithEveryStyle) {
  std::vector<Figure> all;
  for (int style = 0; style <= int(Style::histogram); ++style) {
    Figure& figure = all.emplace_back(line_named("style"));
    figure.series.push_back({"other", Style(style), style, {1, 2, 3}, {2, 3, 5}, {1, 2, 4}, {3, 4, 6}});
    if (Style(style) == Style::histogram) figure.series.back().x.push_back(4);
  }
  ASSERT_EQ(report::write_page(scratch.path(), page_of(all)).problem, "");
  EXPECT_EQ(names_in(figures).size(), 4 * all.size());
  EXPECT_THAT(read_file(figures / "style-9.pdf"), testing::StartsWith("%PDF"));
  const std::string page = html();
  EXPECT_EQ(all_between(page, "<svg", ">").size(), all.size());
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("src=")), Not(HasSubstr("http:"))));
  std::multiset<std::string> ids;
  for (const char* opening : {" id=\"", " id='"}) {
    for (const std::string& id : all_between(page, opening, "'\"")) ids.insert(id);
  }
  for (const std::string& id : ids) ASSERT_EQ(ids.count(id), 1) << id;
  const std::vector<std::string> uses = all_between(page, "href='#", "'");
  ASSERT_FALSE(uses.empty());
  for (const std::string& use : uses) ASSERT_TRUE(ids.contains(use)) << use;
}

TEST_F(DrawnPage, AScriptRedrawsItsFigureFromItsData) {
  report::write_page(scratch.path(), page_of({line_named("a")}));
  const std::string before = read_file(figures / "a.svg");
  const auto redrawn = [&] {
    fs::remove(figures / "a.svg");
    const io::Process::Outcome outcome = io::Process({"gnuplot", "-d", "a.gp"}, figures).wait();
    EXPECT_EQ(outcome.output, "");
    return read_file(figures / "a.svg");
  };
  EXPECT_EQ(redrawn(), before);
  std::string data = read_file(figures / "a.csv");
  scratch.write("figures/a.csv", data.replace(data.find(",2,4,"), 5, ",2,7,"));
  EXPECT_NE(redrawn(), before);
}

TEST_F(DrawnPage, AnyValueThatHasNoPlaceIsJustAGap) {
  std::vector<Figure> all;
  for (const double value : {missing, 0.0, -1.0, infinity, -infinity, 1e308}) {
    all.push_back({.name = "gap", .y = {"", Scale::log}});
    for (const Style style : {Style::curve, Style::points}) {
      all.back().series.push_back(
          {"", style, 0, {1, 2, 3, 4, 5}, {1, 2, value, 4, 5}, {-1, 1, 1, 3, 4}, {2, 3, 6, 5, 6}});
    }
  }
  all.push_back({.name = "blank", .series = {{.x = {1}, .y = {missing}}}});
  ASSERT_EQ(report::write_page(scratch.path(), page_of(all)).problem, "");
  const auto shapes = [&](const char* name) {
    const std::string svg = read_file(figures / name);
    return std::tuple(all_between(svg, "<polygon", ">"), all_between(svg, " d='", "'"), all_between(svg, "<use", ">"));
  };
  EXPECT_EQ(std::get<0>(shapes("gap.svg")).size(), 2) << "the band is in two parts";
  for (const char* name : {"gap-2.svg", "gap-3.svg", "gap-4.svg", "gap-5.svg", "gap-6.svg"}) {
    EXPECT_EQ(shapes(name), shapes("gap.svg")) << name;
  }
  EXPECT_THAT(html(), AllOf(HasSubstr("Not drawn: 2 points"), HasSubstr("No value can be drawn")));
}

TEST_F(DrawnPage, UsersTextStaysText) {
  const std::string markup = "<script>alert(\"x\")</script>";
  std::vector<std::string> texts{markup, "`touch ran`", "'`touch ran`", "'; system 'touch ran' #", "@data", "=1+1"};
  std::mt19937 random(3);
  while (texts.size() < 200) texts.push_back(awkward_text(random));
  Figure figure{markup, markup, markup, {"a\nsystem 'touch ran'"}, {"\xff"}};
  for (const std::string& text : texts) figure.series.push_back({text, Style::curve, 0, {1, 2}, {1, 2}});
  const report::Section section{markup,
                                {figure, report::Paragraph{markup}, report::Preformatted{markup},
                                 report::Table{markup, {markup}, {{markup}}}, report::Table{markup, {}, {}, true}}};
  ASSERT_EQ(report::write_page(scratch.path(), {markup, {section}}).problem, "");

  const std::string stem = "script-alert-x-script";
  ASSERT_THAT(names_in(figures), ElementsAre(stem + ".csv", stem + ".gp", stem + ".pdf", stem + ".svg"));
  EXPECT_THAT(html(), AllOf(Not(HasSubstr("<script")), HasSubstr("<h1>&#60;script&#62;alert(&#34;x&#34;)")));
  const std::string svg = read_file(figures / (stem + ".svg"));
  EXPECT_THAT(svg, AllOf(Not(HasSubstr("&#")), Not(HasSubstr("\xff"))));
  const std::vector<std::string> labels = labels_in(svg);
  for (const std::string& text : texts) EXPECT_EQ(std::ranges::count(labels, text), 1) << text;
  io::read_csv(figures / (stem + ".csv"),
               [&](const io::CsvRow& row) { EXPECT_EQ(row.text("label"), texts.at(row.whole("series"))); });
}

}  // namespace
}  // namespace mixula::test
