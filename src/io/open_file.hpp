#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace mixula::io {

/// A file or a folder that exists, written in place. Failures throw std::system_error with the path.
class OpenFile {
 public:
  enum class Access { read, write };

  OpenFile(std::filesystem::path path, Access access);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  void write_at(std::int64_t offset, std::string_view bytes) const;
  void resize(std::int64_t bytes) const;
  /// Returns once what was written would outlast a power cut.
  void sync() const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_;
};

template <class Values>
[[nodiscard]] std::string_view bytes_of(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

}  // namespace mixula::io
