#include "formula/lexer.hpp"

#include <fmt/core.h>

#include "formula/limits.hpp"
#include "formula/refusal.hpp"

#include <algorithm>
#include <charconv>

namespace mixula::formula {
namespace {

/// Characters that people type or paste, separated by spaces, and what to write for them.
struct Habit {
  std::string_view characters;
  std::string_view advice;
};

constexpr Habit habits[] = {
    {"| ‖", "write abs(x) for |x|, or r for the length of the vector"},
    {"− – — ‐ ‑", "this is a Unicode dash: write the plain minus sign -"},
    {"⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹ ⁻", "write a power with ^, as in x^2"},
    {"₀ ₁ ₂ ₃ ₄ ₅ ₆ ₇ ₈ ₉", "write an index in square brackets, as in x[0]"},
    {"× · ⋅ ∗", "write * for a product"},
    {"÷", "write / for a quotient"},
    {"π", "write pi"},
    {"√", "write sqrt(...)"},
    {"∑ Σ", "write sum(j, first, last, term)"},
    {"\u00a0 \u2009 \u202f", "this is a Unicode space: write a plain one"},
    {"{ }", "group with round brackets, as in x^(a + 1)"},
    {"\\", "write plain text, as in exp(x)/2, and not LaTeX"},
    {"=", "write only the right-hand side, and give parameters as keys of their own"},
    {"< > ?", "there are no conditions: use min, max, abs or sign"},
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_one_of(char c, std::string_view set) { return set.contains(c); }

std::string_view advice_for(std::string_view rest) {
  for (const auto& [characters, advice] : habits) {
    for (std::size_t first = 0; first < characters.size();) {
      const std::size_t last = std::min(characters.find(' ', first), characters.size());
      if (rest.starts_with(characters.substr(first, last - first))) return advice;
      first = last + 1;
    }
  }
  return "unexpected character; a formula has ASCII names, numbers and + - * / ^ ( ) [ ] ,";
}

Token token_at(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc{}) refuse_at(text, offset, "this number is outside the range of a double");
    return {Token::Kind::number, rest.substr(0, end - rest.data()), offset, number};
  }
  if (is_letter(rest[0])) {
    std::size_t size = 1;
    while (size < rest.size() && (is_letter(rest[size]) || is_digit(rest[size]))) ++size;
    return {Token::Kind::name, rest.substr(0, size), offset};
  }
  if (!is_one_of(rest[0], "+-*/^()[],")) refuse_at(text, offset, advice_for(rest));
  return {Token::Kind::symbol, rest.substr(0, rest.starts_with("**") ? 2 : 1), offset};
}

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
  if (text.size() > max_text_bytes) {
    refuse(text, fmt::format("it has {} bytes and the limit is {}; shorten it with sum() and list parameters",
                             text.size(), max_text_bytes));
  }
  std::vector<Token> tokens;
  std::size_t end = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    if (is_one_of(text[offset], " \t\r\n")) {
      ++offset;
    } else {
      tokens.push_back(token_at(text, offset));
      end = offset += tokens.back().text.size();
    }
  }
  tokens.push_back({Token::Kind::end, {}, end});
  return tokens;
}

}  // namespace mixula::formula
