// Logarithms, rewritten so that an exponential inside one cannot overflow or underflow.
#pragma once

#include "formula/graph.hpp"

namespace mixula::formula {

Id logarithm(Graph& graph, Id argument);
Id logarithm_of_one_plus(Graph& graph, Id argument);
Id log_sum_exp(Graph& graph, const std::vector<Id>& exponents);

}  // namespace mixula::formula
