#include "cli/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/terminal.hpp"

namespace mixula::cli {

void show_table(report::Table table, std::size_t most_rows) {
  if (table.rows.empty()) return;
  const std::size_t hidden = table.rows.size() - std::min(table.rows.size(), most_rows);
  table.rows.resize(table.rows.size() - hidden);
  if (!table.header.empty()) table.rows.insert(table.rows.begin(), table.header);
  std::vector<std::size_t> widths(table.rows.front().size());
  for (std::vector<std::string>& row : table.rows) {
    row.resize(widths.size());
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text = table.title + '\n';
  for (const std::vector<std::string>& row : table.rows) {
    for (std::size_t j = 0; j < row.size(); ++j) text += fmt::format("  {:<{}}", row[j], widths[j]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  show(text + (hidden > 0 ? fmt::format("  and {} more in the CSV files\n\n", hidden) : "\n"));
}

}  // namespace mixula::cli
