#include "io/text_number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace mixula::io {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view typographic_minus = "\xE2\x88\x92";

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(digits) == std::string_view::npos;
}

/// Removes a leading sign and returns it as 1 or -1.
double take_sign(std::string_view& text) {
  for (const std::string_view sign : {std::string_view("-"), std::string_view("+"), typographic_minus}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    return sign == "+" ? 1 : -1;
  }
  return 1;
}

std::optional<double> parse_unsigned(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end() || text[0] == '-') return std::nullopt;
  if (error == std::errc()) return value;
  const bool underflows = lower_case(text).contains("e-");
  return underflows ? 0 : INFINITY;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.size() == 4 && lower_case(text) == "true") return 1;
  if (text.size() == 5 && lower_case(text) == "false") return 0;
  const double sign = take_sign(text);
  std::array<char, 64> with_point{};
  if (const std::size_t comma = text.find(','); comma < text.size() - 1 && text.size() <= with_point.size()) {
    std::ranges::replace_copy(text, with_point.begin(), ',', '.');
    text = {with_point.data(), text.size()};
  }
  const std::optional<double> size = parse_unsigned(text);
  return size ? std::optional(sign * *size) : std::nullopt;
}

bool is_finite_number(std::string_view text) { return std::isfinite(parse_number(text).value_or(NAN)); }

bool is_integer(std::string_view text) { return is_digits(text.substr(text.starts_with('-') ? 1 : 0)); }

bool could_group_thousands(std::string_view text, char mark) {
  take_sign(text);
  const std::size_t lead = text.find(mark);
  if (lead > 3 || !is_digits(text.substr(0, lead)) || text[0] == '0') return false;
  for (text.remove_prefix(lead); !text.empty(); text.remove_prefix(4)) {
    if (text.size() < 4 || text[0] != mark || !is_digits(text.substr(1, 3))) return false;
  }
  return true;
}

bool is_spreadsheet_error(std::string_view text) {
  const bool capitals = text.find_first_not_of("#/0!?ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos;
  return text.starts_with('#') && capitals &&
         (text.ends_with('!') || text.ends_with('?') || text == "#N/A" || text == "#NV");
}

bool resembles_value(std::string_view text) {
  constexpr std::array<std::string_view, 8> missing{"na", "n/a", "<na>", "null", "none", "?", "-", "."};
  if (parse_number(text) || is_spreadsheet_error(text)) return true;
  if (std::ranges::contains(missing, lower_case(text))) return true;
  take_sign(text);
  const std::size_t lead = text.find_first_not_of("('$~<>=. ");
  if (lead != std::string_view::npos && is_digits(text.substr(lead, 1))) return true;
  const std::string_view last_word = text.substr(text.rfind(' ') + 1);
  return is_finite_number(last_word) && last_word.contains('.');
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lowered;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  const auto continues_letter = [](unsigned char byte) { return byte >> 6U == 2; };
  while (length > 0 && length < text.size() && continues_letter(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

}  // namespace mixula::io
