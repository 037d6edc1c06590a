// bench.csv. Each row says what was timed and where, so the page needs no other file.
#pragma once

#include <mixula/bench.hpp>

#include <filesystem>
#include <string>

namespace mixula::io {

inline constexpr const char* bench_name = "bench.csv";

/// Throws InputError if writing a benchmark there would lose something.
void check_bench_folder(const std::filesystem::path& out, bool force);

[[nodiscard]] std::string bench_text(const BenchResult& result);

/// Throws InputError if the file is missing or damaged.
[[nodiscard]] BenchResult read_bench(const std::filesystem::path& folder);

}  // namespace mixula::io
