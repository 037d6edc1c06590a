// How each style of series looks, in gnuplot's words.
#pragma once

#include <string>

#include "report/page.hpp"

namespace mixula::report {

/// A part that the series lacks is empty.
struct Pen {
  std::string fill{};
  std::string line{};
  std::string mark{};
};

[[nodiscard]] Pen pen_for(const Figure& figure, const Series& series);

}  // namespace mixula::report
