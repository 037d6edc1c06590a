// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_options.hpp"
#include "io/mapped_file.hpp"

namespace mixula::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// An array of real numbers as rows of points, chain after chain. Its axes are by default draws, or draws and dim, or
/// chains, draws and dim.
/// Whatever is wrong with the file throws InputError with its name.
class NpyReader {
 public:
  explicit NpyReader(const std::filesystem::path& path);
  NpyReader(std::shared_ptr<const MappedFile> file, const FileOptions& options);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }
  [[nodiscard]] std::int64_t chains() const { return chains_; }
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }

  /// Row-major, of the `chosen` columns or else of all. Refuses a value that is not finite or is beyond `largest` in
  /// size.
  [[nodiscard]] std::vector<double> read_rows(std::int64_t first, std::int64_t count, double largest,
                                              std::span<const std::int64_t> chosen = {}) const;
  /// Visits all rows, a few at a time. Refuses a value that is not finite.
  void for_each_block(const std::function<void(const std::vector<double>&)>& visit,
                      std::span<const std::int64_t> chosen = {}) const;
  /// The rows as the file has them, if that is row-major in floats or doubles of this size; else nothing.
  [[nodiscard]] std::string_view stored_rows(std::int64_t first, std::int64_t count, int scalar_bytes) const;
  /// Takes them out of the process's resident memory.
  void release(std::string_view rows) const { file_->release(rows); }

 private:
  std::string_view take_header();
  void read_type(std::string_view description);
  void read_shape(std::string_view extents);
  void read_axes(const FileOptions& options, bool by_column);
  [[nodiscard]] double item(std::int64_t index) const;

  std::shared_ptr<const MappedFile> file_;
  std::string_view data_;
  std::vector<std::int64_t> shape_;
  std::int64_t chains_ = 1;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  int item_bytes_ = 0;
  bool swaps_bytes_ = false;
  std::int64_t chain_stride_ = 0;
  std::int64_t draw_stride_ = 0;
  std::int64_t column_stride_ = 0;
  double (*decode_)(const char*) = nullptr;
};

/// What precedes a row-major array of floats or doubles with two or three extents. Its size is always the same.
[[nodiscard]] std::string npy_header(std::span<const std::int64_t> shape, int scalar_bytes);
[[nodiscard]] std::string npy_header(std::int64_t rows, std::int64_t columns, int scalar_bytes);

}  // namespace mixula::io
