#pragma once

#include <mixula/spec.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mixula::test {

struct CsvRow {
  std::map<std::string, std::string> cells;

  [[nodiscard]] const std::string& text(const std::string& column) const { return cells.at(column); }
  [[nodiscard]] bool has(const std::string& column) const { return !text(column).empty(); }
  [[nodiscard]] double number(const std::string& column) const { return std::stod(text(column)); }
  [[nodiscard]] std::int64_t whole(const std::string& column) const { return std::stoll(text(column)); }
};

std::vector<CsvRow> read_csv(const std::filesystem::path& file);
/// The folder tests/reference, or its copy in a bundle.
std::filesystem::path test_data();
std::vector<CsvRow> reference_table(const std::string& name);

Component potential_of(const CsvRow& row);
/// The run that a row of ula_law.csv or escape.csv describes.
Spec spec_of(const CsvRow& row);
std::string describe(const CsvRow& row);

std::string read_file(const std::filesystem::path& file);

/// A folder that lasts as long as this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::filesystem::path write_sample(const std::vector<double>& values, std::int64_t dim) const;

 private:
  std::filesystem::path path_;
};

/// Sets an environment variable for as long as this object lasts.
class Variable {
 public:
  Variable(const char* name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace mixula::test
