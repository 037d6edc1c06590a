#pragma once

#include <mixula/sweep_result.hpp>

#include <filesystem>

namespace mixula::sweeping {

/// metrics.csv, cells.csv, steps.csv, fits.csv and slopes.csv. docs/sweeps.md has their columns.
void write_tables(const std::filesystem::path& folder, const SweepResult& result);

}  // namespace mixula::sweeping
