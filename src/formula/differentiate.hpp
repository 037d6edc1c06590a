// Reverse-mode differentiation, from nodes to nodes.
#pragma once

#include "formula/graph.hpp"

namespace mixula::formula {

/// The derivatives of factor * output by inputs 0 to count - 1. The factor folds into their constants.
std::vector<Id> differentiate(Graph& graph, Id output, double factor, int count);

}  // namespace mixula::formula
