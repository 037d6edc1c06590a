#include <fmt/core.h>

#include <mixula/ensemble.hpp>

#include <cstdlib>
#include <exception>
#include <stdexcept>

#include "gpu/runtime.hpp"
#include "suite.hpp"
#include "workload.hpp"

namespace mixula::bench {
namespace {

void add_backend(Backend backend) {
  benchmark::AddCustomContext(std::string(name_of(backend)), Ensemble(power_mix(1, 1, backend)).device());
  add_stepping_rows(backend);
  add_measuring_rows(backend);
}

void add_all_rows() {
  add_backend(Backend::cpu);
  if (const auto obstacle = gpu::why_unusable()) {
    if (emulated() || std::getenv("MIXULA_REQUIRE_GPU") != nullptr) throw std::runtime_error(*obstacle);
    benchmark::AddCustomContext("cuda", "SKIPPED: " + *obstacle);
    return;
  }
  add_backend(Backend::cuda);
#ifdef MIXULA_BENCH_CUDA
  add_baseline_rows();
#endif
}

}  // namespace
}  // namespace mixula::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  mixula::bench::add_all_rows();
  const std::size_t rows = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return rows > 0 && mixula::bench::failed_rows() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "mixula_bench: {}\n", error.what());
  return 1;
}
