// Writes the sm_90 machine code that `mixula run` would load for a named workload. Needs no GPU.
#include <exception>
#include <fstream>
#include <iostream>
#include <string>

#include "cuda/compiler.hpp"
#include "cuda/grid.hpp"
#include "model/problem.hpp"
#include "targets.hpp"

int main(int argc, char** argv) try {
  using namespace mixula;
  if (argc != 4 && argc != 6) {
    std::cerr << "usage: mixula_cubin TARGET SCHEME FILE [DIM CHAINS]\n";
    return 2;
  }
  const bench::Targets targets;
  Spec spec = targets.spec_of(argv[1], Backend::cuda, bench::headline_chains);
  spec.scheme = {argv[2]};
  if (argc == 6) {
    spec.dim = std::stoll(argv[4]);
    spec.chains = std::stoll(argv[5]);
  }
  const model::Problem problem = model::resolve(spec);
  const backend::Dynamics dynamics{problem.target.functor, problem.scheme.functor};
  const kernels::Shape shape = kernels::shape_for(problem.spec.dim, problem.spec.chains, problem.scalar_bytes(),
                                                  {dynamics.scheme.needs, dynamics.potential.structure.value()});
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(argv[3], std::ios::binary);
  file << gpu::compiled(gpu::advance_source(problem.scalar_bytes(), shape, dynamics, {90, false})).image << std::flush;
  // The updates in one pass of a thread's loop, by which an instruction count is divided, and a chain's threads.
  std::cout << shape.slots << ' ' << (1 << shape.log2_lanes) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "mixula_cubin: " << error.what() << '\n';
  return 1;
}
