#include "io/other_formats.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "io/text_cursor.hpp"
#include "io/text_file.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

struct Format {
  std::string_view name;
  std::string_view way_on;
  std::vector<std::string_view> signatures;

  [[noreturn]] void refuse() const { throw InputError(fmt::format("it is {}; {}", name, way_on)); }
};

/// Lines such as `+1 3:0.5 7:1`.
bool is_libsvm(std::string_view text) {
  const std::optional<Row> row = TextCursor(text, {' '}).take_row();
  const auto is_feature = [](const Cell& cell) {
    const std::size_t colon = cell.text.find(':');
    return colon != std::string_view::npos && is_integer(cell.text.substr(0, colon)) &&
           is_finite_number(cell.text.substr(colon + 1));
  };
  return row && row->cells.size() > 1 && is_finite_number(row->cells[0].text) && is_feature(row->cells[1]);
}

/// A title in brackets is none.
bool is_json(std::string_view text) {
  const std::size_t content = text.find_first_not_of("[ \t\r\n");
  if (content == std::string_view::npos) return false;
  return text[content] == '{' ||
         (text.substr(0, content).contains('[') && std::string_view("\"-0123456789").contains(text[content]));
}

}  // namespace

void refuse_other_formats(std::string_view bytes) {
  using namespace std::string_view_literals;
  static const std::vector<Format> formats{
      {"UTF-16 text", "save it as UTF-8", {"\xFF\xFE", "\xFE\xFF"}},
      {"NetCDF or HDF5",
       "save the draws as CSV or .npy, as with arviz.from_netcdf(FILE).to_dataframe(groups='posterior').to_csv(OUT), "
       "or numpy.save(OUT, emcee.backends.HDFBackend(FILE).get_chain().swapaxes(0, 1))",
       {"\x89HDF", "CDF\x01", "CDF\x02", "CDF\x05"}},
      {"Parquet", "convert it with pandas.read_parquet(FILE).to_csv(OUT)", {"PAR1\x15"}},
      {"Arrow or Feather", "convert it with pandas.read_feather(FILE).to_csv(OUT)", {"ARROW1\0"sv, "FEA1\0"sv}},
      {"a Python pickle",
       "load it in Python, and save the array with numpy.save",
       {"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}},
      {"R's RDS or RData",
       "load it in R, and save it with write.csv(posterior::as_draws_df(x), OUT)",
       {"X\n\0\0\0"sv, "RDX2\n", "RDX3\n"}},
      {"a MATLAB file", "save the matrix with writematrix", {"MATLAB 5.0", "MATLAB 7.3"}},
      {"Julia's JLD or JLS",
       "load it in Julia, and save it with CSV.write(OUT, DataFrame(chain))",
       {"HDF5-based Julia", "Julia data file", "7JL"}},
      {"an Excel workbook", "save the sheet as CSV", {"\xD0\xCF\x11\xE0"}},
      {"an SQLite database", "export the table with sqlite3 -header -csv", {"SQLite format 3"}},
      {"a Stata file", "save it with export delimited", {"<stata_dta>"}},
      {"XML or HTML", "save the table itself as CSV", {"<?xml", "<!DOCTYPE", "<!doctype", "<html"}},
  };
  for (const Format& format : formats) {
    if (std::ranges::any_of(format.signatures, [&](auto start) { return bytes.starts_with(start); })) format.refuse();
  }
  const std::string_view start = without_byte_order_mark(bytes).substr(0, 1024);
  if (start.substr(0, start.find_first_of("\r\n")).contains('\0')) {
    throw InputError("it is neither UTF-8 text nor a .npy file; save it as one of them");
  }
  if (is_json(start)) {
    throw InputError("it is JSON; save the table as CSV, as with pandas.read_json(FILE).to_csv(OUT)");
  }
  if (is_libsvm(start)) {
    throw InputError(
        "it is in LIBSVM's sparse format; load it with X, y = sklearn.datasets.load_svmlight_file(FILE), and save "
        "numpy.column_stack([y, X.toarray()]) with numpy.save");
  }
}

void refuse_other_archives(std::string_view member) {
  static const std::vector<Format> formats{
      {"a spreadsheet (.xlsx or .ods)", "save the sheet as CSV", {"[Content_Types].xml", "META-INF/manifest.xml"}},
      {"a PyTorch file", "save the tensor with numpy.save(OUT, tensor.numpy())", {"/data.pkl"}},
      {"a Zarr store",
       "save the draws with arviz.from_zarr(FILE).to_dataframe(groups='posterior').to_csv(OUT)",
       {".zgroup", "zarr.json"}},
  };
  for (const Format& format : formats) {
    if (std::ranges::any_of(format.signatures, [&](auto end) { return member.ends_with(end); })) format.refuse();
  }
}

}  // namespace mixula::io
