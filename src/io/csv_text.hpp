// The CSV that mixula writes, and reads back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mixula::io {

/// Text as one field: quoted where it must be, and behind an apostrophe where a spreadsheet would take it for a
/// formula.
[[nodiscard]] std::string csv_field(std::string_view text);

/// The shortest digits that read back as the same number. A missing value, or NaN, is an empty field.
[[nodiscard]] std::string csv_number(std::optional<double> value);

/// A row of a file, by the names in its header.
class CsvRow {
 public:
  CsvRow(const std::vector<std::string>& header, const std::vector<std::string>& fields)
      : header_(&header), fields_(&fields) {}

  /// These throw InputError if there is no such column, or it holds something else.
  [[nodiscard]] const std::string& text(std::string_view column) const;
  [[nodiscard]] std::optional<double> number(std::string_view column) const;
  [[nodiscard]] std::int64_t whole(std::string_view column) const;

 private:
  const std::vector<std::string>* header_;
  const std::vector<std::string>* fields_;
};

/// Visits the rows under the header, with csv_field undone. Throws InputError, naming the file and the row.
void read_csv(const std::filesystem::path& file, const std::function<void(const CsvRow&)>& visit);

}  // namespace mixula::io
