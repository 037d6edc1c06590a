#pragma once

#include <cstdint>
#include <filesystem>

namespace mixula::io {

/// Keeps other processes and threads out of a folder, or out of one numbered part of the work in it. It ends with its
/// process, however that ends. It locks bytes of a file that is open for writing and never written, which is what works
/// on NFS and SMB alike. Where the folder is read-only or has no locks, nobody is kept out.
class FolderLock {
 public:
  static constexpr const char* file_name = ".mixula.lock";
  static constexpr std::int64_t whole = -1;
  enum class IfHeld { give_up, wait };

  FolderLock(const std::filesystem::path& folder, std::int64_t part, IfHeld if_held);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// The last to leave removes the file.
  ~FolderLock();

  [[nodiscard]] bool is_held_by_another() const { return is_held_by_another_; }

 private:
  [[nodiscard]] bool lock(std::int64_t part, IfHeld if_held) const;
  [[nodiscard]] bool has_its_name() const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_held_by_another_ = false;
};

}  // namespace mixula::io
