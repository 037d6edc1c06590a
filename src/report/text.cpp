#include "report/text.hpp"

#include <algorithm>
#include <vector>

namespace mixula::report {
namespace {

/// The bytes of the first character; 0 if they are not UTF-8, or not allowed in XML.
std::size_t length_of_first(std::string_view text) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? unsigned(static_cast<unsigned char>(text[i])) : 0U; };
  if (byte(0) < 0x80) return 1;
  if (byte(0) < 0xC2 || byte(0) > 0xF4) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : (byte(0) < 0xF0 ? 3 : 4);
  unsigned code = byte(0) & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte(i) & 0x3FU);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return is_overlong || is_reserved ? 0 : length;
}

std::vector<std::string_view> letters_of(std::string_view text, bool keeps_line_breaks = false) {
  std::vector<std::string_view> letters;
  while (!text.empty()) {
    const std::size_t length = length_of_first(text);
    const bool is_control = length == 1 && (text[0] < ' ' || text[0] == 0x7F);
    if (is_control && !(keeps_line_breaks && text[0] == '\n')) {
      letters.emplace_back(" ");
    } else {
      letters.push_back(length == 0 ? "\uFFFD" : text.substr(0, length));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return letters;
}

/// In Helvetica.
double width_of_letter(std::string_view letter) {
  if (letter.size() > 1) return letter.size() == 2 || letter == "−" ? 0.62 : 0.95;
  const auto is_in = [&](std::string_view set) { return set.contains(letter); };
  if (is_in(" !'(),-./:;I[\\]`fijlrt{|}")) return 0.3;
  if (is_in("%@MWm")) return 0.92;
  return (letter[0] >= 'A' && letter[0] <= 'Z') || is_in("&w") ? 0.72 : 0.56;
}

}  // namespace

std::string one_line(std::string_view text) {
  std::string line;
  for (const std::string_view letter : letters_of(text)) line += letter;
  return line;
}

std::string html_text(std::string_view text) {
  std::string html;
  for (const std::string_view letter : letters_of(text, true)) {
    const bool is_markup = letter.find_first_of("&<>\"'") == 0;
    html += is_markup ? "&#" + std::to_string(int(letter[0])) + ';' : std::string(letter);
  }
  return html;
}

std::string gnuplot_string(std::string_view text) {
  std::string constant = "'";
  for (const std::string_view letter : letters_of(text)) {
    // gnuplot's SVG takes &# for a character reference and \U+ for a code point, unless a word joiner parts them.
    if ((letter == "#" && constant.ends_with('&')) || (letter == "U" && constant.ends_with('\\'))) constant += "\u2060";
    // gnuplot misreads some doubled apostrophes, so each is a constant of its own.
    constant += letter == "'" ? R"('."'".')" : letter;
  }
  return constant + '\'';
}

double width_of(std::string_view text) {
  double width = 0;
  for (const std::string_view letter : letters_of(text)) width += width_of_letter(letter);
  return width;
}

std::string fitted_to(double width, std::string_view text) {
  if (width_of(text) <= width) return one_line(text);
  // Labels of one figure tend to differ at their ends.
  constexpr std::string_view ellipsis = "…";
  const std::vector<std::string_view> letters = letters_of(text);
  std::string head;
  std::string tail;
  double left = width - width_of_letter(ellipsis);
  for (std::size_t i = 0; i < letters.size() / 2; ++i) {
    const std::string_view last = letters[letters.size() - 1 - i];
    left -= width_of_letter(letters[i]) + width_of_letter(last);
    if (left < 0) break;
    head += letters[i];
    tail.insert(0, last);
  }
  return head.append(ellipsis) + tail;
}

}  // namespace mixula::report
