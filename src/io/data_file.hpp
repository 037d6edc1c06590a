// One file of any format that is read. Its columns are known before its values are.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/mapped_file.hpp"
#include "io/npy.hpp"
#include "io/table.hpp"
#include "io/text_layout.hpp"

namespace mixula::io {

/// Whatever is wrong with the file throws InputError with its name.
class DataFile {
 public:
  DataFile(const std::filesystem::path& path, const FileOptions& options);
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;
  ~DataFile() = default;

  [[nodiscard]] const std::vector<Column>& columns() const { return layout_.columns; }
  /// Empty without a header.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Null for text.
  [[nodiscard]] const std::shared_ptr<const NpyReader>& array() const { return array_; }
  /// Of a column of text, with NaN for a word.
  [[nodiscard]] std::vector<double> first_values(std::int64_t column) const;

  [[nodiscard]] std::vector<std::int64_t> choose(const Selection& selection) const {
    return checked([&] { return choose_columns(columns(), selection); });
  }
  [[nodiscard]] Table read(const std::vector<std::int64_t>& chosen, const std::vector<std::int64_t>& labelled) const;

  /// Puts the file's name, and the line of a TextError, before what `work` refuses.
  template <class Work>
  auto checked(const Work& work) const -> decltype(work()) {
    try {
      return work();
    } catch (const TextError& error) {
      refuse("line " + std::to_string(line_number(file_->bytes(), error.where)) + ": " + error.what());
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }
  [[noreturn]] void refuse(std::string_view reason) const { file_->refuse(reason); }

 private:
  [[nodiscard]] Table read_array(const std::vector<std::int64_t>& chosen,
                                 const std::vector<std::int64_t>& labelled) const;

  std::shared_ptr<MappedFile> file_;
  std::shared_ptr<const NpyReader> array_;
  TextSample sample_;
  TextLayout layout_;  ///< It views the sample's rows. An array has only its columns.
};

}  // namespace mixula::io
