#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace mixula::io {

/// A file written under another name and renamed when whole, so that a failure or a crash leaves what was there before.
/// Failures throw std::system_error with the path.
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void write(std::string_view bytes);
  void flush();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path staged_;
  std::FILE* file_;
};

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  StagedFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace mixula::io
