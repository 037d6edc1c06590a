#include "report/bench_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace mixula::report {
namespace {

/// A series for each precision, since an automatic one can change along the way.
void add_point(Figure& figure, const std::string& precision, double x, double y) {
  const bool is_new = !std::ranges::contains(figure.series, precision, &Series::label);
  if (is_new) figure.series.push_back({precision, Style::curve, precision == "float32" ? 0 : 1});
  Series& series = *std::ranges::find(figure.series, precision, &Series::label);
  series.x.push_back(x);
  series.y.push_back(y);
}

Section section_against(const std::string& key, const std::string& label, const BenchResult& result) {
  Figure speed{"throughput-" + key,
               "Throughput",
               "The median of the timed legs, in a band from the slowest to the fastest.",
               {label, Scale::log},
               {"coordinate updates per second", Scale::log}};
  // The number of chains changes with dim, so there a total would hide the trend.
  const bool is_per_chain = key == "dim";
  Figure memory{"memory-" + key,
                "Memory",
                "Allocated for the states and for stepping.",
                {label, Scale::log},
                {is_per_chain ? "bytes per chain" : "bytes", Scale::log}};
  Table table{.header = bench_header()};
  Section section{"Against " + label};
  std::vector<Block> notes;
  for (const BenchRow& row : result.rows) {
    if (row.against != key) continue;
    if (!row.skipped.empty()) {
      notes.emplace_back(
          Paragraph{fmt::format("Skipped d = {} with {} chains: {}", row.dim, row.chains, row.skipped), true});
      continue;
    }
    table.rows.push_back(bench_cells(row));
    const auto x = double(key == "dim" ? row.dim : row.chains);
    add_point(memory, row.precision, x, is_per_chain ? row.bytes / double(row.chains) : row.bytes);
    add_point(speed, row.precision, x, row.rate);
    Series& series = *std::ranges::find(speed.series, row.precision, &Series::label);
    series.low.push_back(row.slowest);
    series.high.push_back(row.fastest);
  }
  if (table.rows.size() > 1) section.blocks = {speed, memory};
  if (!table.rows.empty()) section.blocks.emplace_back(table);
  section.blocks.append_range(notes);
  return section;
}

}  // namespace

std::vector<std::string> bench_header() {
  return {"dim", "chains", "precision", "G updates/s", "steps/s", "memory", "steps a leg"};
}

std::vector<std::string> bench_cells(const BenchRow& row) {
  if (!row.skipped.empty()) return {std::to_string(row.dim), std::to_string(row.chains), "skipped: " + row.skipped};
  const double steps_a_second = row.rate / double(row.dim) / double(row.chains);
  return {std::to_string(row.dim),
          std::to_string(row.chains),
          row.precision,
          fmt::format("{:#.3g}", row.rate / 1e9),
          steps_a_second < 100 ? rounded(steps_a_second, 3) : fmt::format("{:.0f}", steps_a_second),
          bytes_text(row.bytes),
          std::to_string(row.steps)};
}

Page bench_page(const BenchResult& result) {
  const Paragraph opening{
      fmt::format("{} on {}, timed by mixula {} in wall time. An update is one step of one coordinate of one chain.",
                  result.scheme, result.potential, result.version)};
  return {
      "Stepping on " + result.device,
      {{"", {opening}}, section_against("dim", "dimension d", result), section_against("chains", "chains", result)}};
}

}  // namespace mixula::report
