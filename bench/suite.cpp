#include "suite.hpp"

#include <cstdlib>
#include <exception>
#include <string_view>

namespace mixula::bench {
namespace {

int& failures() {
  static int count = 0;
  return count;
}

bool is_emulated(Backend backend) { return backend == Backend::cuda && emulated(); }

}  // namespace

bool emulated() {
  const char* flag = std::getenv("PTXRUN");
  return flag != nullptr && std::string_view(flag) == "1";
}

void add_row(const std::string& name, Backend backend, const std::function<void(benchmark::State&)>& body) {
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::exception& error) {
      ++failures();
      state.SkipWithError(error.what());
    }
  };
  const std::string prefix(is_emulated(backend) ? "emulated" : name_of(backend));
  auto* row = benchmark::RegisterBenchmark((prefix + '/' + name).c_str(), guarded);
  row->UseRealTime()->Unit(benchmark::kMillisecond);
  if (is_emulated(backend)) row->Iterations(1);
}

int failed_rows() { return failures(); }

void time_steps(benchmark::State& state, const Spec& spec, const std::function<void(std::int64_t)>& advance) {
  // Enough steps that loading and storing the states does not show.
  std::int64_t steps = spec.backend == Backend::cuda ? 1024 : 64;
  if (is_emulated(spec.backend)) steps = 2;
  advance(1);  // Starts the threads, or loads the kernel.
  for ([[maybe_unused]] auto iteration : state) advance(steps);
  if (is_emulated(spec.backend)) {
    state.SetLabel("the emulator's time, not a GPU's");
    return;
  }
  state.counters["updates"] = {double(spec.chains * spec.dim * steps), benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace mixula::bench
