// libFuzzer's entry points. Usage: mixula_fuzz --TARGET CORPUS [libFuzzer's flags]
#include <mixula/error.hpp>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>

#include "support/fuzz_targets.hpp"

namespace {

const mixula::test::FuzzTarget* target = nullptr;

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::span arguments(*words, *count);
  if (arguments.size() < 3) throw std::invalid_argument("usage: mixula_fuzz --TARGET CORPUS [flags]");
  target = &mixula::test::fuzz_target(std::string_view(arguments[1]).substr(2));
  const std::filesystem::path corpus = arguments[2];
  // One file is a finding to replay.
  if (is_regular_file(corpus)) return 0;
  create_directories(corpus);
  for (std::size_t i = 0; i < target->samples.size(); ++i) {
    std::ofstream(corpus / std::to_string(i), std::ios::binary) << target->samples[i];
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    target->read({reinterpret_cast<const char*>(bytes), size});
  } catch (const mixula::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
