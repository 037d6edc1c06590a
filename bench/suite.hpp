// What the groups of benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <mixula/spec.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace mixula::bench {

/// True under the ptxrun emulator, where CUDA rows only show that the code runs.
[[nodiscard]] bool emulated();

/// Adds a row on the wall clock, under "cpu/", "cuda/" or "emulated/". An exception in `body` fails the row.
void add_row(const std::string& name, Backend backend, const std::function<void(benchmark::State&)>& body);

[[nodiscard]] int failed_rows();

/// Times `advance`, which takes that many steps of the spec's chains and waits for them.
void time_steps(benchmark::State& state, const Spec& spec, const std::function<void(std::int64_t)>& advance);

void add_stepping_rows(Backend backend);
void add_measuring_rows(Backend backend);
void add_baseline_rows();

}  // namespace mixula::bench
