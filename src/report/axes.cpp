#include "report/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mixula::report {
namespace {

bool fits(Scale scale, double value) {
  return std::abs(value) < largest_drawn && (scale == Scale::linear || value > 1 / largest_drawn);
}

/// The positions along an axis that something takes up: values, or their logarithms.
struct Span {
  Scale scale;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool is_whole = true;  ///< As steps and counts are, which need no ticks between.

  [[nodiscard]] bool is_empty() const { return low > high; }

  void take(double value) {
    if (!fits(scale, value)) return;
    is_whole &= value == std::round(value);
    const double position = scale == Scale::log ? std::log10(value) : value;
    low = std::min(low, position);
    high = std::max(high, position);
  }

  /// Takes in the top of `other`, but on a log axis not all of its depth, which would flatten the rest.
  void reach_for(const Span& other) {
    if (is_empty()) *this = other;
    is_whole &= other.is_whole;
    high = std::max(high, other.high);
    low = std::min(low, scale == Scale::log ? std::max(other.low, low - 1) : other.low);
  }
};

std::string with_minus_sign(const std::string& number) {
  return number.starts_with('-') ? "−" + number.substr(1) : number;
}

int exponent_of(double value) { return int(std::floor(std::log10(std::abs(value)) + 1e-9)); }

std::string power_of_ten(int exponent) { return "10^{" + with_minus_sign(std::to_string(exponent)) + "}"; }

/// `last` is the exponent of the last digit that matters.
std::string label_of(double value, int last, bool is_plain) {
  if (value == 0) return "0";
  if (is_plain) return with_minus_sign(fmt::format("{:.{}f}", value, std::max(0, -last)));
  const int exponent = exponent_of(value);
  const std::string digits = fmt::format("{:.{}f}", value / std::pow(10, exponent), std::max(0, exponent - last));
  return with_minus_sign(digits) + "×" + power_of_ten(exponent);
}

bool reads_plainly(double largest) { return largest >= 1e-3 && largest < 1e6; }

std::vector<Tick> even_ticks(double low, double high, bool is_whole) {
  const double largest = std::max(std::abs(low), std::abs(high));
  const bool is_plain = reads_plainly(largest);
  const bool has_long_labels = !is_plain || largest > 1e3 * (high - low);
  const double least_step = (high - low) / (has_long_labels ? 5.0 : 7.0);
  double step = std::pow(10, exponent_of(least_step));
  const double ratio = least_step / step;
  step *= ratio > 5 ? 10 : (ratio > 2 ? 5 : 2);
  if (is_whole && high - low > 1) step = std::max(step, 1.0);
  std::vector<Tick> ticks;
  for (auto i = std::int64_t(std::ceil(low / step)); double(i) * step <= high; ++i) {
    ticks.push_back({double(i) * step, label_of(double(i) * step, exponent_of(step), is_plain)});
  }
  return ticks;
}

std::vector<Tick> log_ticks(double low, double high, bool is_whole) {
  const double decades = std::log10(high) - std::log10(low);
  if (decades < 1) return even_ticks(low, high, is_whole);
  const int stride = int(decades / 7.5) + 1;
  const bool labels_between = decades < 2.05;
  const bool is_plain = labels_between && reads_plainly(low * 2) && reads_plainly(high * 10);
  std::vector<Tick> ticks;
  for (int exponent = exponent_of(low); exponent <= exponent_of(high); ++exponent) {
    for (int digit = 1; digit < (stride == 1 ? 10 : 2); ++digit) {
      const double value = digit * std::pow(10, exponent);
      const bool is_between = labels_between && (is_plain || decades < 1.5 ? digit == 2 || digit == 5 : digit == 3);
      const bool is_labelled = digit == 1 ? exponent % stride == 0 : is_between;
      if (value < low || value > high || (!is_labelled && stride > 5)) continue;
      const std::string label = digit == 1 && !is_plain ? power_of_ten(exponent) : label_of(value, exponent, is_plain);
      ticks.push_back({value, is_labelled ? label : ""});
    }
  }
  return ticks;
}

AxisLayout layout_of(const Span& span, double margin, bool rests_on_zero = false) {
  const bool is_log = span.scale == Scale::log;
  const double size = is_log ? 1 : std::max(std::abs(span.low), std::abs(span.high));
  double room = margin * (span.high - span.low);
  if (span.high - span.low <= 1e-9 * size + 1 / largest_drawn) room = size > 1 / largest_drawn ? size / 5 : 1;
  const double low = rests_on_zero && span.low == 0 ? 0 : span.low - room;
  const double high = span.high + room;
  if (!is_log) return {low, high, even_ticks(low, high, span.is_whole)};
  return {std::pow(10, low), std::pow(10, high), log_ticks(std::pow(10, low), std::pow(10, high), span.is_whole)};
}

}  // namespace

bool is_drawn(const Figure& figure, const Series& series, std::size_t point) {
  const bool has_end = series.style != Style::histogram || fits(figure.x.scale, series.x[point + 1]);
  return fits(figure.x.scale, series.x[point]) && fits(figure.y.scale, series.y[point]) && has_end;
}

std::optional<Axes> axes_for(const Figure& figure) {
  Span x{figure.x.scale};
  Span y{figure.y.scale};
  // A band that nearly reaches zero, or an exact line that falls for ever, is cut off.
  Span y_if_near{figure.y.scale};
  bool has_bars = false;
  for (const Series& series : figure.series) {
    for (std::size_t i = 0; i < series.y.size(); ++i) {
      if (series.style == Style::guide || !is_drawn(figure, series, i)) continue;
      x.take(series.x[i]);
      (series.style == Style::exact || series.style == Style::fit ? y_if_near : y).take(series.y[i]);
      if (!series.low.empty()) y_if_near.take(series.low[i]);
      if (!series.high.empty()) y_if_near.take(series.high[i]);
      if (series.style != Style::histogram) continue;
      has_bars = true;
      x.take(series.x[i + 1]);
      y.take(0);
    }
  }
  if (x.is_empty()) return std::nullopt;
  y.reach_for(y_if_near);
  return Axes{layout_of(x, has_bars ? 0 : 0.035), layout_of(y, 0.06, has_bars)};
}

}  // namespace mixula::report
