// A sweep's findings in words and tables, for the terminal and the page alike.
#pragma once

#include <mixula/sweep_result.hpp>

#include <array>
#include <string>
#include <vector>

#include "report/page.hpp"

namespace mixula::sweeping {

/// Each cell's step and length, and its last estimates averaged over the replicates.
[[nodiscard]] report::Table cells_table(const SweepResult& result);
[[nodiscard]] report::Table steps_table(const SweepResult& result);
/// The exponents, and apart from them the slopes through lower bounds.
[[nodiscard]] std::array<report::Table, 2> fits_tables(const SweepResult& result);

/// As "d = 8" or "tamed", for a figure's key.
[[nodiscard]] std::string in_short(const Setting& setting);

/// What tells a fit from the others against the same thing.
[[nodiscard]] std::string series_of(const Fit& fit);

/// A line for each point that a fit left out, those of K first.
[[nodiscard]] std::vector<std::string> omissions(const SweepResult& result);

/// What a reader must know before trusting the figures.
[[nodiscard]] std::vector<std::string> warnings_of(const SweepResult& result);

/// The metrics of the first finished cell that are one number each, and any cell's acceptance; the convergence metric
/// and the other distances first.
[[nodiscard]] std::vector<std::string> main_metrics(const SweepResult& result);

}  // namespace mixula::sweeping
