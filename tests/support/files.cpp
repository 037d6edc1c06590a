#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "io/npy.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace

std::string read_file(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream contents;
  contents << stream.rdbuf();
  return contents.str();
}

std::vector<CsvRow> read_csv(const fs::path& file) {
  std::istringstream lines(read_file(file));
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> header = split(line, ',');
  std::vector<CsvRow> rows;
  while (std::getline(lines, line)) {
    const std::vector<std::string> cells = split(line, ',');
    if (cells.size() != header.size()) throw std::runtime_error("ragged line: " + line);
    CsvRow& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row.cells[header[i]] = cells[i];
  }
  return rows;
}

fs::path test_data() {
  const char* folder = std::getenv("MIXULA_TEST_DATA");
  return folder != nullptr ? folder : MIXULA_DEFAULT_TEST_DATA;
}

std::vector<CsvRow> reference_table(const std::string& name) { return read_csv(test_data() / name); }

Component potential_of(const CsvRow& row) {
  const std::map<std::string, std::string> keys{{"sigma", "sigma"}, {"p", "p"},         {"a", "exponents"},
                                                {"L", "weights"},   {"A", "amplitude"}, {"w", "frequency"},
                                                {"R", "radius"}};
  Component potential{row.text("potential")};
  if (!row.has("params")) return potential;
  for (const std::string& assignment : split(row.text("params"), ';')) {
    const std::vector<std::string> sides = split(assignment, '=');
    for (const std::string& value : split(sides.at(1), '|')) {
      potential.parameters[keys.at(sides.at(0))].values.push_back(std::stod(value));
    }
  }
  return potential;
}

Spec spec_of(const CsvRow& row) {
  Spec spec{.potential = potential_of(row),
            .init = {"gaussian", {{"sigma", row.number("s")}}},
            .dim = row.whole("d"),
            .steps = row.whole("k"),
            .step_size = row.number("eta")};
  if (row.cells.contains("scheme") && row.text("scheme") == "tamed") {
    spec.scheme.name = spec.potential.name == "gen-gaussian" ? "tamed-coordinate" : "tamed";
  }
  if (row.cells.contains("beta")) spec.beta = row.number("beta");
  return spec;
}

std::string describe(const CsvRow& row) {
  std::string text;
  for (const char* column : {"potential", "params", "d", "scheme", "eta", "k"}) {
    if (row.cells.contains(column)) text += row.text(column) + " ";
  }
  return text;
}

Scratch::Scratch() {
  std::string name = (fs::temp_directory_path() / "mixula-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

fs::path Scratch::write_sample(const std::vector<double>& values, std::int64_t dim) const {
  const std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  return write("sample.npy", io::npy_header(std::int64_t(values.size()) / dim, dim, sizeof(double)) + bytes);
}

Variable::Variable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value.c_str(), 1);
}

Variable::~Variable() {
  if (before_) {
    setenv(name_, before_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}

}  // namespace mixula::test
