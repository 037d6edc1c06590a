#include "cpu/host_compiler.hpp"

#include <fmt/format.h>

#include <mixula/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>
#include <vector>

#include "backend/embedded_headers.hpp"
#include "io/disk_cache.hpp"
#include "io/process.hpp"

namespace mixula::cpu {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
 public:
  /// Its path is absolute, so that a compiler cannot take it for an option.
  TemporaryFolder() : path_(fs::absolute(fs::temp_directory_path() / "mixula-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "making " + path_ + " to compile in (see TMPDIR)");
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string operator/(std::string_view name) const { return fs::path(path_) / name; }

 private:
  std::string path_;
};

void write(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path) << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "writing " + path.string());
  }
}

std::string read(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

io::Process::Outcome run_compiler(const std::vector<std::string>& command, std::string_view activity = {}) {
  try {
    return io::Process(command).wait(activity);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format(
        "on the CPU this potential needs a C++20 compiler, and '{}' cannot be run ({}); install g++, or name another "
        "in MIXULA_CXX",
        command.front(), error.code().message()));
  }
}

/// The lines that say what is wrong, without the templates that led there.
std::string errors_in(const std::string& log) {
  constexpr int most_shown = 5;
  std::istringstream lines(log);
  std::string errors;
  int shown = 0;
  for (std::string line; shown < most_shown && std::getline(lines, line);) {
    if (!line.contains("error")) continue;
    errors += fmt::format("\n{:.400}", line);
    ++shown;
  }
  return shown > 0 ? errors : fmt::format("\n{:.2000}", log.empty() ? "it gave no reason" : log);
}

std::vector<std::string> command_for(std::string_view instruction_set) {
  const char* chosen = std::getenv("MIXULA_CXX");
  const std::map<std::string_view, const char*> flags_of{MIXULA_FLAGS_BY_SET};
  std::istringstream flags(std::string(flags_of.at(instruction_set)) +
                           " -std=c++20 -O2 -w -fno-math-errno -fno-exceptions -fPIC -shared -fvisibility=hidden"
                           " -DHWY_COMPILE_ONLY_STATIC");
  std::vector<std::string> command{chosen != nullptr && *chosen != '\0' ? chosen : "c++"};
  command.insert(command.end(), std::istream_iterator<std::string>(flags), {});
  return command;
}

/// Asked once in a process.
std::string version_of(const std::string& compiler) {
  static std::mutex mutex;
  static std::map<std::string, std::string> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(compiler)) known[compiler] = run_compiler({compiler, "--version"}).output;
  return known[compiler];
}

}  // namespace

std::string compile_library(const std::string& source, std::string_view instruction_set) {
  std::vector<std::string> command = command_for(instruction_set);
  const std::string key = fmt::format("{} {} {} {}", version_of(command.front()), fmt::join(command, " "),
                                      backend::embedded_headers_digest(), source);
  return io::cached(key, [&] {
    const TemporaryFolder folder;
    for (const backend::EmbeddedHeader& header : backend::embedded_headers()) write(folder / header.name, header.text);
    write(folder / "potential.cpp", source);
    command.insert(command.end(), {"-I", folder / "", folder / "potential.cpp", "-o", folder / "potential.so"});
    const io::Process::Outcome outcome = run_compiler(command, "compiling the potential");
    std::string library = read(folder / "potential.so");
    if (outcome.succeeded && !library.empty()) return library;
    throw InputError(
        fmt::format("the potential does not compile with '{}' (if that is no C++20 compiler, install g++, or "
                    "name another in MIXULA_CXX):{}",
                    command.front(), errors_in(outcome.output)));
  });
}

}  // namespace mixula::cpu
