// Delimited text as rows of cells.
#pragma once

#include <mixula/error.hpp>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mixula::io {

/// A fault at a place in the text. Its line is counted only if it is the one that gets reported.
class TextError : public InputError {
 public:
  TextError(const char* place, const std::string& reason) : InputError(reason), where(place) {}

  const char* where;
};

struct Dialect {
  char delimiter = ',';      ///< A space stands for any run of spaces and tabs.
  bool hash_labels = false;  ///< The first column holds text, so `#12,0.5` is a row and not a comment.
};

struct Cell {
  std::string_view text;  ///< Without the padding and quotes around it.
  bool quoted = false;
  bool unclosed = false;  ///< It opens a quote that does not close at the end of a cell.
};

struct Row {
  std::vector<Cell> cells;
  std::string_view text;  ///< Without the line end.
  std::string_view gap;   ///< From the end of the row before: line ends, blank rows and comments.
};

/// Walks through the text from the start of a line. Never throws, so that it can try a dialect that may be wrong.
class TextCursor {
 public:
  TextCursor(std::string_view text, Dialect dialect) : at_(text.begin()), end_(text.end()), dialect_(dialect) {}

  [[nodiscard]] const char* position() const { return at_; }

  /// Passes blank rows and comments. False at the end of the text.
  bool start_row();
  [[nodiscard]] bool in_row() const { return in_row_; }
  void skip_row();
  std::optional<Row> take_row();
  Cell take_cell();

  /// The quick way through the usual cell: a finite number with nothing around it. Returns its text, or else returns
  /// nothing and stays where it is.
  std::string_view take_plain_number(double& value) {
    const auto [stop, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || !ends_cell(stop) || !std::isfinite(value)) return {};
    const std::string_view text(at_, stop);
    leave_cell(stop);
    return text;
  }

 private:
  [[nodiscard]] bool ends_line(const char* at) const { return at == end_ || *at == '\n' || *at == '\r'; }
  [[nodiscard]] bool ends_cell(const char* at) const {
    return ends_line(at) || *at == dialect_.delimiter || (dialect_.delimiter == ' ' && *at == '\t');
  }
  [[nodiscard]] bool is_padding(char letter) const {
    return letter == ' ' || (letter == '\t' && dialect_.delimiter != '\t');
  }
  [[nodiscard]] const char* after_padding(const char* at) const {
    while (at != end_ && is_padding(*at)) ++at;
    return at;
  }
  void leave_cell(const char* stop) {
    if (dialect_.delimiter == ' ') {
      at_ = after_padding(stop);
      if (starts_comment(at_)) at_ = line_end(at_);
      in_row_ = !ends_line(at_);
    } else {
      in_row_ = !ends_line(stop);
      at_ = in_row_ ? after_padding(stop + 1) : stop;
    }
  }
  [[nodiscard]] bool starts_comment(const char* at) const { return at != end_ && *at == '#' && !is_hash_cell(at); }
  [[nodiscard]] bool is_hash_cell(const char* at) const;
  [[nodiscard]] const char* line_end(const char* at) const;
  Cell take_quoted_cell();

  const char* at_;
  const char* end_;
  Dialect dialect_;
  bool in_row_ = false;
};

/// Where the first line of the text ends, be it with LF, CR or nothing.
[[nodiscard]] std::size_t line_length(std::string_view text);

/// Counted from 1, as an editor shows it.
[[nodiscard]] std::ptrdiff_t line_number(std::string_view text, const char* where);

}  // namespace mixula::io
