// bench.csv. Each row says what was timed and where, so the page needs no other file.
#pragma once

#include <mixula/bench.hpp>

#include <filesystem>
#include <string>

namespace mixula::io {

inline constexpr const char* bench_name = "bench.csv";

[[nodiscard]] std::string bench_text(const BenchResult& result);

/// Throws InputError if the file is missing or damaged.
[[nodiscard]] BenchResult read_bench(const std::filesystem::path& folder);

}  // namespace mixula::io
