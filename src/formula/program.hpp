// Straight-line programs, which the emitter prints and the interpreter runs.
#pragma once

#include "formula/formula.hpp"
#include "formula/graph.hpp"

namespace mixula::formula {

/// Operands are the places of earlier instructions. Op::parameter reads constants[index], and Op::input x[index].
struct Instruction {
  Op op = Op::literal;
  int a = none;
  int b = none;
  int index = 0;
  double value = 0;  ///< Of a literal or a constant.
};

struct Tape {
  std::vector<Instruction> instructions;
  std::vector<int> outputs;
};

/// A radial program's input is r^2, and its derivative is U'(r) / r.
struct Program {
  Variable variable = Variable::radius;
  std::int64_t dim = 0;
  std::vector<double> constants;
  Tape energy;
  Tape derivatives;
};

/// Keeps what the outputs need, and gathers the constants that it reads. The nodes must have been expanded.
Program schedule(const Graph& graph, Variable variable, std::int64_t dim, Id energy,
                 const std::vector<Id>& derivatives);

}  // namespace mixula::formula
