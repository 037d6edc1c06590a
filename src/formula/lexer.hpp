// Text to tokens.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace mixula::formula {

struct Token {
  enum class Kind { number, name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;
  std::size_t offset = 0;
  double number = 0;
};

/// The tokens view `text`, and the last is Kind::end. Throws InputError.
std::vector<Token> tokenise(std::string_view text);

}  // namespace mixula::formula
