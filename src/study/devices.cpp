#include "study/devices.hpp"

#include "cpu/cpu_device.hpp"
#include "cuda/cuda_device.hpp"
#include "input/checks.hpp"

namespace mixula {

std::unique_ptr<backend::Device> open_device(Spec& spec) {
  if (spec.backend != Backend::cpu) {
    const std::optional<std::string> obstacle = gpu::why_unusable();
    require(!obstacle || spec.backend != Backend::cuda, "backend", "cuda",
            obstacle.value_or("") + ", or use backend = cpu");
    spec.backend = obstacle ? Backend::cpu : Backend::cuda;
  }
  return spec.backend == Backend::cuda ? gpu::make_device() : cpu::make_device(int(spec.threads));
}

}  // namespace mixula
