#include "io/bench_file.hpp"

#include "input/checks.hpp"
#include "io/csv_text.hpp"

namespace mixula::io {

std::string bench_text(const BenchResult& result) {
  std::string text =
      "against,dim,chains,precision,steps,updates_per_second,slowest,fastest,bytes,skipped,potential,scheme,device,"
      "version\n";
  for (const BenchRow& row : result.rows) {
    const std::string timing = row.skipped.empty() ? fmt::format("{},{},{},{},{},{}", row.precision, row.steps,
                                                                 row.rate, row.slowest, row.fastest, row.bytes)
                                                   : ",,,,,";
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", row.against, row.dim, row.chains, timing,
                        csv_field(row.skipped), csv_field(result.potential), csv_field(result.scheme),
                        csv_field(result.device), csv_field(result.version));
  }
  return text;
}

BenchResult read_bench(const std::filesystem::path& folder) {
  BenchResult result;
  read_csv(folder / bench_name, [&](const CsvRow& row) {
    if (result.rows.empty())
      result = {row.text("potential"), row.text("scheme"), row.text("device"), row.text("version")};
    const auto number = [&](std::string_view column) { return row.number(column).value_or(0); };
    result.rows.push_back({row.text("against"), row.whole("dim"), row.whole("chains"), row.text("skipped"),
                           row.text("precision"), row.text("steps").empty() ? 0 : row.whole("steps"),
                           number("updates_per_second"), number("slowest"), number("fastest"), number("bytes")});
  });
  return result;
}

}  // namespace mixula::io
