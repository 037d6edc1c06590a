#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "support/files.hpp"

namespace mixula::test {

/// Skips the test without gnuplot. Call it from SetUp.
void need_gnuplot();

/// Hides gnuplot for as long as this object lasts, or puts a shell script in its place.
class FakeGnuplot {
 public:
  explicit FakeGnuplot(const std::string& script = "");

 private:
  Scratch folder_;
  Variable path_{"PATH", folder_.path()};
};

std::set<std::string> names_in(const std::filesystem::path& folder);

}  // namespace mixula::test
