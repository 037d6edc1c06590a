#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mixula::io {

/// The bytes of a regular file, read in place. Whatever keeps it from being read throws InputError with its name.
class MappedFile {
 public:
  explicit MappedFile(std::filesystem::path path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// From here on bytes() are these, which the file holds in another form.
  void replace_with(std::string contents);

  /// Takes a part of bytes() out of the process's resident memory. It stays readable.
  void release(std::string_view part) const;

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::filesystem::path path_;
  std::string_view bytes_;
  std::string_view mapped_;
  std::string contents_;
};

}  // namespace mixula::io
