#include "formula/expand.hpp"

#include "formula/algebra.hpp"

#include <set>

namespace mixula::formula {
namespace {

constexpr double largest_power_by_multiplication = 64;

class Expander {
 public:
  Expander(Graph& graph, Inputs inputs) : graph_(graph), inputs_(inputs), expanded_(graph.size(), none) {}

  std::vector<Id> run(std::vector<Id> outputs) {
    for (const Id id : graph_.needed_by(outputs)) expanded_[id] = expand_node(id);
    for (Id& id : outputs) id = expanded_[id];
    return outputs;
  }

 private:
  Id expand_node(Id id) {
    const Node node = graph_[id];
    if (!graph_.varies(id) || node.op == Op::input) return id;
    const Id a = expanded_[node.a];
    const Id b = node.b == none ? none : expanded_[node.b];
    switch (node.op) {
      case Op::multiply:
        return product(a, b);
      case Op::exp:
        return graph_.make(Op::exp2, scale(graph_, 1 / ln2, a));
      case Op::log:
        return scale(graph_, ln2, shared_log2(a, false));
      case Op::peak:
        return graph_.make(Op::max, a, b);
      case Op::pow:
        return raise(a, b, graph_.not_negative(node.a), false);
      case Op::pow_or_zero: {
        const Id value = raise(a, b, true, true);
        if (is_normal(a)) return value;
        const Id guarded = graph_.make(Op::unless_tiny, a, value);
        guarded_powers_.insert(guarded);
        return guarded;
      }
      default:
        return graph_.make(node.op, a, b);
    }
  }

  bool is_normal(Id id) const { return inputs_ == Inputs::positive_and_normal && graph_[id].op == Op::input; }

  /// An input or its size. That is NaN or infinite only in a chain that has diverged, so cheaper primitives will do.
  bool is_bare(Id id) const { return graph_[graph_[id].op == Op::abs ? graph_[id].a : id].op == Op::input; }

  Id product(Id a, Id b) {
    if (!graph_.varies(a) || !graph_.varies(b)) return multiply(graph_, a, b);
    if (guarded_powers_.contains(b)) std::swap(a, b);
    // In the derivative of |x|^p the guard already makes the zero, so only the sign bit is left to copy.
    const Node guard = graph_[a];
    const Node sign = graph_[b];
    if (guarded_powers_.contains(a) && sign.op == Op::sign && guard.a == graph_.make(Op::abs, sign.a)) {
      return graph_.make(Op::unless_tiny, guard.a, graph_.make(Op::copysign, guard.b, sign.a));
    }
    return graph_.make(Op::multiply, a, b);
  }

  Id by_multiplication(Id base, int exponent) {
    if (exponent < 0) return by_multiplication(graph_.make(Op::reciprocal, base), -exponent);
    if (exponent == 0) return graph_.literal(1);
    if (exponent == 1) return base;
    const Id half = by_multiplication(base, exponent / 2);
    const Id square = graph_.make(Op::multiply, half, half);
    return exponent % 2 == 0 ? square : graph_.make(Op::multiply, square, base);
  }

  /// `guarded` says that the result is discarded where the base is tiny.
  Id raise(Id base, Id exponent, bool not_negative, bool guarded) {
    const std::optional<double> literal = graph_.literal_value(exponent);
    if (literal && is_whole(2 * *literal) && std::abs(*literal) <= largest_power_by_multiplication) {
      const auto halves = static_cast<int>(2 * *literal);
      if (halves % 2 == 0) return by_multiplication(base, halves / 2);
      const Id root = graph_.make(Op::sqrt, base);
      return halves < 0 ? by_multiplication(root, halves) : product(root, by_multiplication(base, halves / 2));
    }
    // A fractional power of a negative base is NaN by either route.
    if (!not_negative && (!literal || is_whole(*literal))) return graph_.make(Op::pow, base, exponent);
    Id logarithm = shared_log2(base, guarded);
    // Any other exponent may be zero, and 0^0 is 1 only if the logarithm is finite.
    if (!literal && !guarded && !is_normal(base)) logarithm = graph_.make(Op::max, logarithm, graph_.literal(-1e38));
    const Op exponential = is_bare(base) && !graph_.varies(exponent) ? Op::exp2_flushing : Op::exp2;
    return graph_.make(exponential, product(exponent, logarithm));
  }

  /// A guarded power can take the cheaper logarithm, unless the energy's powers have paid for the full one already.
  Id shared_log2(Id base, bool guarded) {
    if (is_normal(base) || (guarded && is_bare(base) && !fully_logged_.contains(base))) {
      return graph_.make(Op::log2_of_normal, base);
    }
    fully_logged_.insert(base);
    return graph_.make(Op::log2, base);
  }

  Graph& graph_;
  Inputs inputs_;
  std::vector<Id> expanded_;
  std::set<Id> guarded_powers_;
  std::set<Id> fully_logged_;
};

}  // namespace

std::vector<Id> expand(Graph& graph, const std::vector<Id>& outputs, Inputs inputs) {
  return Expander(graph, inputs).run(outputs);
}

}  // namespace mixula::formula
