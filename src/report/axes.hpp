// What a figure's axes span, and their ticks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/page.hpp"

namespace mixula::report {

/// gnuplot's arithmetic overflows on sizes beyond this, or on a log axis under its reciprocal.
inline constexpr double largest_drawn = 1e150;

struct Tick {
  double value;
  std::string label{};  ///< In gnuplot's enhanced text; empty for a minor tick.
};

struct AxisLayout {
  double low;
  double high;
  std::vector<Tick> ticks;
};

struct Axes {
  AxisLayout x;
  AxisLayout y;
};

[[nodiscard]] bool is_drawn(const Figure& figure, const Series& series, std::size_t point);

/// Nothing if the figure has no point to draw.
[[nodiscard]] std::optional<Axes> axes_for(const Figure& figure);

}  // namespace mixula::report
