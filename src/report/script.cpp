#include "report/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "io/csv_text.hpp"
#include "report/axes.hpp"
#include "report/pens.hpp"
#include "report/text.hpp"

namespace mixula::report {
namespace {

// Lengths are in points. The width is one column of a two-column paper.
constexpr double width = 244.8;
constexpr double font_size = 8;
constexpr double frame_height = 142;
constexpr double below_frame = 29;
constexpr double key_row = 10.5;
constexpr double key_sample = 16;
constexpr double gap = 4;

constexpr std::array<std::string_view, 9> style_names{"curve", "points",   "exact",    "fit",      "guide",
                                                      "floor", "censored", "left_out", "histogram"};

/// The key stands above the frame, which keeps its size however many entries there are.
struct KeyLayout {
  std::vector<const Series*> entries;
  std::vector<double> column_starts;
  std::size_t rows = 0;
  double width = 0;
};

std::string key_text(const Series& series) {
  return fitted_to((width - key_sample - 3 * gap) / font_size, series.label);
}

bool has_point(const Figure& figure, const Series& series) {
  for (std::size_t i = 0; i < series.y.size(); ++i) {
    if (is_drawn(figure, series, i)) return true;
  }
  return false;
}

KeyLayout key_for(const Figure& figure) {
  KeyLayout key;
  for (const Series& series : figure.series) {
    const bool repeats = std::ranges::any_of(key.entries, [&](const Series* entry) {
      return entry->label == series.label && entry->style == series.style && entry->colour == series.colour;
    });
    if (!series.label.empty() && !repeats && has_point(figure, series)) key.entries.push_back(&series);
  }
  while (key.rows < key.entries.size() && (key.rows == 0 || key.width > width - 2 * gap)) {
    ++key.rows;
    key.column_starts.clear();
    key.width = 0;
    for (std::size_t i = 0; i < key.entries.size(); ++i) {
      if (i % key.rows == 0) key.column_starts.push_back(i == 0 ? 0 : key.width + 2.5 * gap);
      const double entry = key_sample + gap + font_size * width_of(key_text(*key.entries[i]));
      key.width = std::max(key.width, key.column_starts.back() + entry);
    }
  }
  return key;
}

double label_width(const Tick& tick) {
  std::string letters = tick.label;
  std::erase_if(letters, [](char c) { return c == '^' || c == '{' || c == '}'; });
  return font_size * width_of(letters);
}

class ScriptWriter {
 public:
  ScriptWriter(const Figure& figure, const Axes& axes)
      : figure_(&figure),
        axes_(&axes),
        key_(key_for(figure)),
        height_(below_frame + frame_height + 1.5 * gap + key_row * double(key_.rows)) {
    for (const Tick& tick : axes.y.ticks) left_ = std::max(left_, 2.5 * gap + font_size + label_width(tick));
    for (const Tick& tick : axes.x.ticks) right_ = std::max(right_, 1 + label_width(tick) / 2);
  }

  std::string write(std::string_view stem) {
    add("reset\nset encoding utf8\nset datafile separator comma\nunset key\nset clip two\nset errorbars 0");
    add("set border lw 0.6\nset tics scale 0.7, 0.35\nset grid xtics ytics lt 1 lc rgb '#ececec' lw 0.4");
    add("set margins at screen {:.4f}, at screen {:.4f}, at screen {:.4f}, at screen {:.4f}", left_ / width,
        1 - right_ / width, below_frame / height_, (below_frame + frame_height) / height_);
    add_axis('x', figure_->x, axes_->x);
    add_axis('y', figure_->y, axes_->y);
    add("set xtics offset 0, 0.15\nset ytics offset 0.4, 0");
    add_text(fitted_to((width - left_) / font_size, figure_->x.label), (left_ + width - right_) / 2, 6.5, "center");
    add_text(fitted_to(frame_height / font_size + 1, figure_->y.label), 6.5, below_frame + frame_height / 2,
             "center rotate by 90");
    add_key();
    add("\n# A value that has no place on its axis leaves a gap. Bands and bars stop at the frame.");
    add("cell(c) = valid(c) ? column(c) : NaN");
    add("on(v, least) = v > least && v < {} ? v : NaN", largest_drawn);
    add("X(c) = on(cell(c), {})\nY(c) = on(cell(c), {})", least_on(figure_->x), least_on(figure_->y));
    add("cut(v) = v < {0} ? {0} : v > {1} ? {1} : v", real(axes_->y.low), real(axes_->y.high));
    add("edge(c) = cut(valid(c) ? column(c) : Y(3)) + 0 * Y(3)");
    add("\ndata = '{}.csv'", stem);
    add("set terminal svg size {:.0f}, {:.0f} dynamic font 'Helvetica,{}' linewidth 2 background 'white'", 2 * width,
        2 * height_, 2 * font_size);
    add("set output '{}.svg'\nplot \\\n  {}", stem, fmt::join(clauses(), ", \\\n  "));
    add("if (strstrt(GPVAL_TERMINALS, ' pdfcairo ') > 0) {{");
    add("  set terminal pdfcairo size {:.3f}in, {:.3f}in font 'Helvetica,{}' fontscale 0.75 lw 1.7 pointscale 0.7",
        width / 72, height_ / 72, font_size);
    add("  set output '{}.pdf'\n  replot\n}}\nunset output", stem);
    return std::move(text_);
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  /// gnuplot's integers overflow.
  static std::string real(double value) { return fmt::format("{:.14e}", value); }
  static double least_on(const Axis& axis) { return axis.scale == Scale::log ? 1 / largest_drawn : -largest_drawn; }

  [[nodiscard]] std::string at(double x, double y) const {
    return fmt::format("screen {:.4f}, {:.4f}", x / width, y / height_);
  }

  void add_text(const std::string& text, double x, double y, std::string_view manner) {
    if (!text.empty()) add("set label {} at {} {} noenhanced", gnuplot_string(text), at(x, y), manner);
  }

  void add_axis(char name, const Axis& axis, const AxisLayout& layout) {
    add("set {}range [{}:{}]", name, real(layout.low), real(layout.high));
    if (axis.scale == Scale::log) add("set logscale {}", name);
    std::vector<std::string> ticks;
    ticks.reserve(layout.ticks.size());
    for (const Tick& tick : layout.ticks) {
      ticks.push_back(fmt::format("'{}' {:.14g} {:d}", tick.label, tick.value, tick.label.empty()));
    }
    add("set {}tics ({})", name, fmt::join(ticks, ", "));
  }

  /// Laid out here, since gnuplot's own key drops or overlaps entries that it finds too long.
  void add_key() {
    const double centred = (left_ + width - right_ - key_.width) / 2;
    const double start = std::max(gap, std::min(centred, width - gap - key_.width));
    for (std::size_t i = 0; i < key_.entries.size(); ++i) {
      const Pen pen = pen_for(*figure_, *key_.entries[i]);
      const double x = start + key_.column_starts[i / key_.rows];
      const double y = height_ - 1.5 - key_row * (double(i % key_.rows) + 0.5);
      if (!pen.fill.empty()) add("set object rect from {} to {} {}", at(x, y - 3), at(x + key_sample, y + 3), pen.fill);
      if (!pen.line.empty()) add("set arrow from {} to {} nohead {}", at(x, y), at(x + key_sample, y), pen.line);
      if (!pen.mark.empty()) add("set label '' at {} point {}", at(x + key_sample / 2, y), pen.mark);
      add_text(key_text(*key_.entries[i]), x + key_sample + gap, y, "left");
    }
  }

  /// From the back: areas, lines to compare with, the data, and exact lines, which the data would hide.
  [[nodiscard]] std::vector<std::string> clauses() const {
    std::array<std::vector<std::string>, 4> layers;
    std::size_t row = 0;
    for (const Series& series : figure_->series) {
      const std::size_t first = std::exchange(row, row + series.y.size());
      if (!has_point(*figure_, series)) continue;
      const auto draw = [&](int layer, std::string_view columns, std::string_view with, const std::string& pen) {
        if (pen.empty()) return;
        layers[layer].push_back(
            fmt::format("data skip 1 every ::{}::{} using (X(2)):{} with {} {}", first, row - 1, columns, with, pen));
      };
      const Pen pen = pen_for(*figure_, series);
      if (series.style == Style::histogram) {
        draw(0, "(Y(3)):(X(2)):(X(6)):(cut(0)):(Y(3))", "boxxyerror", pen.fill);
      } else {
        draw(0, "(edge(4)):(edge(5))", "filledcurves", pen.fill);
      }
      draw(series.style == Style::exact ? 3 : (series.style == Style::curve ? 2 : 1), "(Y(3))", "lines", pen.line);
      const bool has_bars = series.style == Style::points || series.style == Style::left_out;
      draw(2, has_bars ? "(Y(3)):(edge(4)):(edge(5))" : "(Y(3))", has_bars ? "yerrorbars" : "points", pen.mark);
    }
    std::vector<std::string> all;
    for (const std::vector<std::string>& layer : layers) all.append_range(layer);
    return all;
  }

  const Figure* figure_;
  const Axes* axes_;
  KeyLayout key_;
  double height_;
  double left_ = 36;
  double right_ = 12;
  std::string text_;
};

}  // namespace

std::string data_of(const Figure& figure) {
  std::string text = "series,x,y,low,high,x_end,style,label\n";
  for (std::size_t number = 0; number < figure.series.size(); ++number) {
    const Series& series = figure.series[number];
    const std::size_t count = series.y.size();
    const bool has_ends = series.style == Style::histogram && count > 0;
    const auto is_whole = [&](const std::vector<double>& edge) { return edge.empty() || edge.size() == count; };
    if (series.x.size() != count + (has_ends ? 1 : 0) || !is_whole(series.low) || !is_whole(series.high)) {
      throw std::invalid_argument(fmt::format("the lengths in series {} of figure {} disagree", number, figure.name));
    }
    const std::string label = io::csv_field(one_line(series.label));
    for (std::size_t i = 0; i < count; ++i) {
      const auto cell = [&](const std::vector<double>& values) {
        return values.empty() ? "" : io::csv_number(values[i]);
      };
      text += fmt::format("{},{},{},{},{},{},{},{}\n", number, cell(series.x), cell(series.y), cell(series.low),
                          cell(series.high), has_ends ? io::csv_number(series.x[i + 1]) : "",
                          style_names[std::size_t(series.style)], label);
    }
  }
  return text;
}

std::string signature_of(std::string_view stem) {
  return fmt::format("# Written by mixula, which replaces it. To draw, run in this folder: gnuplot {}.gp\n", stem);
}

std::string script_of(const Figure& figure, std::string_view stem) {
  const std::optional<Axes> axes = axes_for(figure);
  return signature_of(stem) + (axes ? ScriptWriter(figure, *axes).write(stem) : "# There is no point to draw.\n");
}

}  // namespace mixula::report
