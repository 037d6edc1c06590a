// The built-in double-well as a caller would write it, for counting instructions.
#include <mixula/cuda.cuh>

struct Well : mixula::Radial {
  __device__ float slope(float r2) const { return r2 - 1; }
};

void advance(mixula::Stepper<float>& stepper, float* states, cudaStream_t stream) {
  stepper.advance_async(states, Well{}, 1000, stream);
}
