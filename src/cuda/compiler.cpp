#include "cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>
#include <vector>

#include "cuda/embedded_headers.hpp"
#include "io/disk_cache.hpp"

namespace mixula::gpu {
namespace {

constexpr const char* source = R"(
#include <mixula/kernels/advance.cuh>
#include <mixula/potentials/builtin.hpp>
#include <mixula/schemes/builtin.hpp>
)";

void check(nvrtcResult result, const char* call) {
  if (result != NVRTC_SUCCESS) throw CudaError(fmt::format("{} failed: {}", call, nvrtcGetErrorString(result)));
}

struct Compilation {
  std::string advance;
  std::string energy;
  std::string architecture;
  bool as_ptx;
};

Compilation plan(const KernelRequest& request) {
  constexpr std::array residences{"warp", "block", "streaming"};
  const std::string common = fmt::format(
      "{}, mixula::kernels::Residence::{}, {}, {}", request.scalar_bytes == sizeof(double) ? "double" : "float",
      residences.at(std::size_t(request.shape.residence)), request.shape.slots, request.potential);

  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
  // A card newer than the toolkit gets PTX for the newest one that it knows.
  const auto above = std::ranges::upper_bound(known, request.architecture);
  const int architecture = above == known.begin() ? request.architecture : *(above - 1);
  const bool as_ptx = request.as_ptx || architecture != request.architecture;

  return {fmt::format("mixula::kernels::advance_kernel<{}, {}>", common, request.scheme),
          fmt::format("mixula::kernels::energy_kernel<{}>", common),
          fmt::format("--gpu-architecture={}_{}", as_ptx ? "compute" : "sm", architecture), as_ptx};
}

template <class Size, class Get>
std::string fetch(nvrtcProgram program, Size get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size), "sizing NVRTC's output");
  std::string bytes(size, '\0');
  check(get(program, bytes.data()), "reading NVRTC's output");
  return bytes;
}

CompiledKernels run_nvrtc(const Compilation& compilation) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedHeader& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source, "mixula.cu", int(names.size()), texts.data(), names.data()),
        "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

  check(nvrtcAddNameExpression(program, compilation.advance.c_str()), "nvrtcAddNameExpression");
  check(nvrtcAddNameExpression(program, compilation.energy.c_str()), "nvrtcAddNameExpression");
  const std::array options{"--std=c++20", "-default-device", compilation.architecture.c_str()};
  if (nvrtcCompileProgram(program, int(options.size()), options.data()) != NVRTC_SUCCESS) {
    throw CudaError(fmt::format("NVRTC could not compile {}:\n{}", compilation.advance,
                                fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)));
  }
  const auto lowered = [&](const std::string& expression) {
    const char* name = nullptr;
    check(nvrtcGetLoweredName(program, expression.c_str(), &name), "nvrtcGetLoweredName");
    return std::string(name);
  };
  return {lowered(compilation.advance), lowered(compilation.energy),
          compilation.as_ptx ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
                             : fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)};
}

}  // namespace

CompiledKernels compile(const KernelRequest& request) {
  const Compilation compilation = plan(request);
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor), "nvrtcVersion");
  const std::string key = fmt::format("nvrtc {}.{} {} {} {}", major, minor, compilation.architecture,
                                      embedded_headers_digest(), compilation.advance);
  std::istringstream entry(io::cached(key, [&] {
    const CompiledKernels fresh = run_nvrtc(compilation);
    return fresh.advance_name + '\n' + fresh.energy_name + '\n' + fresh.image;
  }));
  CompiledKernels kernels;
  std::getline(entry, kernels.advance_name);
  std::getline(entry, kernels.energy_name);
  kernels.image = entry.view().substr(entry.tellg());
  return kernels;
}

}  // namespace mixula::gpu
