#include "formula/statement.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace mixula::formula {

std::string_view function_name(Op op) {
  switch (op) {
#define MIXULA_NAME_CASE(name) \
  case Op::name:               \
    return #name;
    MIXULA_UNARY_OPERATIONS(MIXULA_NAME_CASE)
    MIXULA_BINARY_OPERATIONS(MIXULA_NAME_CASE)
#undef MIXULA_NAME_CASE
    default:
      throw std::logic_error("this operation has no code of its own");
  }
}

std::string operand(const Tape& tape, int place) {
  const Instruction& step = tape.instructions[place];
  if (step.op == Op::literal) return fmt::format("Real({})", step.value);
  if (step.op == Op::parameter) return fmt::format("Real(constants[{}])", step.index);
  return fmt::format("v{}", place);
}

std::string operation(const Tape& tape, const Instruction& step, std::string_view prefix) {
  const std::string a = operand(tape, step.a);
  if (step.b == none) return fmt::format("{}{}({})", prefix, function_name(step.op), a);
  const std::string b = operand(tape, step.b);
  if (step.op == Op::add) return fmt::format("{} + {}", a, b);
  if (step.op == Op::multiply) return fmt::format("{} * {}", a, b);
  return fmt::format("{}{}({}, {})", prefix, function_name(step.op), a, b);
}

std::string definition(int place, std::string_view value) {
  return fmt::format("    const Real v{} = {};\n", place, value);
}

}  // namespace mixula::formula
