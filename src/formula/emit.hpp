// A program to C++. A program holds only operations and numbers, so no text of the user's can reach a compiler.
#pragma once

#include "formula/program.hpp"

namespace mixula::formula {

std::string emit(const Program& program);

}  // namespace mixula::formula
