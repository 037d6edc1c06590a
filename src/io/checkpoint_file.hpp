// The layout of a checkpoint, which docs/checkpoints.md describes: sections that hold for the whole ensemble, arrays
// with a row for each chain, and a checksum for each chain. So any range of chains can be read or written alone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "io/mapped_file.hpp"
#include "io/staged_file.hpp"

namespace mixula::io {

class CheckpointFile {
 public:
  /// Each moves a few megabytes of one array. The offset is in bytes, from the first chain of the range.
  using Source = std::function<void(std::size_t array, std::int64_t offset, std::span<char> bytes)>;
  using Sink = std::function<void(std::size_t array, std::int64_t offset, std::string_view bytes)>;

  /// Writes all but the chains. Any process may then open file.staged_path() and write its own; the file is committed
  /// once all have.
  static void begin(StagedFile& file, std::span<const std::string_view> sections, std::int64_t chains,
                    std::span<const std::int64_t> row_bytes);

  /// Checks all but the chains. Throws InputError with the name of the file and what is wrong with it.
  explicit CheckpointFile(std::filesystem::path path);

  [[nodiscard]] const std::vector<std::string_view>& sections() const { return sections_; }
  [[nodiscard]] std::int64_t chains() const { return chains_; }
  [[nodiscard]] const std::vector<std::int64_t>& row_bytes() const { return row_bytes_; }

  /// Returns once they are on the disk.
  void write_chains(std::int64_t first, std::int64_t count, const Source& source) const;
  /// Throws InputError if one is damaged, which the sink may have taken by then.
  void read_chains(std::int64_t first, std::int64_t count, const Sink& sink) const;

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  /// Moves `size` bytes, which lie at `place` in the file, and returns them.
  using Move =
      std::function<std::string_view(std::size_t array, std::int64_t offset, std::int64_t place, std::int64_t size)>;
  /// Takes the checksums of the chains from `first` on, which belong at `place` in the file.
  using Settle = std::function<void(std::int64_t first, std::int64_t place, std::span<const std::uint32_t> sums)>;

  void traverse(std::int64_t first, std::int64_t count, const Move& move, const Settle& settle) const;

  MappedFile file_;
  std::uint32_t checksum_ = 0;
  std::int64_t chains_ = 0;
  std::int64_t first_array_ = 0;
  std::vector<std::string_view> sections_;
  std::vector<std::int64_t> row_bytes_;
};

}  // namespace mixula::io
