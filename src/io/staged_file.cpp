#include "io/staged_file.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace mixula::io {

StagedFile::StagedFile(std::filesystem::path path)
    : path_(std::move(path)),
      staged_(fmt::format("{}.{:08x}.partial", path_.string(), std::random_device()())),
      file_(std::fopen(staged_.c_str(), "wbxe")) {
  if (file_ == nullptr) fail();
}

StagedFile::~StagedFile() {
  if (file_ != nullptr) static_cast<void>(std::fclose(file_));
  std::error_code ignored;
  std::filesystem::remove(staged_, ignored);
}

void StagedFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void StagedFile::flush() {
  if (std::fflush(file_) != 0) fail();
}

void StagedFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  std::filesystem::rename(staged_, path_);
}

void StagedFile::commit_durably() {
  flush();
  if (fsync(fileno(file_)) != 0) fail();
  commit();
  OpenFile(std::filesystem::absolute(path_).parent_path(), OpenFile::Access::read).sync();
}

void StagedFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

void remove_stale_files(const std::filesystem::path& folder) {
  const std::string pattern = fmt::format("*.{0}{0}{0}{0}{0}{0}{0}{0}.partial", "[0-9a-f]");
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (fnmatch(pattern.c_str(), entry.path().filename().c_str(), 0) != 0) continue;
    if (is_regular_file(entry.symlink_status(ignored))) std::filesystem::remove(entry.path(), ignored);
  }
}

}  // namespace mixula::io
