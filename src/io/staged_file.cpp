#include "io/staged_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace mixula::io {

StagedFile::StagedFile(std::filesystem::path path)
    : path_(std::move(path)),
      staged_(fmt::format("{}.{:08x}.partial", path_.string(), std::random_device()())),
      file_(std::fopen(staged_.c_str(), "wbx")) {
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

void StagedFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace mixula::io
