// Advances and measures chains in its own device memory, on its own stream, with its own potential and observable.
#include <thrust/device_vector.h>

#include <mixula/cuda.cuh>

#include <cstdio>

/// U(x) = (|x|^2 - radius2)^2 / 4.
struct Ring : mixula::Radial {
  const float* radius2;
  __device__ float slope(float r2) const { return r2 - *radius2; }
};

struct IsOutside {
  __device__ bool operator()(mixula::Row<float> x) const { return x[0] * x[0] + x[1] * x[1] > 1; }
};

int main() try {
  thrust::device_vector<float> x(4096 * 2, 0.0F), radius2(1, 1.0F);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  mixula::Stepper<float> stepper({.dim = 2, .chains = 4096, .step_size = 0.005}, stream);
  mixula::Gauge<float> gauge(x, {.dim = 2, .chains = 4096}, stream);
  stepper.advance_async(x, Ring{{}, radius2.data().get()}, 1000, stream);
  for (const mixula::Estimate& e : {gauge.measure({"r2"})[0], gauge.mean_of(IsOutside{})})
    std::printf("%s %.3f +- %.3f\n", e.metric.c_str(), e.value.value(), e.standard_error.value());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
