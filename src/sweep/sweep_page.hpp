#pragma once

#include <mixula/sweep_result.hpp>

#include "report/page.hpp"
#include "sweep/record.hpp"

namespace mixula::sweeping {

[[nodiscard]] report::Page sweep_page(const SweepResult& result, const Settings& settings);

}  // namespace mixula::sweeping
