// Runs a tape with the functions that its generated code would call.
#pragma once

#include "formula/program.hpp"

#include <array>

namespace mixula::formula {

template <class Real>
void interpret(const Tape& tape, std::span<const Real> inputs, std::span<Real> outputs) {
  // A profile is evaluated very often and is nearly always short, so it should not allocate.
  std::array<Real, 256> on_stack;
  std::vector<Real> on_heap(tape.instructions.size() > on_stack.size() ? tape.instructions.size() : 0);
  Real* const values = on_heap.empty() ? on_stack.data() : on_heap.data();

  Real* next = values;
  for (const Instruction& step : tape.instructions) {
    if (step.op == Op::input) {
      *next++ = inputs[step.index];
    } else if (step.a == none) {
      *next++ = static_cast<Real>(step.value);
    } else {
      *next++ = apply(step.op, values[step.a], step.b == none ? Real(0) : values[step.b]);
    }
  }
  for (std::size_t j = 0; j < outputs.size(); ++j) outputs[j] = values[tape.outputs[j]];
}

}  // namespace mixula::formula
