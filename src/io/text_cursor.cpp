#include "io/text_cursor.hpp"

#include <algorithm>

#include "io/text_number.hpp"

namespace mixula::io {

std::size_t line_length(std::string_view text) {
  // A window at a time, or each line of a file with CR ends would be searched for LF to the end of the file.
  constexpr std::size_t window = 512;
  for (std::size_t start = 0; start < text.size(); start += window) {
    const std::string_view part = text.substr(start, window);
    const std::size_t feed = part.find('\n');
    const std::size_t stop = std::min(feed, part.substr(0, feed).find('\r'));
    if (stop != std::string_view::npos) return start + stop;
  }
  return text.size();
}

std::ptrdiff_t line_number(std::string_view text, const char* where) {
  std::ptrdiff_t line = 1;
  for (const char* at = text.begin(); at != where; ++at) {
    if (*at == '\n' || (*at == '\r' && (at + 1 == text.end() || at[1] != '\n'))) ++line;
  }
  return line;
}

const char* TextCursor::line_end(const char* at) const { return at + line_length({at, end_}); }

bool TextCursor::is_hash_cell(const char* at) const {
  const char* stop = at;
  while (!ends_line(stop) && *stop != dialect_.delimiter) ++stop;
  if (is_spreadsheet_error({at, stop})) return true;
  return dialect_.hash_labels && !ends_line(stop) && !std::string_view(at, end_).starts_with("# ");
}

bool TextCursor::start_row() {
  while (at_ != end_) {
    at_ = after_padding(at_);
    const char* content = at_;
    while (content != end_ && (is_padding(*content) || *content == dialect_.delimiter)) ++content;
    if (starts_comment(at_)) content = line_end(at_);
    in_row_ = !ends_line(content);
    if (in_row_) return true;
    at_ = content == end_ ? end_ : content + 1;
  }
  return false;
}

void TextCursor::skip_row() {
  const std::string_view line(at_, line_end(at_));
  if (!line.contains('"')) {
    at_ = line.end();
    in_row_ = false;
  }
  while (in_row_) take_cell();
}

std::optional<Row> TextCursor::take_row() {
  const char* before = at_;
  if (!start_row()) return std::nullopt;
  Row row{.cells = {}, .text = {}, .gap = {before, at_}};
  while (in_row_) row.cells.push_back(take_cell());
  row.text = {row.gap.end(), at_};
  return row;
}

Cell TextCursor::take_cell() {
  if (at_ != end_ && *at_ == '"') return take_quoted_cell();
  const char* stop = at_;
  while (!ends_cell(stop)) ++stop;
  std::string_view text(at_, stop);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  leave_cell(stop);
  return {.text = text};
}

Cell TextCursor::take_quoted_cell() {
  const std::string_view rest(at_ + 1, end_);
  const bool spaced = dialect_.delimiter == ' ';
  for (std::size_t i = rest.find('"'); i != std::string_view::npos; i = rest.find('"', i + 1)) {
    const char* stop = spaced ? &rest[i] + 1 : after_padding(&rest[i] + 1);
    // R's write.table escapes a quote with a backslash, and the other writers double it.
    const bool after_backslash = i > 0 && rest[i - 1] == '\\';
    if (spaced && after_backslash) continue;
    if (ends_cell(stop)) {
      leave_cell(stop);
      std::string_view text = rest.substr(0, i);
      text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
      return {.text = text.substr(0, text.find_last_not_of(' ') + 1), .quoted = true};
    }
    const bool doubled = rest[i + 1] == '"';
    if (after_backslash && !(doubled && !ends_cell(&rest[i + 1] + 1))) continue;
    if (!doubled) break;
    ++i;
  }
  const std::string_view text(at_, line_end(at_));
  leave_cell(text.end());
  return {.text = text, .unclosed = true};
}

}  // namespace mixula::io
