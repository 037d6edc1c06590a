#pragma once

#include <vector>

#include "report/page.hpp"
#include "sweep/exact_lines.hpp"

namespace mixula::sweeping {

using FitGroup = std::vector<const Fit*>;

/// The fits that share a figure, for as many figures as a page has room for.
[[nodiscard]] std::vector<FitGroup> groups_of_fits(const SweepResult& result);

[[nodiscard]] report::Figure fit_figure(const SweepResult& result, const FitGroup& group,
                                        const std::map<std::size_t, ExactLines>& exact);

}  // namespace mixula::sweeping
