#include "formula/emit.hpp"

#include <fmt/core.h>

#include "formula/emit_parts.hpp"
#include "formula/statement.hpp"

#include <algorithm>

namespace mixula::formula {
namespace {

/// One of a potential's methods.
struct Method {
  std::string_view name;
  std::string_view result;
  std::string_view parameters;
  const Tape* tape;
};

std::string input_of(const Instruction& step, Variable variable) {
  if (variable == Variable::vector) return fmt::format("x[{}]", step.index);
  return variable == Variable::radius ? "r2" : "x";
}

std::string straight_body(const Method& method, Variable variable) {
  const Tape& tape = *method.tape;
  std::string text;
  for (int place = 0; place < std::ssize(tape.instructions); ++place) {
    const Instruction& step = tape.instructions[place];
    if (is_number(step)) continue;
    text += definition(place, step.op == Op::input ? input_of(step, variable) : operation(tape, step, "mixula::"));
  }
  if (method.result != "void") return text + fmt::format("    return {};\n", operand(tape, tape.outputs[0]));
  for (std::size_t j = 0; j < tape.outputs.size(); ++j) {
    text += fmt::format("    g.set({}, {});\n", j, operand(tape, tape.outputs[j]));
  }
  return text;
}

std::string body_in_parts(const Method& method, const Program& program, const Parts& parts, int inputs) {
  // Not on the stack, which a long formula's packs could overflow.
  std::string text = fmt::format("    static thread_local Real kept[{}];\n", parts.slots);
  text += fmt::format("    for (int j = 0; j < {}; ++j) kept[j] = {};\n", inputs,
                      program.variable == Variable::vector ? "x[j]" : input_of({}, program.variable));
  text += parts.calls;
  if (method.result != "void") return text + fmt::format("    return kept[{}];\n", inputs);
  return text + fmt::format("    for (int j = 0; j < {0}; ++j) g.set(j, kept[{0} + j]);\n", inputs);
}

std::string text_of(const Method& method, Variable variable, std::string_view body) {
  std::string types = "class Real";
  if (variable == Variable::vector) {
    types = fmt::format("class View, {}class Real = typename View::Real",
                        method.result == "void" ? "class Gradient, " : "");
  }
  return fmt::format("\n  template <{}>\n  MIXULA_HD {} {}({}) const {{\n{}  }}\n", types, method.result, method.name,
                     method.parameters, body);
}

std::string structure(const Program& program, std::string_view tag, std::initializer_list<Method> methods) {
  std::string members;
  for (const Method& method : methods)
    members += text_of(method, program.variable, straight_body(method, program.variable));
  if (is_long(program)) {
    const int inputs = program.variable == Variable::vector ? int(program.dim) : 1;
    std::string in_parts = shared_functions(program);
    for (const Method& method : methods) {
      const Parts parts = cut_into_parts(*method.tape, method.name, inputs);
      in_parts += parts.definitions + text_of(method, program.variable, body_in_parts(method, program, parts, inputs));
    }
    members = fmt::format("\n#if defined(__CUDACC__){}#else{}#endif\n", members, in_parts);
  }
  return fmt::format(
      "#include <mixula/maths/elementary.hpp>\n#include <mixula/potentials/structure.hpp>\n\n"
      "struct Generated : mixula::{} {{\n  double constants[{}];\n{}}};\n",
      tag, std::max<std::size_t>(1, program.constants.size()), members);
}

}  // namespace

std::string emit(const Program& program) {
  const Tape* energy = &program.energy;
  const Tape* derivatives = &program.derivatives;
  if (program.variable == Variable::vector) {
    return structure(program, "General",
                     {{"energy", "Real", "const View& x", energy},
                      {"gradient", "void", "[[maybe_unused]] const View& x, Gradient& g", derivatives}});
  }
  if (program.variable == Variable::radius) {
    return structure(
        program, "Radial",
        {{"energy", "Real", "Real r2", energy}, {"slope", "Real", "[[maybe_unused]] Real r2", derivatives}});
  }
  return structure(
      program, "Separable",
      {{"energy", "Real", "Real x", energy}, {"derivative", "Real", "[[maybe_unused]] Real x", derivatives}});
}

}  // namespace mixula::formula
