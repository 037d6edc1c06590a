#include "cpu/potential_code.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cpu/host_compiler.hpp"

namespace mixula::cpu {
namespace {

constexpr const char* exported = "mixula_pack_functions";

constexpr const char* exported_builder = "mixula_new_potential";
using Builder = void* (*)(const double* values);

std::string source_of(const backend::Functor& potential, int scalar_bytes) {
  std::string source =
      fmt::format(R"(#include "cpu/simd/pack_functions.hpp"
{}
extern "C" __attribute__((visibility("default"))) constexpr auto {} =
    mixula::cpu::HWY_NAMESPACE::pack_functions_of<{}, {}>();
)",
                  potential.code, exported, scalar_bytes == sizeof(double) ? "double" : "float", potential.type_name);
  if (!potential.recipe_length) return source;
  return source + fmt::format(R"(extern "C" __attribute__((visibility("default"))) void* {0}(const double* values) {{
  void* storage = __builtin_aligned_alloc(alignof({1}), sizeof({1}));
  if (storage != nullptr) mixula_build(values, storage);
  return storage;
}}
)",
                              exported_builder, potential.type_name);
}

void* symbol_of(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(fmt::format("loading the compiled potential: {}", dlerror()));
  return symbol;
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
  functions_ = symbol_of(library_.get(), exported);
  if (!potential_.recipe_length) return;
  const auto build = reinterpret_cast<Builder>(symbol_of(library_.get(), exported_builder));
  potential_.value = std::shared_ptr<void>(build(static_cast<const double*>(potential_.value.get())), std::free);
  if (!potential_.value) throw std::bad_alloc();
}

Structure PotentialCode::structure() const {
  return functions_ == nullptr ? potential_.structure.value() : *static_cast<const Structure*>(functions_);
}

}  // namespace mixula::cpu
