// A syntax tree to a graph: sums are unrolled, and indices resolved.
#pragma once

#include "formula/graph.hpp"
#include "formula/parser.hpp"
#include "formula/request.hpp"

namespace mixula::formula {

/// Returns the energy of a tree that check_names() has passed. A radial energy's input is r^2. Throws InputError.
Id unroll(Graph& graph, const Request& request, const Syntax& tree);

}  // namespace mixula::formula
