#include "io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace mixula::io {

// A file in memory takes the output, since a full pipe would stop one program while we wait for another.
Process::Process(std::vector<std::string> command, const std::filesystem::path& folder)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
  if (output_ < 0) throw std::system_error(errno, std::generic_category(), "starting " + command.front());
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawnp(&child_, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return;
  close(output_);
  throw std::system_error(error, std::generic_category(), "starting " + command.front());
}

Process::~Process() {
  reap();
  close(output_);
}

bool Process::reap() {
  int status = -1;
  while (child_ != 0 && waitpid(child_, &status, 0) < 0 && errno == EINTR) continue;
  child_ = 0;
  return status == 0;
}

Process::Outcome Process::wait() {
  const bool succeeded = reap();
  std::string output(std::max<off_t>(lseek(output_, 0, SEEK_END), 0), '\0');
  output.resize(std::max<ssize_t>(pread(output_, output.data(), output.size(), 0), 0));
  return {succeeded, output};
}

}  // namespace mixula::io
