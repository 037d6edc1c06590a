#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace mixula::test {

std::filesystem::path Program::file() {
  const char* program = std::getenv("MIXULA_PROGRAM");
  return program != nullptr ? program : MIXULA_DEFAULT_PROGRAM;
}

Program::Program(const std::string& arguments, const std::string& launcher) {
  std::istringstream before(launcher);
  std::istringstream after(arguments);
  std::vector<std::string> words(std::istream_iterator<std::string>(before), {});
  words.push_back(file());
  words.insert(words.end(), std::istream_iterator<std::string>(after), {});
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  // A child starts with this process's peak memory as its own, unless that is reset.
  std::ofstream("/proc/self/clear_refs") << 5;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams_.write("err", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawnp(&process_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + words[0]);
}

void Program::await_output() const {
  for (int tries = 0; tries < 3000 && !read_file(streams_.path() / "out").contains("step"); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void Program::signal(int number) const { kill(process_, number); }

Outcome Program::wait() {
  int status = 0;
  rusage usage{};
  wait4(process_, &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams_.path() / "out"),
          read_file(streams_.path() / "err"), 1024 * double(usage.ru_maxrss)};
}

}  // namespace mixula::test
