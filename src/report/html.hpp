#pragma once

#include <string>
#include <string_view>

#include "report/figure_files.hpp"

namespace mixula::report {

/// How every page of ours begins.
inline constexpr std::string_view html_start =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"generator\" "
    "content=\"mixula\">\n";

[[nodiscard]] std::string html_of(const Page& page, const Drawings& drawings);

}  // namespace mixula::report
