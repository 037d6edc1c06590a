#include "formula/logarithm.hpp"

#include "formula/algebra.hpp"

#include <algorithm>
#include <limits>

namespace mixula::formula {
namespace {

/// weight * exp(exponent), where the weight does not vary.
struct Exponential {
  Id weight;
  Id exponent;
};

/// `sum` as weighted exponentials, with any constant term last; empty if it is not such a sum.
std::vector<Exponential> as_exponentials(Graph& graph, Id sum) {
  std::vector<Exponential> terms;
  const Id zero = graph.literal(0);
  Id constant = zero;
  std::vector<Scaled> pending{{graph.literal(1), sum}};
  while (!pending.empty()) {
    const auto [weight, id] = pending.back();
    pending.pop_back();
    const Node node = graph[id];
    if (!graph.varies(id)) {
      constant = add(graph, constant, multiply(graph, weight, id));
    } else if (node.op == Op::exp) {
      terms.push_back({weight, node.a});
    } else if (node.op == Op::add) {
      pending.insert(pending.end(), {{weight, node.b}, {weight, node.a}});
    } else if (node.op == Op::multiply && !graph.varies(node.a)) {
      pending.push_back({multiply(graph, weight, node.a), node.b});
    } else {
      return {};
    }
  }
  if (!terms.empty() && constant != zero) terms.push_back({constant, zero});
  return terms;
}

/// The same term with a weight of -1, 0 or 1, so that its exponent alone tells its size.
Exponential with_unit_weight(Graph& graph, const Exponential& term) {
  const Id sign = graph.make(Op::sign, term.weight);
  const Id size = graph.make(Op::max, absolute(graph, term.weight), graph.literal(std::numeric_limits<double>::min()));
  // A weight of zero has no finite logarithm, but its term must never pass for the largest.
  const Id if_zero = scale(graph, -1e30, subtract(graph, graph.literal(1), absolute(graph, sign)));
  return {sign, add(graph, term.exponent, add(graph, graph.make(Op::log, size), if_zero))};
}

Id logarithm_of_sum(Graph& graph, std::vector<Exponential> terms) {
  if (terms.size() == 1) return add(graph, graph.make(Op::log, terms[0].weight), terms[0].exponent);
  for (Exponential& term : terms) term = with_unit_weight(graph, term);
  const bool all_positive =
      std::ranges::all_of(terms, [&](const Exponential& term) { return graph.literal_value(term.weight) == 1; });
  if (terms.size() == 2 && all_positive && !graph.varies(terms[1].exponent)) {
    const Id offset = terms[1].exponent;
    return add(graph, offset, graph.make(Op::softplus, subtract(graph, terms[0].exponent, offset)));
  }
  Id peak = terms[0].exponent;
  for (std::size_t i = 1; i < terms.size(); ++i) peak = graph.make(Op::peak, peak, terms[i].exponent);
  Id sum = graph.literal(0);
  for (const auto& [weight, exponent] : terms) {
    sum = add(graph, sum, multiply(graph, weight, graph.make(Op::exp, graph.make(Op::gap, exponent, peak))));
  }
  return add(graph, peak, graph.make(Op::log, sum));
}

}  // namespace

Id logarithm(Graph& graph, Id argument) {
  if (!graph.varies(argument)) return graph.make(Op::log, argument);
  if (auto terms = as_exponentials(graph, argument); !terms.empty()) return logarithm_of_sum(graph, std::move(terms));
  const Node node = graph[argument];
  if (node.op == Op::cosh) return graph.make(Op::log_cosh, node.a);
  if (node.op == Op::sigmoid) return scale(graph, -1, graph.make(Op::softplus, scale(graph, -1, node.a)));
  if (node.op == Op::pow && graph.not_negative(node.a) && graph.literal_value(node.b)) {
    return multiply(graph, node.b, logarithm(graph, node.a));
  }
  if (node.op == Op::multiply && !graph.varies(node.a) && graph.not_negative(node.b)) {
    return add(graph, logarithm(graph, node.a), logarithm(graph, node.b));
  }
  return graph.make(Op::log, argument);
}

Id logarithm_of_one_plus(Graph& graph, Id argument) {
  if (as_exponentials(graph, argument).empty()) return graph.make(Op::log1p, argument);
  return logarithm(graph, add(graph, graph.literal(1), argument));
}

Id log_sum_exp(Graph& graph, const std::vector<Id>& exponents) {
  std::vector<Exponential> terms;
  terms.reserve(exponents.size());
  for (const Id exponent : exponents) terms.push_back({graph.literal(1), exponent});
  return logarithm_of_sum(graph, std::move(terms));
}

}  // namespace mixula::formula
