#include "report/pens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/axes.hpp"

namespace mixula::report {
namespace {

/// Okabe and Ito's colours without the yellow, and four of Paul Tol's.
constexpr std::array<unsigned, 10> distinct_colours{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00,
                                                    0x56B4E9, 0x332288, 0x999933, 0x882255, 0x117733};
/// Viridis in tenths, up to where it grows too pale for white paper. Its order survives printing in grey.
constexpr std::array<unsigned, 10> ramp{0x440154, 0x482475, 0x414487, 0x355F8D, 0x2A788E,
                                        0x21918C, 0x22A884, 0x44BF70, 0x7AD151, 0xBDDF26};
/// Filled circle, square, diamond, falling triangle and pentagon. One less is the same shape, hollow.
constexpr std::array<int, 5> shapes{7, 5, 13, 11, 15};
constexpr int rising_triangle = 9;

unsigned ramp_at(double share) {
  const double position = share * (ramp.size() - 1.5);
  const auto below = std::size_t(position);
  unsigned colour = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const auto channel = [&](std::size_t i) { return double(ramp[i] >> shift & 0xFFU); };
    colour |= unsigned(std::lround(std::lerp(channel(below), channel(below + 1), position - double(below)))) << shift;
  }
  return colour;
}

unsigned colour_of(const Figure& figure, const Series& series) {
  if (series.style == Style::exact) return 0x111111;
  if (series.style == Style::guide) return 0x999999;
  if (series.colour < 0) return 0x555555;
  if (figure.palette == Palette::distinct) return distinct_colours[series.colour % distinct_colours.size()];
  const int last = std::ranges::max_element(figure.series, {}, &Series::colour)->colour;
  return ramp_at(double(series.colour) / std::max(last, 1));
}

/// Marks show where a curve was measured, until they crowd. A point between two gaps has nothing else to show it.
double mark_size_on_curve(const Figure& figure, const Series& series) {
  const std::size_t count = series.y.size();
  if (count * figure.series.size() <= 150 && count <= 40) return 0.5;
  const auto is_gap = [&](std::size_t i) { return i >= count || !is_drawn(figure, series, i); };
  for (std::size_t i = 0; i < count; ++i) {
    if (!is_gap(i) && (i == 0 || is_gap(i - 1)) && is_gap(i + 1)) return 0.25;
  }
  return 0;
}

}  // namespace

Pen pen_for(const Figure& figure, const Series& series) {
  const std::string colour = fmt::format("rgb '#{:06x}'", colour_of(figure, series));
  const int shape = shapes[std::max(series.colour, 0) % shapes.size()];
  const auto fill = [&](double opacity) {
    return fmt::format("fc {} fs transparent solid {} noborder", colour, opacity);
  };
  const auto line = [&](double width, std::string_view dashes = "solid") {
    return fmt::format("lc {} lw {} dt {}", colour, width, dashes);
  };
  const auto mark = [&](int type, double size) {
    return size == 0 ? "" : fmt::format("lc {} lw 0.8 pt {} ps {}", colour, type, size);
  };
  switch (series.style) {
    case Style::curve:
      return {series.low.empty() && series.high.empty() ? "" : fill(0.25), line(1.3),
              mark(shape, mark_size_on_curve(figure, series))};
    case Style::points:
      return {.mark = mark(shape, 0.8)};
    case Style::exact:
      return {.line = line(0.8, "(7,5)")};
    case Style::fit:
      return {.line = line(0.8)};
    case Style::guide:
      return {.line = line(0.8, series.colour % 2 == 0 ? "(16,6)" : "(14,5,2,5)")};
    case Style::floor:
      return {.line = line(1.1, "(2,4)")};
    case Style::censored:
      return {.mark = mark(rising_triangle, 1)};
    case Style::left_out:
      return {.mark = mark(shape - 1, 0.8)};
    case Style::histogram:
      break;
  }
  return {.fill = fill(0.45)};
}

}  // namespace mixula::report
