// Arithmetic on nodes that simplifies as it builds: constant factors gather in front, and powers of one base merge.
// With r held as (r^2)^(1/2), that alone turns a radial energy into powers of r^2.
#pragma once

#include "formula/graph.hpp"

namespace mixula::formula {

/// coefficient * rest, where the coefficient does not vary.
struct Scaled {
  Id coefficient;
  Id rest;
};

Scaled split_coefficient(Graph& graph, Id id);

Id add(Graph& graph, Id a, Id b);
Id subtract(Graph& graph, Id a, Id b);
Id multiply(Graph& graph, Id a, Id b);
Id scale(Graph& graph, double factor, Id a);
Id divide(Graph& graph, Id a, Id b);
Id power(Graph& graph, Id base, Id exponent);
Id absolute(Graph& graph, Id a);

}  // namespace mixula::formula
