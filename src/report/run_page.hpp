#pragma once

#include <mixula/run.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "io/run_record.hpp"
#include "report/page.hpp"

namespace mixula::report {

/// A metric's value with no sampling noise after each of the steps; an empty list where none is known.
using ExactValues =
    std::function<std::vector<std::optional<double>>(std::string_view metric, const std::vector<std::int64_t>& steps)>;

/// Whether a run's page has room for a row of metrics.csv: mean[j] is shown for the first few j only.
[[nodiscard]] bool is_on_run_page(std::string_view metric);

[[nodiscard]] Page run_page(const io::RunRecord& record, const std::vector<Measurement>& measurements,
                            const std::vector<Marginal>& marginals, const ExactValues& exact);

}  // namespace mixula::report
