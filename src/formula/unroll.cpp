#include "formula/unroll.hpp"

#include <fmt/core.h>

#include "formula/algebra.hpp"
#include "formula/limits.hpp"
#include "formula/logarithm.hpp"
#include "formula/refusal.hpp"
#include "formula/vocabulary.hpp"

#include <numbers>

namespace mixula::formula {
namespace {

using Kind = Syntax::Kind;

class Unroller {
 public:
  Unroller(Graph& graph, const Request& request) : graph_(graph), request_(request) {}

  Id build(const Syntax& tree) {
    ++steps_;
    return checked(tree.token, build_unchecked(tree));
  }

 private:
  [[noreturn]] void fail(const Token& token, std::string_view reason) const {
    refuse_at(request_.text, token.offset, reason);
  }

  [[noreturn]] void fail_too_large(const Token& token) const {
    fail(token, fmt::format("too large once unrolled (the limits are {} operations and {} steps of unrolling); the "
                            "potentials 'radial' and 'separable' take any dimension",
                            max_nodes, max_unrolling_steps));
  }

  /// Blames `token` for whatever the latest nodes have broken.
  Id checked(const Token& token, Id id) const {
    if (!graph_.constants_are_finite()) {
      fail(token, "this gives a constant that is not finite; check the numbers and parameters in it");
    }
    if (graph_.size_without_literals() > max_nodes || steps_ > max_unrolling_steps) fail_too_large(token);
    return id;
  }

  Id build_unchecked(const Syntax& tree) {
    switch (tree.kind) {
      case Kind::number:
        return graph_.literal(tree.token.number);
      case Kind::name:
        return scalar(tree.token);
      case Kind::element:
        return element(tree);
      case Kind::call:
        return call(tree);
      case Kind::terms:
      case Kind::factors:
        return chain(tree);
      case Kind::negation:
        return scale(graph_, -1, build(tree.children[0]));
      case Kind::divisor:
        return build(tree.children[0]);
      case Kind::power:
        break;
    }
    const Id base = build(tree.children[0]);
    return power(graph_, base, build(tree.children[1]));
  }

  Id chain(const Syntax& tree) {
    Id total = graph_.literal(tree.kind == Kind::terms ? 0 : 1);
    for (const Syntax& child : tree.children) {
      auto* combine = tree.kind == Kind::terms ? add : multiply;
      if (child.kind == Kind::divisor) combine = divide;
      total = checked(child.token, combine(graph_, total, build(child)));
    }
    return total;
  }

  Id scalar(const Token& token) {
    const std::string_view name = token.text;
    if (const auto index = indices_.find(name); index != indices_.end()) return graph_.literal(index->second);
    if (name == "x") return graph_.input(0);
    if (name == "r") return power(graph_, squared_radius(token), graph_.literal(0.5));
    if (name == "d") {
      const auto dim = static_cast<double>(request_.dim);
      return request_.variable == Variable::vector ? graph_.literal(dim) : parameter(name, 0, dim, Sign::positive);
    }
    const auto given = request_.parameters.find(std::string(name));
    if (given != request_.parameters.end()) return parameter(name, 0, given->second[0]);
    return graph_.literal(name == "pi" ? std::numbers::pi : std::numbers::e);
  }

  Id parameter(std::string_view name, int index, double value, Sign sign = Sign::unknown) {
    const auto [entry, is_new] = parameters_.try_emplace({name, index}, none);
    if (is_new) entry->second = graph_.parameter(value, sign);
    return entry->second;
  }

  Id squared_radius(const Token& token) {
    if (request_.variable == Variable::radius) return graph_.input(0, Sign::not_negative);
    if (squared_radius_ != none) return squared_radius_;
    squared_radius_ = graph_.literal(0);
    for (int j = 0; j < request_.dim; ++j) {
      const Id square = power(graph_, graph_.input(j), graph_.literal(2));
      squared_radius_ = checked(token, add(graph_, squared_radius_, square));
    }
    return squared_radius_;
  }

  double whole_number(const Syntax& tree, std::string_view what) {
    const Id id = build(tree);
    if (graph_.varies(id)) fail(tree.token, fmt::format("{} cannot depend on x or r", what));
    const double value = graph_[id].value;
    if (!is_whole(value)) fail(tree.token, fmt::format("{} must be a whole number, but this is {}", what, value));
    return value == 0 ? 0 : value;
  }

  Id element(const Syntax& tree) {
    const std::string_view name = tree.token.text;
    const double index = whole_number(tree.children[0], "an index");
    const auto within = [&](std::int64_t size) {
      if (index < 0 || index >= static_cast<double>(size)) {
        fail(tree.token,
             fmt::format("{0}[{1}] is out of range: {0} has {2} elements, counted from 0", excerpt(name), index, size));
      }
      return static_cast<int>(index);
    };
    if (name != "x") {
      const std::vector<double>& values = request_.parameters.at(std::string(name));
      const int j = within(std::ssize(values));
      return parameter(name, j, values[j]);
    }
    if (request_.dim > 0) return graph_.input(within(request_.dim));
    if (index < 0) fail(tree.token, fmt::format("x[{}] is out of range: indices count from 0", index));
    if (index >= max_nodes) fail_too_large(tree.token);
    return graph_.input(static_cast<int>(index));
  }

  Id sum(const Syntax& tree) {
    const double first = whole_number(tree.children[1], "a bound");
    const double count = whole_number(tree.children[2], "a bound") - first + 1;
    if (count > max_unrolling_steps) fail_too_large(tree.token);
    const std::string_view index = tree.children[0].token.text;
    Id total = graph_.literal(0);
    for (int k = 0; k < count; ++k) {
      indices_[index] = first + k;
      total = checked(tree.token, add(graph_, total, build(tree.children[3])));
    }
    indices_.erase(index);
    return total;
  }

  Id call(const Syntax& tree) {
    const Function& function = *function_named(tree.token.text);
    if (function.form == Function::Form::sum) return sum(tree);
    std::vector<Id> arguments;
    arguments.reserve(tree.children.size());
    for (const Syntax& child : tree.children) arguments.push_back(build(child));
    const Id first = arguments[0];
    switch (function.form) {
      case Function::Form::sqrt:
        return power(graph_, first, graph_.literal(0.5));
      case Function::Form::log10:
        return divide(graph_, logarithm(graph_, first), graph_.literal(std::numbers::ln10));
      case Function::Form::logsumexp:
        return log_sum_exp(graph_, arguments);
      default:
        return plain_call(function.op, arguments);
    }
  }

  Id plain_call(Op op, const std::vector<Id>& arguments) {
    Id result = arguments[0];
    switch (op) {
      case Op::abs:
        return absolute(graph_, result);
      case Op::log:
        return logarithm(graph_, result);
      case Op::log1p:
        return logarithm_of_one_plus(graph_, result);
      case Op::log2:
        return graph_.varies(result) ? scale(graph_, 1 / ln2, logarithm(graph_, result)) : graph_.make(op, result);
      case Op::pow:
        return power(graph_, result, arguments[1]);
      case Op::min:
      case Op::max:
        for (std::size_t i = 1; i < arguments.size(); ++i) result = graph_.make(op, result, arguments[i]);
        return result;
      default:
        return graph_.make(op, result);
    }
  }

  Graph& graph_;
  const Request& request_;
  std::map<std::string_view, double> indices_;
  std::map<std::pair<std::string_view, int>, Id> parameters_;
  Id squared_radius_ = none;
  int steps_ = 0;
};

}  // namespace

Id unroll(Graph& graph, const Request& request, const Syntax& tree) { return Unroller(graph, request).build(tree); }

}  // namespace mixula::formula
