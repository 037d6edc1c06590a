// Samples a potential of one's own, in one's own device memory.
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>

#include <mixula/cuda.cuh>

#include <cstdio>

/// U(x) = sum_j cosh(x_j).
struct Cosh : mixula::Separable {
  __device__ float derivative(float x) const { return sinhf(x); }
};

int main() {
  const mixula::ChainOptions options{.dim = 16, .chains = 1024, .step_size = 0.01};
  thrust::device_vector<float> x(options.chains * options.dim, 0.0F);
  cudaStream_t stream = nullptr;
  mixula::Stepper<float> stepper(options, stream);
  stepper.advance_async(x.data().get(), Cosh{}, 500, stream);
  if (stepper.divergence(stream).count > 0) return 1;
  std::printf("E x_j^2 = %.3f\n", thrust::inner_product(x.begin(), x.end(), x.begin(), 0.0) / x.size());
}
