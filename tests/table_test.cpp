#include "io/table.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <random>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/shared_data.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;
using Values = std::vector<double>;
using Refusals = std::vector<std::pair<std::string, std::string>>;

class TableFile : public testing::Test {
 protected:
  [[nodiscard]] io::Table read(const std::string& bytes, const io::Selection& selection = {}) const {
    // Some file systems wait for the disk when a file is overwritten.
    std::filesystem::remove(scratch.path() / "data.csv");
    return io::read_table(scratch.write("data.csv", bytes), selection);
  }

  [[nodiscard]] std::string refusal(const std::string& bytes, const io::Selection& selection = {}) const {
    return refusal_of([&] { return read(bytes, selection); });
  }

  void expect_table(const std::string& bytes, const Names& names, const Values& values,
                    const io::Selection& selection = {}) const {
    SCOPED_TRACE(bytes.substr(0, 600));
    io::Table table;
    ASSERT_EQ(refusal_of([&] { table = read(bytes, selection); }), "(accepted)");
    EXPECT_EQ(table.names, names);
    EXPECT_EQ(table.values, values);
    EXPECT_EQ(table.rows * table.columns, std::ssize(values));
  }

  void expect_refusals(const Refusals& cases, const io::Selection& selection = {}) const {
    for (const auto& [bytes, cause] : cases) {
      EXPECT_THAT(refusal(bytes, selection), AllOf(HasSubstr("data.csv"), HasSubstr(cause))) << bytes;
    }
  }

  Scratch scratch;
};

TEST_F(TableFile, EachWritersHeaderIsUnderstood) {
  for (const char* text : {
           "a,b\n1.5,-2\n3,0.25\n",
           "\xEF\xBB\xBF a , b \r\n1.5, -2\r\n\r\n +3,\t.25",
           "a\tb\r1.5\t\u22122\r3\t2.5E-1\r",
           "# a b\n1.50e+00 -2.00e+00\n3.00e+00 2.50e-01\n",
           "# made by hand\n# a b\n1.5,-2\n#7,8\n3,0.25\n",
           "   a      b\n 1.5     -2  # first\n   3   0.25\n",
           ",a,b\n0,1.5,-2\n1,3,0.25\n",
           " a b\n0 1.5 -2\n1 3 0.25\n",
           ",Unnamed: 0,a,b\n0,7,1.5,-2\n1,9,3,0.25\n",
           "\"\",\"a\",\"b\"\n\"one\",1.5,-2\n\"two\",3,0.25\n",
           "\"a\" \"b\"\n\"1\" 1.5 -2\n\"say \\\"hi\\\" twice\" 3 0.25\n",
           "a\tb\n1\t1.5\t-2\n2\t3\t0.25\n",
           "\"\";\"a\";\"b\"\n\"1\";1,5;-2\n\"2\";3;0,25\n",
           "a,b\n\"1,5\",-2\n3,\"0,25\"\n",
           "sep=|\na|b\n1.5|-2\n3|0.25\n",
           "a,b,,\n1.5,-2,,\n,,,\n3,0.25,,\n,,,\n",
           "a,b\n1.5,-2,\n3,0.25,\n",
           "Draws, second run\nRows,2\n\na,b\n1.5,-2\n3,0.25\n",
           "Draws;;\n;a;b\n;1.5;-2\n;3;0.25\n",
           "a,b,.chain,.iteration,.draw,lp__\n1.5,-2,1,1,1,-inf\n3,0.25,1,2,2,NA\n",
       }) {
    expect_table(text, {"a", "b"}, {1.5, -2, 3, 0.25});
  }
}

TEST_F(TableFile, AFileWithoutAHeaderKeepsItsFirstRow) {
  for (const char* text :
       {"1.5,-2\n3,0.25", "1.5 -2\n3\t0.25\n", "1,5;-2\n3;0,25\n", "1,5 -2,0\n3,0 0,25\n", "1.5, -2\n3, 0.25\n",
        "Draws\n1.5,-2\n3,0.25\n", "# three more words\n1.5 -2\n3 0.25\n", "# 7 8\n1.5 -2\n3 0.25\n"}) {
    expect_table(text, {}, {1.5, -2, 3, 0.25});
  }
  expect_table("10,10\n", {}, {10, 10});
  expect_table("0,1,2\n", {}, {0, 1, 2});
}

TEST_F(TableFile, OneColumnNeedsNoDelimiter) {
  expect_table("1.5\n-2\n", {}, {1.5, -2});
  expect_table("log odds\n1.5\n-2\n", {"log odds"}, {1.5, -2});
  expect_table("\"x\"\n\"1\" 1.5\n\"2\" -2\n", {"x"}, {1.5, -2});
  expect_table("\"x\"\n1,05\n-2\n-0,5\n", {"x"}, {1.05, -2, -0.5});
  expect_table("sep=;\n1,5\n2,25\n", {}, {1.5, 2.25});
}

TEST_F(TableFile, NumbersAreAHeaderOnlyWhereTheRowsBelowDiffer) {
  expect_table("0,1,2\n0.5,1.0,2.0\n", {"0", "1", "2"}, {0.5, 1, 2});
  expect_table(",0,1\n0,5,6\n1,7,8\n", {"1"}, {6, 8}, {.columns = {"1"}});
  expect_table("y,0,1\n1,0.5,1.0\n0,2.5,3.0\n", {"y", "0", "1"}, {1, 0.5, 1, 0, 2.5, 3});
  expect_table("\"2023\",\"2024\"\n5,6\n", {"2023", "2024"}, {5, 6});
  expect_table("0e0,1,2\n0.5,1.0,2.0\n", {}, {0, 1, 2, 0.5, 1, 2});
  expect_refusals({{"0,1,2\n5,6,7\n", "line 1: '0,1,2' could be a header of numbers"},
                   {"0,1\n0.5,1.5\n", "set header to true or false"},
                   {"city,2022,2023,2024\nOslo,0.5,1.5,2.5\n", "set header to true or false"},
                   {"0\n0.5\n1.5\n", "could be a header of numbers"}});
}

TEST_F(TableFile, OddCellsLoad) {
  expect_table("a,b,c,d,e\n2e-320,1e-999,TRUE,false,True\n", {"a", "b", "c", "d", "e"}, {2e-320, 0, 1, 0, 1});
}

TEST_F(TableFile, ABadCellIsRefusedWithItsLineAndColumn) {
  for (const std::string cell : {"inf", "-Inf", "NaN", "1e999", "NA", "", "#N/A", "1.2.3", "--1", "0x10", "5 kg"}) {
    EXPECT_THAT(refusal("a,b\r\n1.5,2\r\n\r\n" + cell + ",4\r\n"), HasSubstr("line 4: column 'a'")) << cell;
    EXPECT_THAT(refusal("a,b\n1.5," + cell + "\n3,4\n"), HasSubstr("line 2: column 'b'")) << cell;
    EXPECT_THAT(refusal(cell + ",2\n1.5,4\n5,6\n"), AllOf(HasSubstr("line 1: "), HasSubstr("column 0"))) << cell;
  }
}

TEST_F(TableFile, NoRowThatCouldBeDataIsDropped) {
  expect_refusals({
      {"oops,2\n3.5,4\n5,6\n", "line 1: 'oops,2' is neither a header nor a row of data"},
      {"oops,NA\n3.5,4\n", "line 1: "},
      {"oops,\n3.5,4\n", "line 1: "},
      {"Oslo\nRome,3.5\nBern,4\n", "line 1: "},
      {"NA,NA\n3.5,4\n", "line 1: column 0"},
      {"1.5x\n2\n3\n", "line 1: column 0"},
      {"1.5\n3.5,4\n5,6\n", "line 1: the row has 1 cell and the table has 2"},
      {"1.5;2\n3.5,4\n5,6\n", "line 1: "},
      {"1.5,oops\nbad,worse\n3.5,4\n5,6\n", "line 1: "},
      {"a,b\nbad,worse\n3.5,4\n", "line 2: column 'a' holds 'bad'"},
      {"a\n1\n#DIV/0!\n2\n", "line 3: column 'a'"},
      {"a\n1\n\"\"\n2\n", "line 3: column 'a' is empty"},
      {"a,b\n1.5,2\nb,a\n3,4\n", "line 3: column 'a'"},
  });
  expect_table("id,x\nA,1\n#2,2\n# a note, no more\n", {"x"}, {1, 2}, {.except = {"id"}});
  expect_table("id,x\n#1,1\n#2,2\n", {"x"}, {1, 2}, {.except = {"id"}});
}

TEST_F(TableFile, RaggedAndCutRowsAreRefused) {
  expect_refusals({
      {"a,b,c\n1,2,3\n4,5,6\n7,8", "line 4: the row has 2 cells and the table has 3, so column 'c' is missing"},
      {"a,b\n1.5,2\n1,234.5,6\n7,8\n", "line 3: the row has 3 cells"},
      {"a,b,c\n1.5,2\n3,4\n", "line 1: "},
      {"a,b\n1,5,2,5\n3,5,4,5\n", "line 1: "},
      {"a,b\n1.5,2,3\n4.5,5,6\n", "line 1: "},
      {"a,b,\n1.5,2,\n3,4,5\n", "line 2: column 2"},
      {"a,b\n1.5,2\n3,\"4\n5,6\n", "line 3: column 'b' opens a quote"},
      {"1.00e+00\n2.00e+00\n5.0", "line 3: column 0 (counting from 0) holds '5.0', and the file seems cut off"},
      {"a,b\n", "a header but no rows"},
      {"a|b\n1|2\n", "line 2: '1|2' holds no finite number"},
      {"# nothing\n\n", "no rows"},
      {"", "no rows"},
  });
}

TEST_F(TableFile, AFooterOfTotalsIsRefused) {
  expect_refusals({{"id,x\nA,1\nB,2\nTotal,3\n", "line 4: column 'id' of the last row holds 'Total'"},
                   {"id,x,y\nA,1,0.5\nB,2,0.25\nC,4,1\n,7,1.75\n", "line 5: the last row holds the totals"}},
                  {.except = {"id"}});
  expect_table("kind,x\ntotal,1\npart,2\ntotal,3\n", {"x"}, {1, 2, 3}, {.except = {"kind"}});
}

TEST_F(TableFile, AMarkThatCouldSeparateThousandsIsRefused) {
  expect_refusals({
      {"a;b\n1,234;5\n12,500;6\n", "line 2: column 'a' holds '1,234', where ',' could be"},
      {"a;b\n1.234;5\n12.500;6\n", "where '.' could be"},
      {"a,b\n0.5,\"1,234\"\n", "column 'b' holds '1,234', and another cell holds '0.5'"},
      {"a;b\n0,5;1.234\n", "column 'b' holds '1.234'"},
      {"a;b\n0,5;1.234,5\n", "without thousands separators"},
      {"1,234\n5,678\n", "could be one number or two"},
      {"x\n1,5\n2,5\n", "could be one number or two"},
  });
  expect_table("a;b\n1,234;0,125\n", {"a", "b"}, {1.234, 0.125});
  expect_table("sep=,\n1,234\n", {}, {1, 234});
}

TEST_F(TableFile, ColumnsAreChosenByNameArrayOrNumber) {
  const std::string text =
      "lp__,theta.1,note,theta.2,\"Z[1,2]\",theta.raw,x,x\n"
      "1,2,\"two\nlines, \"\"quoted\"\"\",3,4,5,6,7\n"
      "8,9,NA,10,11,12,13,14\n";
  expect_table(text, {"Z[1,2]", "theta.1", "theta.2", "lp__", "x"}, {4, 2, 3, 1, 7, 11, 9, 10, 8, 14},
               {.columns = {"Z", "theta", "lp__", "7"}});
  expect_table(text, {"Z[1,2]", "theta.raw", "x"}, {4, 5, 7, 11, 12, 14}, {.except = {"theta", "note", "6"}});
  expect_table("Oslo,1.5,2024-01-02\nRome,2,NA\n", {}, {1.5, 2}, {.columns = {"1"}});

  EXPECT_THAT(refusal(text), HasSubstr("line 2: column 'note'"));
  EXPECT_THAT(refusal(text, {.columns = {"Thetta"}}), HasSubstr("no column 'Thetta'; did you mean 'theta'?"));
  EXPECT_THAT(refusal(text, {.except = {"nota"}}), HasSubstr("did you mean 'note'?"));
  EXPECT_THAT(refusal(text, {.columns = {"x"}}), HasSubstr("columns 6 and 7"));
  EXPECT_THAT(refusal(text, {.columns = {"8"}}), HasSubstr("numbered 0 to 7"));
  EXPECT_THAT(refusal(text, {.columns = {"theta", "1"}}), HasSubstr("second time"));
  EXPECT_THAT(refusal("1.5,2\n", {.columns = {"x"}}), HasSubstr("no header"));
  EXPECT_THAT(refusal("x\n1\n", {.except = {"x"}}), HasSubstr("none of its columns"));
}

TEST_F(TableFile, OtherKindsOfFileAreNamed) {
  using namespace std::string_literals;
  expect_refusals({{"\xFF\xFEx\0"s, "UTF-16"}, {"x\0,\0"s, "neither UTF-8"}, {"PK\3\4", "cannot be unpacked"}});
  ASSERT_EQ(mkfifo((scratch.path() / "fifo").c_str(), 0600), 0);
  for (const auto& bad : Refusals{{"fifo", "a pipe"}, {".", "a folder"}, {"absent", "No such file"}}) {
    EXPECT_THAT(refusal_of([&] { return io::read_table(scratch.path() / bad.first); }), HasSubstr(bad.second));
  }
}

TEST_F(TableFile, StanWarmUpIsDropped) {
  const std::string top = "# stan_version_major = 2\n#   num_warmup = 3\n#   thin = 2\n#   save_warmup = ";
  const std::string header = "\nlp__,y\n";
  const std::string mark = "# Adaptation terminated\n";
  expect_table(top + "true" + header + "0,inf\n0,2\n0,3\n0,4\n", {"y"}, {3, 4});
  expect_table(top + "1" + header + "0,1\n" + mark + "0,3\n0,4\n", {"y"}, {3, 4});
  expect_table(top + "1" + header + mark + "0,3\n0,4\n", {"y"}, {3, 4});
  expect_table(top + "1\nLP__,Y\n0,0\n0,1\n0,2\n" + mark + "0,3\n", {"Y"}, {3});
  expect_table(top + "false (Default)" + header + "0,3\n0,4\n", {"y"}, {3, 4});
  expect_table(top + "1\n# algorithm = fixed_param" + header + "0,3\n0,4\n", {"y"}, {3, 4});
  expect_table("# stan_version_major = 2\n# method = variational" + header + "0,3.5\n0,3\n0,4\n", {"y"}, {3, 4});
  expect_refusals(
      {{top + "1" + header + "0,1\n0,2\n", "no draws"}, {top + "0" + header + "0,1.25\n0,2.", "line 7: Stan stopped"}});
}

double column_mean(const io::Table& table, std::int64_t column) {
  double sum = 0;
  for (std::int64_t i = 0; i < table.rows; ++i) sum += table.values[i * table.columns + column];
  return sum / double(table.rows);
}

TEST_F(TableFile, CmdStansOwnFilesHaveTheirKnownMeans) {
  const auto warmed = shared_data("stan-csv/output_warmup1.csv");
  const auto logistic = shared_data("stan-csv/logistic_output_1.csv");
  if (!warmed || !logistic) GTEST_SKIP() << "needs stan-csv/ in the folder that MIXULA_SHARED_DATA names";

  std::string text = read_file(*warmed);
  const std::string key = "save_warmup = ";
  for (const io::Table& table : {io::read_table(*warmed), read(text.replace(text.find(key) + key.size(), 1, "true"))}) {
    ASSERT_EQ(table.rows, 100);
    ASSERT_EQ(table.columns, 28);
    EXPECT_NEAR(column_mean(table, 0), 0.08865014, 5e-9);
  }
  const io::Table table = io::read_table(*logistic);
  ASSERT_THAT(table.names, ElementsAre("beta.1", "beta.2"));
  EXPECT_EQ(table.rows, 100);
  EXPECT_NEAR(column_mean(table, 1), -0.5267805, 5e-8);
}

template <class T>
std::string npy(const std::string& dictionary, const std::vector<T>& values) {
  return "\x93NUMPY" + std::string{1, 0, char(dictionary.size()), 0} + dictionary +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

TEST_F(TableFile, NpyRowsGoChainByChainInEitherOrder) {
  const std::string bytes = npy<std::int16_t>("{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3, 2)}",
                                              {1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12});
  expect_table(bytes, {}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  expect_table(npy<char>("{'descr': '|b1', 'fortran_order': False, 'shape': (2,)}", {1, 0}), {}, {1, 0});
  expect_table(npy<long double>("{'descr': '<f16', 'fortran_order': False, 'shape': (2,)}", {1.5, -2}), {}, {1.5, -2});
}

TEST_F(TableFile, OnlyTheChosenColumnsOfNpyNeedBeFinite) {
  const std::string bytes =
      npy<double>("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3)}", {1, 2, 3, 4, NAN, 6});
  expect_table(bytes, {}, {3, 1, 6, 4}, {.columns = {"2", "0"}});
  expect_refusals({{bytes, "row 1, column 1"}});
  expect_refusals({{bytes, "no column 3"}}, {.except = {"3"}});
}

// Megabytes of rows whose quoted notes look like rows, so that the file is cut into chunks within quotes.
TEST_F(TableFile, ALongFileKeepsItsOrderAndReportsItsFirstFault) {
  std::string note;
  for (int line = 0; line < 99; ++line) note += "7,8\n";
  std::string rows;
  Values values;
  for (int i = 0; i < 25'000; ++i) {
    rows += std::to_string(i) + ",\"" + note + "\"\n";
    values.push_back(i);
  }
  expect_table("x,note\n" + rows, {"x"}, values, {.columns = {"x"}});
  EXPECT_THAT(refusal("x,note\n" + rows + "NA,a\n" + rows + "inf,b\n", {.columns = {"x"}}),
              HasSubstr("line 2500002: column 'x' holds 'NA'"));
}

/// Writes a random table in a random dialect, and keeps what a reader should find in it.
class RandomText {
 public:
  explicit RandomText(unsigned seed) : random_(seed) {
    const std::size_t columns = 2 + random_() % 5;
    const std::size_t note_column = headed_ && chance() ? random_() % columns : columns;
    if (chance()) text += "\xEF\xBB\xBF";
    if (chance()) text += "# written in a test; by chance, it has many more words than columns" + line_end_;
    if (headed_ && chance()) text += "Results" + line_end_ + line_end_;
    if (note_column < columns) selection.except = {"note"};

    for (int i = headed_ ? -1 : 0, rows = 1 + int(random_() % 12); i < rows; ++i) {
      Names cells;
      if (indexed_) cells.push_back(i < 0 ? "\"\"" : std::to_string(i));
      for (std::size_t j = 0; j < columns; ++j) {
        if (j == note_column) cells.push_back(i < 0 ? "note" : note());
        cells.push_back(i < 0 ? names.emplace_back("x_" + std::to_string(j)) : number());
      }
      add_row(cells);
    }
    if (chance()) text.resize(text.size() - line_end_.size());
  }

  std::string text;
  Names names;
  Values values;
  io::Selection selection;

 private:
  bool chance() { return random_() % 2 == 0; }
  std::string one_of(const Names& choices) { return choices[random_() % choices.size()]; }

  std::string note() {
    return one_of({"NA", "word", "2024-01-02", "\"\"", "\"a, b; c\td\"", "\"1,2\n# 3\r\n\"", R"("say ""hi"", 5")"});
  }

  /// The first has a fraction of many digits, since short ones can be ambiguous.
  std::string number() {
    double value = std::ldexp(double(random_()) + 0.1, -int(random_() % 60)) * (chance() ? 1 : -1);
    if (!values.empty() && random_() % 5 == 0) value = double(random_() % 2000) - 1000;
    values.push_back(value);
    std::array<char, 32> buffer{};
    std::string digits(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
    if (decimal_comma_) std::ranges::replace(digits, '.', ',');
    return digits;
  }

  void add_row(const Names& cells) {
    for (const std::string& cell : cells) {
      text += quotes_all_ && !cell.starts_with('"') ? '"' + cell + '"' : cell;
      if (&cell != &cells.back() || trailing_delimiter_) text += delimiter_;
    }
    text += line_end_;
    if (random_() % 6 == 0) text += one_of({"", "  ", "# a remark, \"unclosed"}) + line_end_;
  }

  std::mt19937 random_;
  std::string delimiter_ = one_of({",", ", ", ";", "\t", " ", "   "});
  std::string line_end_ = one_of({"\n", "\r\n", "\r"});
  bool headed_ = chance();
  bool indexed_ = headed_ && chance();
  bool quotes_all_ = chance() && chance();
  bool trailing_delimiter_ = chance() && chance();
  bool decimal_comma_ = (delimiter_[0] != ',' || quotes_all_) && chance();
};

TEST_F(TableFile, RandomTablesInRandomDialectsReadBackExactly) {
  for (unsigned seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    const RandomText written(seed);
    expect_table(written.text, written.names, written.values, written.selection);
  }
}

TEST_F(TableFile, DamagedTextIsReadWholeOrRefused) {
  std::mt19937 random(3);
  const std::string letters = ",;\t \"\n\r#x0.-\\";
  int refused = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    RandomText written(seed);
    written.text.resize(1 + random() % written.text.size());
    written.text[random() % written.text.size()] = letters[random() % letters.size()];
    try {
      const io::Table table = read(written.text, written.selection);
      EXPECT_GT(table.rows, 0);
      EXPECT_EQ(table.rows * table.columns, std::ssize(table.values));
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace mixula::test
