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

}  // namespace

void open_ledger(kernels::Ledger* ledger, Index step, cudaStream_t stream) {
  open_ledger_kernel<<<1, 1, 0, stream>>>(ledger, step);
  check(cudaGetLastError(), "launching open_ledger_kernel");
}

void post_to_ledger(kernels::Ledger* ledger, int steps, cudaStream_t stream) {
  post_to_ledger_kernel<<<1, 1, 0, stream>>>(ledger, steps);
  check(cudaGetLastError(), "launching post_to_ledger_kernel");
}

}  // namespace mixula::gpu
