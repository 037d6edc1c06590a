#include "cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "backend/embedded_headers.hpp"
#include "cuda/phase.hpp"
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

Compilation plan(const backend::Functor& potential, std::string kernel, const Card& card) {
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> known(count);
  check_nvrtc(nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
  // A card newer than the toolkit gets PTX for the newest one that it knows.
  const auto above = std::ranges::upper_bound(known, card.architecture);
  const int architecture = above == known.begin() ? card.architecture : *(above - 1);
  const bool as_ptx = card.wants_ptx || architecture != card.architecture;

  return {potential.code, std::move(kernel),
          fmt::format("--gpu-architecture={}_{}", as_ptx ? "compute" : "sm", architecture), as_ptx};
}

template <class Size, class Get>
std::string fetch(nvrtcProgram program, Size get_size, Get get) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size), "sizing NVRTC's output");
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()), "reading NVRTC's output");
  return bytes;
}

CompiledKernel run_nvrtc(const Compilation& compilation) {
  const Phase phase("mixula compile");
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
  int major = 0;
  int minor = 0;
  check_nvrtc(nvrtcVersion(&major, &minor), "nvrtcVersion");
  const std::string key = fmt::format("nvrtc {}.{} {} {} {} {}", major, minor, compilation.architecture,
                                      backend::embedded_headers_digest(), compilation.kernel, compilation.code);
  const std::string entry = io::cached(key, [&] {
    const CompiledKernel fresh = run_nvrtc(compilation);
    return fresh.name + '\n' + fresh.image;
  });
  const std::size_t end = entry.find('\n');
  return {entry.substr(0, end), entry.substr(end + 1)};
}

std::string leading_arguments(int scalar_bytes, const kernels::Shape& shape, const backend::Functor& potential) {
  return fmt::format("{}, mixula::kernels::Residence({}), {}, {}", scalar_bytes == sizeof(double) ? "double" : "float",
                     int(shape.residence), shape.slots, potential.type_name);
}

}  // namespace

CompiledKernel compile_advance(int scalar_bytes, const kernels::Shape& shape, const backend::Dynamics& dynamics,
                               const Card& card) {
  // Other potentials take few sums, and gain more from sharing a kernel between dimensions.
  const bool whitens = dynamics.whitening.has_value();
  const bool takes_many_sums = whitens || structure_of(dynamics.potential, card) == Structure::summed;
  return compile(plan(dynamics.potential,
                      fmt::format("mixula::kernels::advance_kernel<{}, {}, {}, {}>",
                                  leading_arguments(scalar_bytes, shape, dynamics.potential), dynamics.scheme.type_name,
                                  whitens, takes_many_sums ? shape.log2_lanes : kernels::any_width),
                      card));
}

CompiledKernel compile_inspect(int scalar_bytes, const kernels::Shape& shape, const backend::Functor& potential,
                               const Card& card) {
  return compile(plan(
      potential, fmt::format("mixula::kernels::inspect_kernel<{}>", leading_arguments(scalar_bytes, shape, potential)),
      card));
}

Structure structure_of(const backend::Functor& potential, const Card& card) {
  if (potential.structure) return *potential.structure;
  // The answer is read from the mangled name of an empty kernel.
  Compilation question =
      plan(potential,
           fmt::format("mixula_structure<int(mixula::structure_of<mixula::MadeBy<{}>::Type>())>", potential.type_name),
           card);
  question.code += "\ntemplate <int> __global__ void mixula_structure() {}\n";
  const std::string name = compile(question).name;
  return Structure(name.at(name.find("ILi") + 3) - '0');
}

}  // namespace mixula::gpu
