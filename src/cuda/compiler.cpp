#include "cuda/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/embedded_headers.hpp"
#include "cuda/check.hpp"
#include "gpu/runtime.hpp"
#include "input/activity.hpp"
#include "io/disk_cache.hpp"

namespace mixula::gpu {
namespace {

constexpr const char* prelude = R"(
#include <mixula/kernels/advance.cuh>
#include <mixula/potentials/builtin.hpp>
#include <mixula/schemes/builtin.hpp>
)";

void check_nvrtc(nvrtcResult result, const char* call) {
  if (result != NVRTC_SUCCESS) throw CudaError(fmt::format("{} failed: {}", call, nvrtcGetErrorString(result)));
}

struct Compilation {
  std::string code;
  std::string kernel;
  std::string architecture;
  bool as_ptx;
};

Compilation plan(const KernelSource& source) {
  const Card& card = source.card;
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> known(count);
  check_nvrtc(nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
  // A card newer than the toolkit gets PTX for the newest one that it knows.
  const auto above = std::ranges::upper_bound(known, card.architecture);
  const int architecture = above == known.begin() ? card.architecture : *(above - 1);
  const bool as_ptx = card.wants_ptx || architecture != card.architecture;

  return {source.code, source.kernel, fmt::format("--gpu-architecture={}_{}", as_ptx ? "compute" : "sm", architecture),
          as_ptx};
}

template <class Size, class Get>
std::string fetch(nvrtcProgram program, Size get_size, Get get) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size), "sizing NVRTC's output");
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()), "reading NVRTC's output");
  return bytes;
}

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  check_nvrtc(nvrtcVersion(&major, &minor), "nvrtcVersion");
  return fmt::format("{}.{}", major, minor);
}

/// NVRTC 13.0 opens this library by its bare name, which the loader does not look for in NVRTC's own folder.
void load_builtins() {
  Dl_info nvrtc{};
  if (dladdr(reinterpret_cast<const void*>(&nvrtcVersion), &nvrtc) == 0) return;
  dlopen(std::filesystem::path(nvrtc.dli_fname).replace_filename("libnvrtc-builtins.so." + nvrtc_version()).c_str(),
         RTLD_NOW);
}

CompiledKernel run_nvrtc(const Compilation& compilation) {
  const Phase phase("mixula compile");
  announce_activity("compiling a kernel");
  load_builtins();
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const backend::EmbeddedHeader& header : backend::embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  const std::string source = prelude + compilation.code;
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "mixula.cu", int(names.size()), texts.data(), names.data()),
              "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

  check_nvrtc(nvrtcAddNameExpression(program, compilation.kernel.c_str()), "nvrtcAddNameExpression");
  const std::array options{"--std=c++20", "-default-device", "--no-source-include", compilation.architecture.c_str()};
  if (nvrtcCompileProgram(program, int(options.size()), options.data()) != NVRTC_SUCCESS) {
    const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    if (log.contains("parameter space overflowed")) {
      throw InputError(
          "the potential holds more numbers than a GPU kernel takes (about 4000); use regression, or backend = cpu");
    }
    if (!compilation.code.empty()) {
      throw InputError(fmt::format("the potential does not compile:\n{:.4000}", log.c_str()));
    }
    throw CudaError(fmt::format("NVRTC could not compile {}:\n{}", compilation.kernel, log));
  }
  const char* name = nullptr;
  check_nvrtc(nvrtcGetLoweredName(program, compilation.kernel.c_str(), &name), "nvrtcGetLoweredName");
  return {name, compilation.as_ptx ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
                                   : fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)};
}

CompiledKernel compile(const Compilation& compilation) {
  const std::string key = fmt::format("nvrtc {} {} {} {} {}", nvrtc_version(), compilation.architecture,
                                      backend::embedded_headers_digest(), compilation.kernel, compilation.code);
  const std::string entry = io::cached(key, [&] {
    const CompiledKernel fresh = run_nvrtc(compilation);
    return fresh.name + '\n' + fresh.image;
  });
  const std::size_t end = entry.find('\n');
  return {entry.substr(0, end), entry.substr(end + 1)};
}

/// Threads that want the same kernel wait for the first, and other kernels are made meanwhile.
template <class Value, class Make>
const Value& once_for(const KernelSource& source, const Make& make) {
  struct Entry {
    std::mutex making;
    std::optional<Value> value;
  };
  static std::mutex finding;
  // Never destroyed, since the driver may read an image until the process ends.
  static auto& entries = *new std::map<KernelSource, Entry>;
  Entry& entry = [&] -> Entry& {
    const std::scoped_lock lock(finding);
    return entries[source];
  }();
  const std::scoped_lock lock(entry.making);
  if (!entry.value) entry.value = make();
  return *entry.value;
}

std::string leading_arguments(int scalar_bytes, const kernels::Shape& shape, const backend::Functor& potential) {
  return fmt::format(
      "{}, mixula::kernels::Residence({}), {}, {}", scalar_bytes == sizeof(double) ? "double" : "float",
      int(shape.residence), shape.slots,
      potential.recipe_length ? "mixula::kernels::InMemory<" + potential.type_name + ">" : potential.type_name);
}

/// The builder's template arguments are the answers, and its mangled name has them as Li<structure>ELm<size>E.
Index answer_of_builder(const backend::Functor& recipe, const Card& card, std::string_view mark) {
  const std::string& name = compiled(builder_source(recipe, card)).name;
  return std::stoll(name.substr(name.find(mark) + mark.size()));
}

}  // namespace

KernelSource advance_source(int scalar_bytes, const kernels::Shape& shape, const backend::Dynamics& dynamics,
                            const Card& card) {
  // Other potentials take few sums, and gain more from sharing a kernel between dimensions.
  const bool whitens = dynamics.whitening.has_value();
  const bool takes_many_sums = whitens || structure_of(dynamics.potential, card) == Structure::summed;
  return {dynamics.potential.code,
          fmt::format("mixula::kernels::advance_kernel<{}, {}, {}, {}>",
                      leading_arguments(scalar_bytes, shape, dynamics.potential), dynamics.scheme.type_name, whitens,
                      takes_many_sums ? shape.log2_lanes : kernels::any_width),
          card};
}

KernelSource inspect_source(int scalar_bytes, const kernels::Shape& shape, const backend::Functor& potential,
                            const Card& card) {
  return {potential.code,
          fmt::format("mixula::kernels::inspect_kernel<{}>", leading_arguments(scalar_bytes, shape, potential)), card};
}

KernelSource builder_source(const backend::Functor& recipe, const Card& card) {
  return {recipe.code + R"(
template <int, unsigned long>
__global__ void mixula_builder(const double* values, void* storage) { mixula_build(values, storage); }
)",
          fmt::format("mixula_builder<int(mixula::structure_of<{0}>()), sizeof({0})>", recipe.type_name), card};
}

const CompiledKernel& compiled(const KernelSource& source) {
  return once_for<CompiledKernel>(source, [&] { return compile(plan(source)); });
}

const void* loaded(const KernelSource& source) {
  return once_for<cudaKernel_t>(source, [&] {
    const CompiledKernel& code = compiled(source);
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, code.image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "cudaLibraryLoadData");
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, code.name.c_str()), "cudaLibraryGetKernel");
    return kernel;
  });
}

Structure structure_of(const backend::Functor& potential, const Card& card) {
  return potential.structure ? *potential.structure : Structure(answer_of_builder(potential, card, "ILi"));
}

Index built_size_of(const backend::Functor& recipe, const Card& card) { return answer_of_builder(recipe, card, "ELm"); }

}  // namespace mixula::gpu
