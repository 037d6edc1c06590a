// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/mapped_file.hpp"

namespace mixula::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// An array of real numbers as rows of points: a vector is one column, and chains x draws x dim is flattened.
/// Whatever is wrong with the file throws InputError with its name.
class NpyReader {
 public:
  explicit NpyReader(std::filesystem::path path);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }
  [[nodiscard]] std::int64_t chains() const { return chains_; }

  /// Row-major, of the `chosen` columns or else of all. Refuses a value that is not finite or is beyond `largest` in
  /// size.
  [[nodiscard]] std::vector<double> read_rows(std::int64_t first, std::int64_t count, double largest,
                                              std::span<const std::int64_t> chosen = {}) const;

 private:
  std::string_view take_header();
  void read_type(std::string_view description);
  void read_shape(std::string_view extents);
  [[nodiscard]] double item(std::int64_t index) const;

  MappedFile file_;
  std::string_view data_;
  std::int64_t chains_ = 1;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  int item_bytes_ = 0;
  bool swaps_bytes_ = false;
  bool by_column_ = false;
  double (*decode_)(const char*) = nullptr;
};

/// What precedes a row-major array of floats or doubles with two or three extents. Its size is always the same.
[[nodiscard]] std::string npy_header(std::span<const std::int64_t> shape, int scalar_bytes);
[[nodiscard]] std::string npy_header(std::int64_t rows, std::int64_t columns, int scalar_bytes);

}  // namespace mixula::io
