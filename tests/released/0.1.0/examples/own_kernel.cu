// Takes Langevin steps inside a kernel of its own, to time how long a chain stays in the unit ball.
#include <mixula/device_step.cuh>

#include <cstdio>

/// U(x) = stiffness |x|^2 / 2.
struct Spring : mixula::Radial {
  float stiffness;
  __device__ float slope(float /*r2*/) const { return stiffness; }
};

constexpr int chains = 1024;
constexpr double step_size = 1e-4;

__global__ void time_exits(Spring spring, mixula::Seed seed, double* mean_time) {
  mixula::NoiseKey key{seed, blockIdx.x * blockDim.x + threadIdx.x, 0};
  float x[3] = {};
  for (; x[0] * x[0] + x[1] * x[1] + x[2] * x[2] < 1; ++key.step) mixula::take_step(x, spring, step_size, key);
  atomicAdd(mean_time, double(key.step) * step_size / chains);
}

int main() {
  double* mean_time = nullptr;
  if (cudaMallocManaged(&mean_time, sizeof(double)) == cudaSuccess) {
    *mean_time = 0;
    time_exits<<<chains / 128, 128>>>({{}, 2}, 1, mean_time);
    cudaDeviceSynchronize();
  }
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return 1;
  }
  std::printf("exit_time %.3f\n", *mean_time);
}
