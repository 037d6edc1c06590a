#include "gpu/runtime.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <mixula/error.hpp>

#include <atomic>
#include <expected>
#include <filesystem>
#include <utility>

namespace mixula::gpu {
namespace {

std::atomic<const Runtime*> loaded = nullptr;
thread_local std::optional<int> pending_choice;

/// Its path is taken while this library loads, before the program can leave the working folder.
const std::filesystem::path cuda_library = [] {
  Dl_info own{};
  dladdr(&loaded, &own);
  std::error_code ignored;
  return std::filesystem::absolute(own.dli_fname, ignored).replace_filename(MIXULA_CUDA_LIBRARY);
}();

const std::expected<const Runtime*, std::string>& load() {
  static const auto outcome = [] -> std::expected<const Runtime*, std::string> {
    if (!exists(cuda_library)) {
      return std::unexpected("this build has no CUDA back end: rebuild with nvcc from a CUDA 13 toolkit on PATH");
    }
    void* library = dlopen(cuda_library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library == nullptr ? nullptr : dlsym(library, "mixula_cuda_runtime");
    if (entry == nullptr) {
      return std::unexpected(fmt::format(
          "the CUDA toolkit cannot be loaded ({}): install CUDA 13, and put its libraries on LD_LIBRARY_PATH",
          dlerror()));
    }
    return loaded = reinterpret_cast<decltype(&mixula_cuda_runtime)>(entry)();
  }();
  return outcome;
}

}  // namespace

const Runtime& runtime() {
  if (!load()) throw CudaError(load().error());
  return **load();
}

std::optional<std::string> why_unusable() { return load() ? runtime().why_unusable(pending_choice) : load().error(); }

void choose(int number) { pending_choice = number; }

int chosen() { return pending_choice ? *pending_choice % runtime().count() : runtime().current(); }

std::unique_ptr<backend::Device> make_device() {
  if (pending_choice) runtime().make_current(chosen());
  pending_choice.reset();
  return runtime().make_device();
}

Phase::Phase(const char* name) : runtime_(loaded) {
  if (runtime_ != nullptr) runtime_->open_range(name);
}

Phase::~Phase() {
  if (runtime_ != nullptr) runtime_->close_range();
}

}  // namespace mixula::gpu

std::unique_ptr<mixula::kernels::Launcher> mixula::kernels::make_launcher(const ChainOptions& options, int scalar_bytes,
                                                                          const Footprint& footprint,
                                                                          CUstream_st* stream) {
  return gpu::runtime().make_launcher(options, scalar_bytes, footprint, stream);
}
