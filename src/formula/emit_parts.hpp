// A host compiler's time grows much faster than the length of a function. So it gets a long formula in parts, which
// pass values through an array and share one copy of each transcendental function.
#pragma once

#include "formula/program.hpp"

namespace mixula::formula {

[[nodiscard]] bool is_long(const Program& program);

/// Members of the generated potential, which its parts call.
[[nodiscard]] std::string shared_functions(const Program& program);

/// The array `kept` starts with the inputs, and then has the outputs.
struct Parts {
  std::string definitions;
  std::string calls;
  int slots = 0;  ///< The length of the array.
};

[[nodiscard]] Parts cut_into_parts(const Tape& tape, std::string_view name, int inputs);

}  // namespace mixula::formula
