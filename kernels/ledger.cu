#include "cuda/check.hpp"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

__global__ void open_ledger_kernel(kernels::Ledger* ledger, Index step) { *ledger = {step, step, 0, 0, ~0ULL}; }

__global__ void post_to_ledger_kernel(kernels::Ledger* ledger, int steps) {
  ledger->step += steps;
  ledger->diverged = ledger->tally;
  ledger->tally = 0;
}

cudaLaunchConfig_t one_thread(cudaStream_t stream) { return {1, 1, 0, stream, nullptr, 0}; }

}  // namespace

void open_ledger(kernels::Ledger* ledger, Index step, cudaStream_t stream) {
  const cudaLaunchConfig_t config = one_thread(stream);
  check(cudaLaunchKernelEx(&config, open_ledger_kernel, ledger, step), "launching open_ledger_kernel");
}

void post_to_ledger(kernels::Ledger* ledger, int steps, cudaStream_t stream) {
  const cudaLaunchConfig_t config = one_thread(stream);
  check(cudaLaunchKernelEx(&config, post_to_ledger_kernel, ledger, steps), "launching post_to_ledger_kernel");
}

}  // namespace mixula::gpu
