#include "io/folder_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace mixula::io {

FolderLock::FolderLock(const std::filesystem::path& folder, std::int64_t part, IfHeld if_held)
    : path_(std::filesystem::absolute(folder / file_name)) {
  while ((descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) >= 0) {
    if (!lock(part, if_held)) {
      is_held_by_another_ = errno == EAGAIN || errno == EACCES;
      return;
    }
    // Its last holder may have removed it meanwhile.
    if (has_its_name()) return;
    close(descriptor_);
  }
}

FolderLock::~FolderLock() {
  if (descriptor_ < 0) return;
  const bool is_last = lock(whole, IfHeld::give_up) || (errno != EAGAIN && errno != EACCES);
  if (is_last && has_its_name()) unlink(path_.c_str());
  close(descriptor_);
}

bool FolderLock::lock(std::int64_t part, IfHeld if_held) const {
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_start = part == whole ? 0 : part;
  range.l_len = part == whole ? 0 : 1;
  return TEMP_FAILURE_RETRY(fcntl(descriptor_, if_held == IfHeld::wait ? F_OFD_SETLKW : F_OFD_SETLK, &range)) == 0;
}

bool FolderLock::has_its_name() const {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor_, &opened) == 0 && stat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace mixula::io
