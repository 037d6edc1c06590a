#include "formula/differentiate.hpp"

#include "formula/algebra.hpp"

#include <stdexcept>

namespace mixula::formula {
namespace {

/// base^(exponent - 1), but zero at a kink, where an infinity would meet the base's own zero derivative.
Id lowered_power(Graph& graph, Id base, Id exponent) {
  const Id lowered = add(graph, exponent, graph.literal(-1));
  const std::optional<double> literal = graph.literal_value(exponent);
  const bool has_no_kink = literal && (is_whole(*literal) || (*literal > 1 && is_whole(2 * *literal)));
  if (has_no_kink || graph[base].sign == Sign::positive) return power(graph, base, lowered);
  if (graph.not_negative(base)) return graph.make(Op::pow_or_zero, base, lowered);
  // A base of either sign passes through zero, where x^p must keep its slope if p is 1: only p < 1 is guarded.
  const Id zero_if_singular = add(graph, graph.make(Op::sign, lowered), graph.literal(1));
  const Id size = graph.make(Op::max, absolute(graph, base), zero_if_singular);
  return graph.make(Op::unless_tiny, size, power(graph, base, lowered));
}

Id unary_derivative(Graph& graph, Id id) {
  const Id a = graph[id].a;
  const Id one = graph.literal(1);
  switch (graph[id].op) {
    case Op::abs:
      return graph.make(Op::sign, a);
    case Op::sign:
      return graph.literal(0);
    case Op::exp:
      return id;
    case Op::expm1:
      return graph.make(Op::exp, a);
    case Op::log:
      return divide(graph, one, a);
    case Op::log1p:
      return divide(graph, one, add(graph, one, a));
    case Op::sin:
      return graph.make(Op::cos, a);
    case Op::cos:
      return scale(graph, -1, graph.make(Op::sin, a));
    case Op::tan:
      return add(graph, one, multiply(graph, id, id));
    case Op::atan:
      return divide(graph, one, add(graph, one, multiply(graph, a, a)));
    case Op::sinh:
      return graph.make(Op::cosh, a);
    case Op::cosh:
      return graph.make(Op::sinh, a);
    case Op::tanh:
      return subtract(graph, one, multiply(graph, id, id));
    case Op::softplus:
      return graph.make(Op::sigmoid, a);
    case Op::sigmoid:
      return multiply(graph, id, graph.make(Op::sigmoid, scale(graph, -1, a)));
    case Op::log_cosh:
      return graph.make(Op::tanh, a);
    default:
      throw std::logic_error("an energy holds an operation with no derivative");
  }
}

/// `adjoint` times the derivative of node `id` by its first or its second operand.
Id pull_back(Graph& graph, Id id, Id adjoint, bool by_first) {
  const Node node = graph[id];
  const auto times = [&](Id factor) { return multiply(graph, adjoint, factor); };
  switch (node.op) {
    case Op::add:
      return adjoint;
    case Op::multiply:
      return times(by_first ? node.b : node.a);
    case Op::peak:
      return graph.literal(0);
    case Op::gap:
      return by_first ? adjoint : graph.literal(0);
    case Op::min:
    case Op::max: {
      // A tie is shared equally, so that max(x, -x) is as flat at zero as abs(x).
      const Id order = graph.make(Op::sign, subtract(graph, node.a, node.b));
      return times(add(graph, graph.literal(0.5), scale(graph, by_first == (node.op == Op::max) ? 0.5 : -0.5, order)));
    }
    case Op::pow:
      if (!by_first) {
        const Id slope = multiply(graph, id, graph.make(Op::log, node.a));
        return times(graph.make(Op::unless_tiny, absolute(graph, node.a), slope));
      }
      // One reciprocal at a time: its square may leave the range of a float while the quotient is near 1.
      if (graph.literal_value(node.b) == -1) return scale(graph, -1, multiply(graph, times(id), id));
      return times(multiply(graph, node.b, lowered_power(graph, node.a, node.b)));
    default:
      return times(unary_derivative(graph, id));
  }
}

}  // namespace

std::vector<Id> differentiate(Graph& graph, Id output, double factor, int count) {
  const Id zero = graph.literal(0);
  const std::vector<Id> order = graph.needed_by({output});
  std::vector<Id> adjoints(graph.size(), zero);
  adjoints[output] = graph.literal(factor);
  std::vector<Id> derivatives(count, zero);
  for (auto place = order.size(); place-- > 0;) {
    const Id id = order[place];
    const Node node = graph[id];
    if (adjoints[id] == zero) continue;
    if (node.op == Op::input) derivatives[node.coordinate] = adjoints[id];
    for (const bool by_first : {true, false}) {
      const Id operand = by_first ? node.a : node.b;
      if (!graph.varies(operand)) continue;
      adjoints[operand] = add(graph, adjoints[operand], pull_back(graph, id, adjoints[id], by_first));
    }
  }
  return derivatives;
}

}  // namespace mixula::formula
