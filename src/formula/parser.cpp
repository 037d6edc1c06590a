#include "formula/parser.hpp"

#include <fmt/core.h>

#include "formula/limits.hpp"
#include "formula/refusal.hpp"
#include "formula/vocabulary.hpp"

#include <utility>

namespace mixula::formula {
namespace {

using Kind = Syntax::Kind;

Syntax wrap(Kind kind, const Token& token, Syntax child) {
  Syntax parent{kind, token, {}};
  parent.children.push_back(std::move(child));
  return parent;
}

Syntax unwrap_single(Syntax list) { return std::move(list.children.size() == 1 ? list.children[0] : list); }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokenise(text)) {}

  Syntax whole() {
    if (next().kind == Token::Kind::end) fail(next(), "it is empty; write an energy, such as r^2/2");
    Syntax tree = terms();
    if (at(",")) fail(next(), "a comma only separates arguments; write a decimal number as 0.5");
    if (next().kind != Token::Kind::end) fail(next(), fmt::format("'{}' closes nothing", next().text));
    return tree;
  }

 private:
  const Token& next() const { return tokens_[position_]; }
  const Token& take() { return tokens_[position_++]; }
  bool at(std::string_view symbol) const { return next().text == symbol; }

  [[noreturn]] void fail(const Token& token, std::string_view reason) const { refuse_at(text_, token.offset, reason); }

  void close(const Token& opening, std::string_view closing) {
    if (next().kind == Token::Kind::end) fail(opening, fmt::format("'{}' has no '{}'", opening.text, closing));
    if (!at(closing)) fail(next(), fmt::format("expected '{}' but found '{}'", closing, next().text));
    take();
  }

  Syntax terms() {
    Syntax list{Kind::terms, next(), {}};
    list.children.push_back(factors());
    while (at("+") || at("-")) {
      const Token& sign = take();
      list.children.push_back(sign.text == "+" ? factors() : wrap(Kind::negation, sign, factors()));
    }
    return unwrap_single(std::move(list));
  }

  Syntax factors() {
    Syntax list{Kind::factors, next(), {}};
    list.children.push_back(signed_power());
    while (at("*") || at("/")) {
      const Token& sign = take();
      list.children.push_back(sign.text == "*" ? signed_power() : wrap(Kind::divisor, sign, signed_power()));
    }
    return unwrap_single(std::move(list));
  }

  /// Every recursion passes through here, so this is where depth is counted.
  Syntax signed_power() {
    if (++depth_ > max_nesting) fail(next(), fmt::format("nested more than {} deep", max_nesting));
    Syntax tree;
    if (at("+") || at("-")) {
      const Token& sign = take();
      tree = sign.text == "+" ? signed_power() : wrap(Kind::negation, sign, signed_power());
    } else {
      tree = power();
    }
    --depth_;
    return tree;
  }

  Syntax power() {
    Syntax base = operand();
    refuse_juxtaposition();
    if (!at("^") && !at("**")) return base;
    Syntax tree = wrap(Kind::power, take(), std::move(base));
    tree.children.push_back(signed_power());
    return tree;
  }

  void refuse_juxtaposition() const {
    if (at("[")) fail(next(), "only x and list parameters take an index, and only one; group with round brackets");
    if (next().kind == Token::Kind::number || next().kind == Token::Kind::name || at("(")) {
      fail(next(), fmt::format("an operator is missing; for a product write {}*{}",
                               excerpt(tokens_[position_ - 1].text), excerpt(next().text)));
    }
  }

  Syntax operand() {
    const Token& token = take();
    if (token.kind == Token::Kind::number) return {Kind::number, token, {}};
    if (token.kind == Token::Kind::name) return named(token);
    if (token.kind == Token::Kind::end) fail(token, "it ends where a number, a name or '(' should follow");
    if (token.text != "(") fail(token, fmt::format("expected a number, a name or '(' but found '{}'", token.text));
    Syntax inner = terms();
    close(token, ")");
    return inner;
  }

  Syntax named(const Token& name) {
    if (at("(")) {
      const Token& opening = take();
      Syntax call{Kind::call, name, {}};
      if (!at(")")) call.children.push_back(terms());
      while (at(",")) {
        take();
        call.children.push_back(terms());
      }
      close(opening, ")");
      return call;
    }
    if (const Function* function = function_named(name.text)) {
      fail(name, fmt::format("'{0}' is a function: write {0}({1})", name.text, function->arguments));
    }
    if (!at("[")) return {Kind::name, name, {}};
    const Token& opening = take();
    Syntax element = wrap(Kind::element, name, terms());
    close(opening, "]");
    return element;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace

Syntax parse(std::string_view text) { return Parser(text).whole(); }

}  // namespace mixula::formula
