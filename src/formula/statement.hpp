// A tape's instructions as C++.
#pragma once

#include "formula/program.hpp"

namespace mixula::formula {

/// Numbers are written where they are used, which keeps them out of registers until then.
[[nodiscard]] inline bool is_number(const Instruction& step) {
  return step.op == Op::literal || step.op == Op::parameter;
}

[[nodiscard]] std::string_view function_name(Op op);
[[nodiscard]] std::string operand(const Tape& tape, int place);
/// `prefix` goes before the name of a function.
[[nodiscard]] std::string operation(const Tape& tape, const Instruction& step, std::string_view prefix);
[[nodiscard]] std::string definition(int place, std::string_view value);

}  // namespace mixula::formula
