// Powers, exponentials and logarithms to the cheapest primitives that are right for them. This follows differentiation,
// which needs to see a power whole.
#pragma once

#include "formula/graph.hpp"

namespace mixula::formula {

enum class Inputs { any, positive_and_normal };

/// Nodes equal to `outputs` that use only operations with code of their own.
std::vector<Id> expand(Graph& graph, const std::vector<Id>& outputs, Inputs inputs);

}  // namespace mixula::formula
