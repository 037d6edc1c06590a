#include "io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>

#include "input/activity.hpp"

namespace mixula::io {
namespace {

/// Returns an error number. A `group` of zero is a new one, and an `input` under zero is none.
int spawn(pid_t& child, std::vector<std::string>& command, pid_t group, int input, int output,
          const std::filesystem::path& folder) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input >= 0) posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (input < 0) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);
  const int error = posix_spawnp(&child, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) child = 0;
  return error;
}

}  // namespace

// A file in memory takes the output, since a full pipe would stop one program while we wait for another. No handler
// runs when this process is killed, so a guard in the program's group watches for that.
Process::Process(std::vector<std::string> command, const std::filesystem::path& folder)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
  std::array<int, 2> ends{-1, -1};
  int error = output_ < 0 || pipe2(ends.data(), O_CLOEXEC) != 0 ? errno : 0;
  lifeline_ = ends[1];
  std::vector<std::string> guard{"/bin/sh", "-c", "read -r line; kill 0"};
  if (error == 0) error = spawn(guard_, guard, 0, ends[0], output_, {});
  close(ends[0]);
  if (error == 0) error = spawn(child_, command, guard_, -1, output_, folder);
  if (error == 0) return;
  end();
  throw std::system_error(error, std::generic_category(), "starting " + command.front());
}

Process::~Process() { end(); }

void Process::end() {
  close(lifeline_);
  for (const pid_t process : {guard_, child_}) {
    if (process != 0) TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0));
  }
  close(output_);
}

Process::Outcome Process::wait(std::string_view activity) {
  int status = -1;
  while (TEMP_FAILURE_RETRY(waitpid(child_, &status, activity.empty() ? 0 : WNOHANG)) == 0) {
    announce_activity(activity);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  child_ = 0;
  std::string output(std::max<off_t>(lseek(output_, 0, SEEK_END), 0), '\0');
  output.resize(std::max<ssize_t>(pread(output_, output.data(), output.size(), 0), 0));
  return {status == 0, output};
}

}  // namespace mixula::io
