#include "io/column_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>

#include "io/conventions.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

/// Cut at each separator outside quotes, and without padding, quotes and numpy's np.int64( ).
std::vector<std::string> items_of(std::string_view list, char separator) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (const char letter : list) {
    if (letter == '\'') {
      quoted = !quoted;
    } else if (quoted || (letter != separator && letter != '(' && letter != ')')) {
      if (letter != ' ' || !items.back().empty()) items.back() += letter;
    } else if (letter == separator) {
      items.emplace_back();
    } else if (letter == '(') {
      items.back().clear();
    }
  }
  return items;
}

struct ArrayFacts {
  std::int64_t size = 0;
  bool has_zero = false;
  bool dotted = false;
};

std::map<std::string, ArrayFacts> arrays_in(const std::vector<std::string>& names) {
  std::map<std::string, ArrayFacts> arrays;
  for (const std::string& text : names) {
    const ColumnName name(text);
    if (name.indices.empty()) continue;
    ArrayFacts& facts = arrays[name.array];
    ++facts.size;
    facts.has_zero |= std::ranges::contains(name.indices, "0");
    facts.dotted |= name.dotted;
  }
  return arrays;
}

}  // namespace

ColumnName::ColumnName(std::string_view name) {
  std::vector<std::string> tuple;
  if (name.starts_with("('") && name.ends_with(')')) {
    tuple = items_of(name.substr(1, name.size() - 2), ',');
    const bool grouped = tuple.size() > 1 && is_arviz_group(tuple[0]);
    if (grouped && tuple[0] != "posterior") array = tuple[0] + '/';
    name = tuple[grouped ? 1 : 0];
    indices.assign(tuple.begin() + (grouped ? 2 : 1), tuple.end());
  }
  const std::size_t bracket = name.find('[');
  const std::size_t bars = name.rfind("__");
  if (name.ends_with(']') && bracket != std::string_view::npos && bracket > 0) {
    indices = items_of(name.substr(bracket + 1, name.size() - bracket - 2), ',');
    name = name.substr(0, bracket);
  } else if (bars != std::string_view::npos && std::ranges::all_of(items_of(name.substr(bars + 2), '_'), is_integer)) {
    indices = items_of(name.substr(bars + 2), '_');
    name = name.substr(0, bars);
  } else if (indices.empty()) {
    // R's read.csv turns b[2,1] into b.2.1. with a last dot.
    for (std::string_view rest = name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0));;) {
      const std::size_t mark = rest.find_last_of(".:");
      if (mark == std::string_view::npos || mark == 0) break;
      const std::string_view part = rest.substr(mark + 1);
      if (!is_integer(part) && part != "real" && part != "imag") break;
      indices.emplace_back(rest[mark] == ':' ? rest.substr(mark) : part);
      name = rest = rest.substr(0, mark);
      dotted = true;
    }
    std::ranges::reverse(indices);
  }
  array += name;
}

std::string ColumnName::spelt(int shift) const {
  if (indices.empty()) return array;
  std::vector<std::string> shifted = indices;
  for (std::string& index : shifted) {
    int number = 0;
    const auto [end, error] = std::from_chars(index.data(), index.data() + index.size(), number);
    if (shift != 0 && error == std::errc() && *end == '\0') index = std::to_string(std::int64_t{number} + shift);
  }
  return fmt::format("{}[{}]", array, fmt::join(shifted, ","));
}

std::vector<std::string> spelt_to_match(const std::vector<std::string>& names, const std::vector<std::string>& others) {
  std::map<std::string, ArrayFacts> own = arrays_in(names);
  std::map<std::string, ArrayFacts> other = arrays_in(others);
  std::vector<std::string> spelt;
  spelt.reserve(names.size());
  for (const std::string& text : names) {
    const ColumnName name(text);
    const ArrayFacts& here = own[name.array];
    const ArrayFacts& there = other[name.array];
    // A smaller array with no index 0 may only have lost its first element.
    spelt.push_back(name.spelt(here.has_zero && !there.has_zero && (there.dotted || there.size == here.size) ? 1 : 0));
  }
  return spelt;
}

}  // namespace mixula::io
