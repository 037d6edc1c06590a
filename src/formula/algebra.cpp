#include "formula/algebra.hpp"

namespace mixula::formula {
namespace {

struct Raised {
  Id base;
  Id exponent;
};

Raised split_exponent(Graph& graph, Id id) {
  const Node node = graph[id];
  if (node.op == Op::pow && !graph.varies(node.b)) return {node.a, node.b};
  return {id, graph.literal(1)};
}

bool is_multiple_of(const Graph& graph, Id id, double unit) {
  const std::optional<double> value = graph.literal_value(id);
  return value && is_whole(*value / unit);
}

/// Of two varying factors without coefficients.
Id multiply_varying(Graph& graph, Id a, Id b) {
  const Raised left = split_exponent(graph, a);
  const Raised right = split_exponent(graph, b);
  const bool whole = is_multiple_of(graph, left.exponent, 1) && is_multiple_of(graph, right.exponent, 1);
  if (left.base == right.base && (whole || graph.not_negative(left.base))) {
    return power(graph, left.base, add(graph, left.exponent, right.exponent));
  }
  return graph.make(Op::multiply, a, b);
}

/// Of a varying base and a constant exponent.
Id constant_power(Graph& graph, Id base, Id exponent) {
  const Node node = graph[base];
  if (node.op == Op::exp) return graph.make(Op::exp, multiply(graph, exponent, node.a));
  if (node.op == Op::abs && is_multiple_of(graph, exponent, 2)) return power(graph, node.a, exponent);
  if (node.op == Op::pow && !graph.varies(node.b)) {
    if (graph.not_negative(node.a) || (is_multiple_of(graph, node.b, 1) && is_multiple_of(graph, exponent, 1))) {
      return power(graph, node.a, multiply(graph, node.b, exponent));
    }
    if (is_multiple_of(graph, node.b, 2))
      return power(graph, absolute(graph, node.a), multiply(graph, node.b, exponent));
  }
  // (r/s)^2 needs no square root. Under a higher power the coefficient stays, since alone it might overflow.
  const auto [coefficient, rest] = split_coefficient(graph, base);
  if (rest != base && graph.literal_value(exponent) == 2 &&
      graph.literal_value(split_exponent(graph, rest).exponent) == 0.5) {
    return multiply(graph, power(graph, coefficient, exponent), power(graph, rest, exponent));
  }
  return graph.make(Op::pow, base, exponent);
}

}  // namespace

Scaled split_coefficient(Graph& graph, Id id) {
  if (!graph.varies(id)) return {id, graph.literal(1)};
  const Node node = graph[id];
  if (node.op == Op::multiply && !graph.varies(node.a)) return {node.a, node.b};
  return {graph.literal(1), id};
}

Id add(Graph& graph, Id a, Id b) {
  if (graph.literal_value(a) == 0) return b;
  if (graph.literal_value(b) == 0) return a;
  if (graph.varies(a) && graph.varies(b)) {
    const Scaled left = split_coefficient(graph, a);
    const Scaled right = split_coefficient(graph, b);
    if (left.rest == right.rest) return multiply(graph, add(graph, left.coefficient, right.coefficient), left.rest);
  }
  return graph.make(Op::add, a, b);
}

Id subtract(Graph& graph, Id a, Id b) { return add(graph, a, scale(graph, -1, b)); }

Id multiply(Graph& graph, Id a, Id b) {
  if (graph.literal_value(a) == 0 || graph.literal_value(b) == 1) return a;
  if (graph.literal_value(b) == 0 || graph.literal_value(a) == 1) return b;
  if (!graph.varies(a) && !graph.varies(b)) return graph.make(Op::multiply, a, b);
  const Scaled left = split_coefficient(graph, a);
  const Scaled right = split_coefficient(graph, b);
  const Id coefficient = multiply(graph, left.coefficient, right.coefficient);
  if (graph.varies(a) && graph.varies(b)) {
    return multiply(graph, coefficient, multiply_varying(graph, left.rest, right.rest));
  }
  const Id rest = graph.varies(a) ? left.rest : right.rest;
  return graph.literal_value(coefficient) == 1 ? rest : graph.make(Op::multiply, coefficient, rest);
}

Id scale(Graph& graph, double factor, Id a) { return multiply(graph, graph.literal(factor), a); }

Id divide(Graph& graph, Id a, Id b) {
  if (!graph.varies(a) && !graph.varies(b)) return graph.make(Op::divide, a, b);
  const auto [coefficient, rest] = split_coefficient(graph, b);
  const Id scaled = multiply(graph, a, graph.make(Op::divide, graph.literal(1), coefficient));
  return multiply(graph, scaled, power(graph, rest, graph.literal(-1)));
}

Id power(Graph& graph, Id base, Id exponent) {
  if (graph.literal_value(exponent) == 0) return graph.literal(1);
  if (graph.literal_value(exponent) == 1) return base;
  if (graph.varies(base) == graph.varies(exponent)) return graph.make(Op::pow, base, exponent);
  if (graph.varies(base)) return constant_power(graph, base, exponent);
  return graph.make(Op::exp, multiply(graph, graph.make(Op::log, base), exponent));
}

Id absolute(Graph& graph, Id a) { return graph.not_negative(a) ? a : graph.make(Op::abs, a); }

}  // namespace mixula::formula
