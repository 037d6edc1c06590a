#include "io/column_choice.hpp"

#include <fmt/format.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "input/nearest.hpp"

namespace mixula::io {
namespace {

using Positions = std::vector<std::int64_t>;

/// theta for theta.1, theta.2.3 and theta[2,3]; empty for a name without indices.
std::string_view array_of(std::string_view name) {
  const bool bracketed = name.ends_with(']');
  const std::size_t start = bracketed ? name.find('[') : name.find('.', name.find_last_not_of(".0123456789"));
  return start == std::string_view::npos || name.ends_with('.') ? "" : name.substr(0, start);
}

/// 2 and 1 for theta[2,1] and theta[2, 1]; none unless there are brackets with only such numbers.
Positions bracketed_indices(std::string_view name) {
  if (!name.ends_with(']') || array_of(name).empty()) return {};
  Positions indices;
  for (name.remove_prefix(array_of(name).size()); name != "]";) {
    if (name.front() != '[' && name.front() != ',') return {};
    name.remove_prefix(name.find_first_not_of(' ', 1));
    int index = 0;
    const auto [end, error] = std::from_chars(name.begin(), name.end(), index);
    if (error != std::errc()) return {};
    indices.push_back(index);
    name = {end, name.end()};
  }
  return indices;
}

class ColumnIndex {
 public:
  explicit ColumnIndex(const std::vector<Column>& columns) : count_(std::ssize(columns)) {
    for (std::int64_t j = 0; j < count_; ++j) {
      const std::string& name = columns[j].name;
      if (!name.empty()) by_name_[name].push_back(j);
      if (const std::string_view array = array_of(name); !array.empty()) by_array_[array].push_back(j);
    }
  }

  [[nodiscard]] Positions find(std::string_view entry) const {
    if (const auto named = by_name_.find(entry); named != by_name_.end()) {
      if (named->second.size() == 1) return named->second;
      throw InputError(fmt::format("columns {} (counting from 0) are each named '{}'; choose by number",
                                   fmt::join(named->second, " and "), entry));
    }
    if (const auto array = by_array_.find(entry); array != by_array_.end()) return array->second;

    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(entry.begin(), entry.end(), number);
    if (error != std::errc() || end != entry.end()) refuse_name(entry);
    if (number < 0 || number >= count_) {
      throw InputError(fmt::format("it has no column {}; its columns are numbered 0 to {}", number, count_ - 1));
    }
    return {number};
  }

 private:
  [[noreturn]] void refuse_name(std::string_view entry) const {
    if (by_name_.empty()) {
      throw InputError(
          fmt::format("it has no header, so no column '{}'; choose by number, 0 to {}", entry, count_ - 1));
    }
    std::vector<std::string_view> known;
    for (const auto* names : {&by_array_, &by_name_}) {
      for (const auto& named : *names) known.push_back(named.first);
    }
    throw InputError(fmt::format("it has no column '{}'; did you mean '{}'?", entry, nearest(entry, known)));
  }

  std::int64_t count_;
  std::map<std::string_view, Positions> by_name_;
  std::map<std::string_view, Positions> by_array_;
};

}  // namespace

std::vector<std::int64_t> choose_columns(const std::vector<Column>& columns, const Selection& selection) {
  const bool listed = !selection.columns.empty();
  const std::vector<std::string>& entries = listed ? selection.columns : selection.except;
  std::vector<bool> mentioned(columns.size());
  Positions chosen;
  if (!entries.empty()) {
    const ColumnIndex index(columns);
    for (const std::string& entry : entries) {
      for (const std::int64_t j : index.find(entry)) {
        if (listed && mentioned[j]) throw InputError(fmt::format("'{}' chooses a column for the second time", entry));
        mentioned[j] = true;
        if (listed) chosen.push_back(j);
      }
    }
  }
  for (std::int64_t j = 0; !listed && j < std::ssize(columns); ++j) {
    if (columns[j].coordinate && !mentioned[j]) chosen.push_back(j);
  }
  if (chosen.empty()) throw InputError("none of its columns is left as a coordinate; name the columns to read");
  return chosen;
}

std::vector<std::string> spelt_with_dots(const std::vector<std::string>& names,
                                         const std::vector<std::string>& others) {
  std::set<std::string_view> dotted;
  for (const std::string& name : others) {
    if (!name.ends_with(']')) dotted.insert(array_of(name));
  }
  std::set<std::string_view> from_zero;
  for (const std::string& name : names) {
    if (dotted.contains(array_of(name)) && std::ranges::contains(bracketed_indices(name), 0))
      from_zero.insert(array_of(name));
  }
  std::vector<std::string> spelt;
  spelt.reserve(names.size());
  for (const std::string& name : names) {
    Positions indices = bracketed_indices(name);
    for (std::int64_t& index : indices) index += from_zero.contains(array_of(name)) ? 1 : 0;
    spelt.push_back(indices.empty() ? name : fmt::format("{}.{}", array_of(name), fmt::join(indices, ".")));
  }
  return spelt;
}

}  // namespace mixula::io
