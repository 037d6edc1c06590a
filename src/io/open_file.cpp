#include "io/open_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace mixula::io {

OpenFile::OpenFile(std::filesystem::path path, Access access)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), (access == Access::write ? O_WRONLY : O_RDONLY) | O_CLOEXEC)) {
  if (descriptor_ < 0) fail();
}

OpenFile::~OpenFile() { close(descriptor_); }

void OpenFile::write_at(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail();
    bytes.remove_prefix(written);
    offset += written;
  }
}

void OpenFile::resize(std::int64_t bytes) const {
  if (ftruncate(descriptor_, bytes) != 0) fail();
}

void OpenFile::sync() const {
  // Some file systems cannot sync a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void OpenFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace mixula::io
