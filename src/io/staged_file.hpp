#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "io/open_file.hpp"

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
  /// Returns once the file, under its name, would outlast a power cut.
  void commit_durably();

  /// Where the file is until then.
  [[nodiscard]] const std::filesystem::path& staged_path() const { return staged_; }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path staged_;
  std::FILE* file_;
};

/// Removes the staged files that killed processes left. The caller holds the whole folder, so no others are there.
void remove_stale_files(const std::filesystem::path& folder);

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  StagedFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace mixula::io
