#include "io/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <new>
#include <vector>

#include "input/host_memory.hpp"
#include "io/column_choice.hpp"
#include "io/other_formats.hpp"

namespace mixula::io {
namespace {

class Archive {
 public:
  /// Filters are named one by one, since some of libarchive's others start programs.
  explicit Archive(std::string_view bytes) {
    if (!handle_) throw std::bad_alloc();
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_zip, archive_read_support_format_tar,
          archive_read_support_format_empty, archive_read_support_format_raw}) {
      support(handle_.get());
    }
    check(archive_read_open_memory(handle_.get(), bytes.data(), bytes.size()));
  }

  /// Passes folders, and the shadows that macOS adds. Nothing at the end.
  std::optional<std::string> next_member() {
    for (archive_entry* entry = nullptr; check(archive_read_next_header(handle_.get(), &entry)) != ARCHIVE_EOF;) {
      const char* stored = archive_entry_pathname(entry);
      const std::filesystem::path name = stored != nullptr ? stored : "?";
      if (archive_entry_filetype(entry) == AE_IFREG && !name.filename().string().starts_with("._"))
        return name.string();
    }
    return std::nullopt;
  }

  // These two hold once next_member has been called.
  [[nodiscard]] bool has_members() const {
    const int format = archive_format(handle_.get());
    return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
  }
  [[nodiscard]] bool is_compressed() const { return archive_filter_count(handle_.get()) > 1; }

  std::string contents() {
    constexpr std::size_t piece = 1 << 20;
    std::string bytes;
    for (std::size_t size = 0, got = 1; got > 0; size += got) {
      if (size + piece > bytes.capacity()) {
        require_host_memory(double(2 * size + piece), "unpacking it", "unpack it to the disk first");
        bytes.reserve(2 * size + piece);
      }
      bytes.resize(size + piece);
      const la_ssize_t count = archive_read_data(handle_.get(), &bytes[size], piece);
      // A wrong checksum is only a warning to libarchive.
      if (count < 0) check(ARCHIVE_FATAL);
      got = count;
      bytes.resize(size + got);
    }
    return bytes;
  }

 private:
  int check(int status) const {  // NOLINT(modernize-use-nodiscard)
    if (status >= ARCHIVE_WARN) return status;
    const char* cause = archive_error_string(handle_.get());
    throw InputError(
        fmt::format("it cannot be unpacked ({}); copy or save it again", cause != nullptr ? cause : "damaged"));
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

}  // namespace

std::optional<std::string> unpack(std::string_view bytes, const FileOptions& options) {
  if (bytes.empty()) return std::nullopt;
  Archive archive(bytes);
  std::optional<std::string> name = archive.next_member();
  if (!archive.has_members()) {
    if (!options.member.empty()) throw InputError("it is no archive, so leave out " + options.name_of("member"));
    if (!archive.is_compressed()) return std::nullopt;
    return name ? archive.contents() : "";
  }
  std::vector<std::string> names;
  std::optional<std::string> contents;
  for (; name; name = archive.next_member()) {
    refuse_other_archives(*name);
    // numpy.savez adds the ending to an array's name.
    names.push_back(name->ends_with(".npy") ? name->substr(0, name->size() - 4) : *name);
    const bool is_meant = options.member.empty() || options.member == *name || options.member == names.back();
    if (is_meant && !contents) contents = archive.contents();
  }
  if (names.empty()) throw InputError("it is an archive with no file in it");
  if (!contents || (options.member.empty() && names.size() > 1)) {
    throw InputError(fmt::format("it holds {}; choose one with {}", listed_briefly(names), options.name_of("member")));
  }
  return contents;
}

}  // namespace mixula::io
