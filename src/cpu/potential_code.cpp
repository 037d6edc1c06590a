#include "cpu/potential_code.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cpu/host_compiler.hpp"

namespace mixula::cpu {
namespace {

constexpr const char* exported = "mixula_pack_functions";

std::string source_of(const backend::Functor& potential, int scalar_bytes) {
  return fmt::format(R"(#include "cpu/simd/pack_functions.hpp"
{}
extern "C" __attribute__((visibility("default"))) constexpr auto {} =
    mixula::cpu::HWY_NAMESPACE::pack_functions_of<{}, {}>();
)",
                     potential.code, exported, scalar_bytes == sizeof(double) ? "double" : "float",
                     potential.type_name);
}

/// From memory, which needs no folder that is both writable and executable.
std::shared_ptr<void> load(const std::string& image) {
  const int descriptor = memfd_create("mixula-potential", MFD_CLOEXEC);
  const std::shared_ptr<std::FILE> file(fdopen(descriptor, "w"), [](std::FILE* opened) {
    if (opened != nullptr) static_cast<void>(std::fclose(opened));
  });
  if (!file || std::fwrite(image.data(), image.size(), 1, file.get()) != 1 || std::fflush(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "holding the compiled potential in memory");
  }
  void* library = dlopen(fmt::format("/proc/self/fd/{}", descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(fmt::format("loading the compiled potential: {}", dlerror()));
  // The loader knows a library by its path, so the descriptor must not be reused while this one is loaded.
  return {library, [file](void* loaded) { dlclose(loaded); }};
}

}  // namespace

PotentialCode::PotentialCode(backend::Functor potential, const InstructionSet& set, int scalar_bytes)
    : potential_(std::move(potential)) {
  if (potential_.code.empty()) return;
  library_ = load(compile_library(source_of(potential_, scalar_bytes), set.name));
  functions_ = dlsym(library_.get(), exported);
  if (functions_ == nullptr) throw std::runtime_error(fmt::format("loading the compiled potential: {}", dlerror()));
}

Structure PotentialCode::structure() const {
  return functions_ == nullptr ? potential_.structure.value() : *static_cast<const Structure*>(functions_);
}

}  // namespace mixula::cpu
