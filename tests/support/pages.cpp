#include "support/pages.hpp"

#include <gtest/gtest.h>

#include <system_error>

#include "io/process.hpp"

namespace mixula::test {

namespace fs = std::filesystem;

void need_gnuplot() {
  try {
    ASSERT_TRUE(io::Process({"gnuplot", "--version"}).wait().succeeded);
  } catch (const std::system_error&) {
    GTEST_SKIP() << "gnuplot is not installed";
  }
}

FakeGnuplot::FakeGnuplot(const std::string& script) {
  if (!script.empty()) fs::permissions(folder_.write("gnuplot", "#!/bin/sh\n" + script), fs::perms::owner_all);
}

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

}  // namespace mixula::test
