// Tokens to a syntax tree.
#pragma once

#include "formula/lexer.hpp"

namespace mixula::formula {

struct Syntax {
  enum class Kind {
    number,
    name,
    element,   ///< name[children[0]]
    call,      ///< name(children...)
    terms,     ///< A sum of all children: a long one must not make the tree deep.
    factors,   ///< Likewise a product.
    negation,  ///< -children[0]
    divisor,   ///< A factor that divides by children[0].
    power,     ///< children[0]^children[1]
  };

  Kind kind = Kind::number;
  Token token;
  std::vector<Syntax> children;
};

/// The tree views `text`. Throws InputError.
Syntax parse(std::string_view text);

}  // namespace mixula::formula
