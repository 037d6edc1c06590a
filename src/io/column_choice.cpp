#include "io/column_choice.hpp"

#include <fmt/format.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <charconv>
#include <map>

#include "input/nearest.hpp"
#include "io/column_name.hpp"

namespace mixula::io {
namespace {

using Positions = std::vector<std::int64_t>;

class ColumnIndex {
 public:
  explicit ColumnIndex(const std::vector<Column>& columns) : count_(std::ssize(columns)) {
    for (std::int64_t j = 0; j < count_; ++j) {
      const std::string& name = columns[j].name;
      if (name.empty()) continue;
      by_name_[name].push_back(j);
      // Stan's t:2.1 is within t and within t:2.
      ColumnName whole(name);
      for (std::size_t kept = std::min(whole.indices.size(), most_indices) + 1; kept-- > 0;) {
        whole.indices.resize(kept);
        by_array_[whole.spelt()].push_back(j);
      }
    }
  }

  [[nodiscard]] Positions find(std::string_view entry) const {
    if (const auto named = by_name_.find(entry); named != by_name_.end()) {
      if (named->second.size() == 1) return named->second;
      throw InputError(fmt::format("columns {} (counting from 0) are each named '{}'; choose by number",
                                   fmt::join(named->second, " and "), entry));
    }
    if (const auto array = by_array_.find(ColumnName(entry).spelt()); array != by_array_.end()) return array->second;

    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(entry.begin(), entry.end(), number);
    if (error != std::errc() || end != entry.end()) refuse_name(entry);
    if (number < 0 || number >= count_) {
      throw InputError(fmt::format("it has no column {}; its columns are numbered 0 to {}", number, count_ - 1));
    }
    return {number};
  }

 private:
  static constexpr std::size_t most_indices = 8;

  [[noreturn]] void refuse_name(std::string_view entry) const {
    if (by_name_.empty()) {
      throw InputError(
          fmt::format("it has no header, so no column '{}'; choose by number, 0 to {}", entry, count_ - 1));
    }
    std::vector<std::string_view> known;
    for (const auto& named : by_array_) {
      if (!named.first.ends_with(']')) known.push_back(named.first);
    }
    for (const auto& named : by_name_) known.push_back(named.first);
    throw InputError(fmt::format("it has no column '{}'; did you mean '{}'?", entry, nearest(entry, known)));
  }

  std::int64_t count_;
  std::map<std::string_view, Positions> by_name_;
  std::map<std::string, Positions> by_array_;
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

std::string listed_briefly(std::span<const std::string> names) {
  constexpr std::size_t most = 16;
  std::vector<std::string> entries;
  std::size_t next = 0;
  while (next < names.size() && entries.size() < most) {
    const std::string array = ColumnName(names[next]).array;
    const std::size_t first = next++;
    while (next < names.size() && ColumnName(names[next]).array == array) ++next;
    if (next - first < 4) next = first + 1;
    entries.push_back(next == first + 1 ? names[first] : fmt::format("{} to {}", names[first], names[next - 1]));
  }
  return fmt::format("{}{}", fmt::join(entries, ", "),
                     next < names.size() ? fmt::format(" and {} more", names.size() - next) : "");
}

}  // namespace mixula::io
