// Must not compile. nvcc finds this fault only in a file that has no other.
#include <mixula/device_step.cuh>

struct HostOnly : mixula::Radial {
  float slope(float r2) const { return r2; }  // expect: calling a __host__ function("HostOnly::slope
};  // expect: is undefined in device code

__global__ void use(float (*x)[2]) { mixula::take_step(*x, HostOnly{}, 0.1, {}); }
