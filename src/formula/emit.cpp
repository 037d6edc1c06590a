#include "formula/emit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace mixula::formula {
namespace {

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

/// Numbers are written where they are used, which keeps them out of registers until then.
std::string operand(const Tape& tape, int place) {
  const Instruction& step = tape.instructions[place];
  if (step.op == Op::literal) return fmt::format("Real({})", step.value);
  if (step.op == Op::parameter) return fmt::format("Real(constants[{}])", step.index);
  return fmt::format("v{}", place);
}

std::string expression(const Tape& tape, const Instruction& step, Variable variable) {
  if (step.op == Op::input) {
    if (variable == Variable::vector) return fmt::format("x[{}]", step.index);
    return variable == Variable::radius ? "r2" : "x";
  }
  const std::string a = operand(tape, step.a);
  if (step.b == none) return fmt::format("mixula::{}({})", function_name(step.op), a);
  const std::string b = operand(tape, step.b);
  if (step.op == Op::add) return fmt::format("{} + {}", a, b);
  if (step.op == Op::multiply) return fmt::format("{} * {}", a, b);
  return fmt::format("mixula::{}({}, {})", function_name(step.op), a, b);
}

std::string statements(const Tape& tape, Variable variable) {
  std::string text;
  for (int place = 0; place < std::ssize(tape.instructions); ++place) {
    const Instruction& step = tape.instructions[place];
    if (step.op == Op::literal || step.op == Op::parameter) continue;
    text += fmt::format("    const Real v{} = {};\n", place, expression(tape, step, variable));
  }
  return text;
}

std::string returning(const Tape& tape, Variable variable) {
  return statements(tape, variable) + fmt::format("    return {};\n", operand(tape, tape.outputs[0]));
}

std::string setting_gradient(const Tape& tape) {
  std::string text = statements(tape, Variable::vector);
  for (std::size_t j = 0; j < tape.outputs.size(); ++j) {
    text += fmt::format("    g.set({}, {});\n", j, operand(tape, tape.outputs[j]));
  }
  return text;
}

std::string method(std::string_view template_parameters, std::string_view signature, std::string_view body) {
  return fmt::format("\n  template <{}>\n  MIXULA_HD {} const {{\n{}  }}\n", template_parameters, signature, body);
}

std::string structure(const Program& program, std::string_view tag, std::string_view methods) {
  return fmt::format(
      "#include <mixula/maths/elementary.hpp>\n#include <mixula/potentials/structure.hpp>\n\n"
      "struct Generated : mixula::{} {{\n  double constants[{}];\n{}}};\n",
      tag, std::max<std::size_t>(1, program.constants.size()), methods);
}

}  // namespace

std::string emit(const Program& program) {
  const std::string energy = returning(program.energy, program.variable);
  if (program.variable == Variable::vector) {
    return structure(program, "General",
                     method("class View, class Real = typename View::Real", "Real energy(const View& x)", energy) +
                         method("class View, class Gradient, class Real = typename View::Real",
                                "void gradient([[maybe_unused]] const View& x, Gradient& g)",
                                setting_gradient(program.derivatives)));
  }
  const std::string derivative = returning(program.derivatives, program.variable);
  if (program.variable == Variable::radius) {
    return structure(program, "Radial",
                     method("class Real", "Real energy(Real r2)", energy) +
                         method("class Real", "Real slope([[maybe_unused]] Real r2)", derivative));
  }
  return structure(program, "Separable",
                   method("class Real", "Real energy(Real x)", energy) +
                       method("class Real", "Real derivative([[maybe_unused]] Real x)", derivative));
}

}  // namespace mixula::formula
