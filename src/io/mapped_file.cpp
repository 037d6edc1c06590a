#include "io/mapped_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mixula/error.hpp>

#include <cerrno>
#include <utility>

#ifdef MIXULA_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

namespace mixula::io {
namespace {

/// The rest of the last page reads as zeros, and AddressSanitizer must be told that it is not the file's.
void guard_end([[maybe_unused]] std::string_view bytes, [[maybe_unused]] bool is_mapped) {
#ifdef MIXULA_SANITIZED
  const std::size_t spare = (0 - bytes.size()) % getpagesize();
  (is_mapped ? __asan_poison_memory_region : __asan_unpoison_memory_region)(bytes.end(), spare);
#endif
}

}  // namespace

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)) {
  // The kind of file is checked before it is opened, since opening a pipe waits for a writer.
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path_, error);
  if (error) refuse(error.message());
  if (is_directory(status)) refuse("it is a folder; name a file in it");
  if (!is_regular_file(status)) refuse("it is a pipe or a device; save the data to a file and name that");
  const std::size_t size = std::filesystem::file_size(path_, error);
  if (error) refuse(error.message());
  if (size == 0) return;

  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(std::generic_category().message(errno));
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (start == MAP_FAILED) refuse(std::generic_category().message(cause));
  bytes_ = mapped_ = {static_cast<const char*>(start), size};
  guard_end(bytes_, true);
}

MappedFile::~MappedFile() {
  guard_end(mapped_, false);
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

void MappedFile::replace_with(std::string contents) {
  release(bytes_);
  contents_ = std::move(contents);
  bytes_ = contents_;
}

void MappedFile::release(std::string_view part) const {
  if (bytes_.data() != mapped_.data()) return;
  // Touching one byte can map the whole huge page around it, and with it bytes that were released before.
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t offset = part.data() - bytes_.data();
  const std::string_view pages = bytes_.substr(offset - offset % huge_page, offset % huge_page + part.size());
  madvise(const_cast<char*>(pages.data()), pages.size(), MADV_DONTNEED);
}

void MappedFile::refuse(std::string_view reason) const {
  throw InputError(fmt::format("cannot use {}: {}", path_.string(), reason));
}

}  // namespace mixula::io
