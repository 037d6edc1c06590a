#include "io/csv_text.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/mapped_file.hpp"
#include "io/text_file.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

std::optional<double> as_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// As -1, or the list -1|2.5.
bool is_numbers(std::string_view text) {
  for (std::size_t bar = text.find('|'); bar != std::string_view::npos; bar = text.find('|')) {
    if (!as_number(text.substr(0, bar))) return false;
    text.remove_prefix(bar + 1);
  }
  return as_number(text).has_value();
}

/// Removes one record from the front of `rest`, with the line ends that follow it.
void take_record(std::string_view& rest, std::vector<std::string>& fields) {
  fields.assign(1, {});
  bool in_quotes = false;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == '"' && in_quotes && rest.starts_with('"')) {
      fields.back() += c;
      rest.remove_prefix(1);
    } else if (c == '"') {
      in_quotes = !in_quotes;
    } else if (in_quotes || (c != ',' && c != '\n' && c != '\r')) {
      fields.back() += c;
    } else if (c == ',') {
      fields.emplace_back();
    } else {
      break;
    }
  }
  rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
  for (std::string& field : fields) {
    if (field.starts_with('\'')) field.erase(0, 1);
  }
}

}  // namespace

std::string csv_field(std::string_view text) {
  // An apostrophe gets one too, so that reading can always take one off.
  const bool is_guarded = text.find_first_of("=+-@\t\r'") == 0 && !is_numbers(text);
  const bool is_quoted = text.find_first_of(",\"\n\r") != std::string_view::npos;
  std::string field = is_guarded ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return is_quoted ? '"' + field + '"' : field;
}

std::string csv_number(std::optional<double> value) {
  return value && !std::isnan(*value) ? fmt::format("{}", *value) : std::string();
}

const std::string& CsvRow::text(std::string_view column) const {
  const auto found = std::ranges::find(*header_, column);
  if (found == header_->end()) throw InputError(fmt::format("there is no column '{}'", column));
  return (*fields_)[found - header_->begin()];
}

std::optional<double> CsvRow::number(std::string_view column) const {
  const std::string& field = text(column);
  const std::optional<double> value = as_number(field);
  if (!value && !field.empty()) throw InputError(fmt::format("{} = {}: must be a number", column, excerpt(field)));
  return value;
}

std::int64_t CsvRow::whole(std::string_view column) const {
  const double value = number(column).value_or(std::nan(""));
  if (std::abs(value) <= 0x1p53 && value == std::round(value)) return std::int64_t(value);
  throw InputError(fmt::format("{} = {}: must be a whole number", column, excerpt(text(column))));
}

void read_csv(const std::filesystem::path& file, const std::function<void(const CsvRow&)>& visit) {
  const MappedFile mapped(file);
  std::string_view rest = without_byte_order_mark(mapped.bytes());
  if (rest.empty()) mapped.refuse("it is empty");
  std::vector<std::string> header;
  take_record(rest, header);
  std::vector<std::string> fields;
  for (std::size_t row = 1; !rest.empty(); ++row) {
    take_record(rest, fields);
    try {
      if (fields.size() != header.size()) {
        throw InputError(fmt::format("it has {} fields, and the header has {}", fields.size(), header.size()));
      }
      visit(CsvRow(header, fields));
    } catch (const InputError& error) {
      mapped.refuse(fmt::format("row {}: {}", row, error.what()));
    }
  }
}

}  // namespace mixula::io
