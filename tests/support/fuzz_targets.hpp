// The parsers as functions of bytes, for libFuzzer and for the tests that replay its findings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mixula::test {

struct FuzzTarget {
  std::string_view name;
  /// Throws InputError for bytes that are refused. Any other exception is a fault.
  void (*read)(std::string_view bytes);
  std::vector<std::string> samples;  ///< Inputs that it accepts, to start from.
};

[[nodiscard]] const std::vector<FuzzTarget>& fuzz_targets();
[[nodiscard]] const FuzzTarget& fuzz_target(std::string_view name);

}  // namespace mixula::test
