// Writes the sm_90 machine code that `mixula run` would load for the headline size. Needs no GPU.
#include <exception>
#include <fstream>
#include <iostream>

#include "cuda/compiler.hpp"
#include "model/problem.hpp"
#include "workload.hpp"

int main(int argc, char** argv) try {
  using namespace mixula;
  if (argc != 2) {
    std::cerr << "usage: mixula_cubin FILE\n";
    return 2;
  }
  const model::Problem problem =
      model::resolve(bench::power_mix(bench::headline_dim, bench::headline_chains, Backend::cuda));
  const kernels::Shape shape = kernels::shape_for(problem.spec.dim, problem.spec.chains, problem.scalar_bytes());
  const gpu::CompiledKernels compiled = gpu::compile({.scalar_bytes = problem.scalar_bytes(),
                                                      .shape = shape,
                                                      .potential = problem.target.functor.type_name,
                                                      .scheme = problem.scheme.functor.type_name,
                                                      .architecture = 90,
                                                      .as_ptx = false});
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(argv[1], std::ios::binary);
  file << compiled.image << std::flush;
  // The updates in one pass of a thread's loop, by which an instruction count is divided.
  std::cout << shape.slots << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "mixula_cubin: " << error.what() << '\n';
  return 1;
}
