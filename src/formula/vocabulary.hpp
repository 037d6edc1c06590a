// The functions that a formula can name.
#pragma once

#include "formula/limits.hpp"
#include "formula/operation.hpp"

#include <algorithm>
#include <string_view>

namespace mixula::formula {

struct Function {
  /// How a call becomes nodes: as `op` of its arguments, or by a rule of its own.
  enum class Form { plain, sqrt, log10, logsumexp, sum };

  std::string_view name;
  Op op = Op::add;
  Form form = Form::plain;
  int fewest_arguments = 1;
  int most_arguments = 1;
  std::string_view arguments = "z";
};

inline constexpr Function functions[] = {
    {"abs", Op::abs},
    {"sqrt", Op::pow, Function::Form::sqrt},
    {"exp", Op::exp},
    {"expm1", Op::expm1},
    {"log", Op::log},
    {"ln", Op::log},
    {"log2", Op::log2},
    {"log10", Op::log, Function::Form::log10},
    {"log1p", Op::log1p},
    {"sin", Op::sin},
    {"cos", Op::cos},
    {"tan", Op::tan},
    {"sinh", Op::sinh},
    {"cosh", Op::cosh},
    {"tanh", Op::tanh},
    {"atan", Op::atan},
    {"sign", Op::sign},
    {"softplus", Op::softplus},
    {"sigmoid", Op::sigmoid},
    {"min", Op::min, Function::Form::plain, 2, max_text_bytes, "a, b, ..."},
    {"max", Op::max, Function::Form::plain, 2, max_text_bytes, "a, b, ..."},
    {"pow", Op::pow, Function::Form::plain, 2, 2, "base, exponent"},
    {"logsumexp", Op::log, Function::Form::logsumexp, 1, max_text_bytes, "a, b, ..."},
    {"sum", Op::add, Function::Form::sum, 4, 4, "j, first, last, term"},
};

/// Null if there is none.
inline const Function* function_named(std::string_view name) {
  const auto* found = std::ranges::find(functions, name, &Function::name);
  return found == std::end(functions) ? nullptr : found;
}

}  // namespace mixula::formula
