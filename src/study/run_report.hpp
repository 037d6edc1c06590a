#pragma once

#include <mixula/report.hpp>

namespace mixula::study {

/// Draws the page of the run that the folder holds. Throws InputError if its files are damaged.
[[nodiscard]] Report write_run_report(const std::filesystem::path& folder);

}  // namespace mixula::study
