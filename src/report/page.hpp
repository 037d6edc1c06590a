// A report as plain values. Every text is shown as it is: none is markup, for the page or for gnuplot.
#pragma once

#include <mixula/report.hpp>

#include <filesystem>
#include <limits>
#include <string>
#include <variant>
#include <vector>

namespace mixula::report {

/// Stands for a value that does not exist. Like an infinite one, or one not positive on a log axis, it is not drawn.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

enum class Style {
  curve,      ///< A line, in a band from `low` to `high`.
  points,     ///< Filled marks, with bars from `low` to `high`.
  exact,      ///< A dark dashed line.
  fit,        ///< A thin line.
  guide,      ///< A grey slope to compare with. It never widens the axes, and odd colours have other dashes.
  floor,      ///< A dotted line: a noise floor, or a threshold.
  censored,   ///< Upward triangles: the value is at least y.
  left_out,   ///< Hollow marks, with bars: points that a fit did not use.
  histogram,  ///< Bars of height y[i] from x[i] to x[i + 1], so x has one more entry than y.
};

/// The colour of a series that belongs to no group.
inline constexpr int neutral = -1;

struct Series {
  std::string label{};  ///< Its entry in the key; empty gives none.
  Style style = Style::curve;
  int colour = 0;  ///< Series of one index share a colour and the shape of their marks.
  std::vector<double> x{};
  std::vector<double> y{};
  std::vector<double> low{};  ///< Empty, or as long as y; so is `high`.
  std::vector<double> high{};
};

enum class Scale { linear, log };

struct Axis {
  std::string label{};
  Scale scale = Scale::linear;
};

enum class Palette {
  distinct,  ///< For unrelated groups.
  ordered,   ///< A ramp from index 0 to the largest in the figure, for groups such as dimensions.
};

struct Figure {
  /// Its files' stem. Unsafe characters are replaced, and a repeated name gets a number.
  std::string name{};
  /// On the page only, as is the caption: a paper supplies its own.
  std::string title{};
  std::string caption{};
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
  Palette palette = Palette::distinct;
};

struct Table {
  std::string title{};
  std::vector<std::string> header{};  ///< May be empty.
  std::vector<std::vector<std::string>> rows{};
  bool folded = false;  ///< Shows only the title until it is clicked, as suits a long table.
};

struct Paragraph {
  std::string text{};
  bool is_warning = false;
};

struct Preformatted {
  std::string text{};
};

using Block = std::variant<Paragraph, Figure, Table, Preformatted>;

struct Section {
  std::string title{};          ///< May be empty.
  std::vector<Block> blocks{};  ///< Neighbouring figures share a row where there is room.
};

struct Page {
  std::string title{};
  std::vector<Section> sections{};
};

inline constexpr const char* page_name = "report.html";

/// Writes folder/report.html and folder/figures/NAME.{csv,gp,svg,pdf}, and removes the figures of an earlier page.
/// If gnuplot is missing or fails, all else is still written, and the result says why. Throws std::system_error if a
/// file cannot be written.
Report write_page(const std::filesystem::path& folder, const Page& page);

/// Removes what write_page wrote, and nothing else.
void remove_page(const std::filesystem::path& folder);

}  // namespace mixula::report
