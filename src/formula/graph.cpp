#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace mixula::formula {
namespace {

/// Takes libm where it is the more exact, so that 3^2 is a whole number.
double fold(Op op, double a, double b) {
  switch (op) {
    case Op::pow:
      return std::pow(a, b);
    case Op::exp:
      return std::exp(a);
    case Op::log:
      return std::log(a);
    default:
      return apply(op, a, b);
  }
}

}  // namespace

Id Graph::append(const Node& node) {
  if (!std::isfinite(node.value)) constants_are_finite_ = false;
  nodes_.push_back(node);
  return size() - 1;
}

Id Graph::literal(double value) {
  if (value == 0) value = 0;  // One node serves both signs of zero.
  const auto [entry, is_new] = literals_.try_emplace(std::bit_cast<std::uint64_t>(value), size());
  if (!is_new) return entry->second;
  Sign sign = value >= 0 ? Sign::not_negative : Sign::unknown;
  if (value > std::numeric_limits<float>::min()) sign = Sign::positive;
  return append({.sign = sign, .value = value});
}

Id Graph::parameter(double value, Sign sign) {
  return append({.op = Op::parameter, .stage = Stage::constant, .sign = sign, .value = value});
}

Id Graph::input(int coordinate, Sign sign) {
  const auto [entry, is_new] = inputs_.try_emplace(coordinate, size());
  if (is_new) append({.op = Op::input, .stage = Stage::varying, .sign = sign, .coordinate = coordinate});
  return entry->second;
}

Id Graph::make(Op op, Id a, Id b) {
  // One order for commuting operands, with a constant first.
  if ((op == Op::add || op == Op::multiply) && std::pair(varies(a), a) > std::pair(varies(b), b)) std::swap(a, b);
  const Node first = nodes_[a];
  const Node second = b == none ? Node{} : nodes_[b];
  const Stage stage = std::max(first.stage, second.stage);
  const double value = stage == Stage::varying ? 0 : fold(op, first.value, second.value);
  if (stage == Stage::literal) return literal(value);
  const auto [entry, is_new] = operations_.try_emplace({op, a, b}, size());
  if (is_new) append({.op = op, .a = a, .b = b, .stage = stage, .sign = sign_of(op, a, b), .value = value});
  return entry->second;
}

std::optional<double> Graph::literal_value(Id id) const {
  if (nodes_[id].stage != Stage::literal) return std::nullopt;
  return nodes_[id].value;
}

Sign Graph::sign_of(Op op, Id a, Id b) const {
  const auto not_negative_if = [](bool holds) { return holds ? Sign::not_negative : Sign::unknown; };
  switch (op) {
    case Op::add:
      return not_negative(a) && not_negative(b) ? std::max(nodes_[a].sign, nodes_[b].sign) : Sign::unknown;
    case Op::multiply:
    case Op::divide:
      return not_negative_if(not_negative(a) && not_negative(b));
    case Op::min:
      return std::min(nodes_[a].sign, nodes_[b].sign);
    case Op::max:
      return std::max(nodes_[a].sign, nodes_[b].sign);
    case Op::pow: {
      const std::optional<double> exponent = literal_value(b);
      const bool may_be_odd = !exponent || (is_whole(*exponent) && !is_whole(*exponent / 2));
      return not_negative_if(not_negative(a) || !may_be_odd);
    }
    case Op::cosh:
      return Sign::positive;
    case Op::abs:
    case Op::exp:
    case Op::softplus:
    case Op::sigmoid:
    case Op::log_cosh:
    case Op::pow_or_zero:
      return Sign::not_negative;
    case Op::log1p:
    case Op::expm1:
    case Op::sinh:
    case Op::tanh:
    case Op::atan:
      return not_negative_if(not_negative(a));
    default:
      return Sign::unknown;
  }
}

std::vector<Id> Graph::needed_by(const std::vector<Id>& outputs) const {
  std::vector<bool> is_needed(nodes_.size());
  for (const Id id : outputs) is_needed[id] = true;
  std::vector<Id> needed;
  for (Id id = size() - 1; id >= 0; --id) {
    if (!is_needed[id]) continue;
    needed.push_back(id);
    if (!varies(id)) continue;
    for (const Id operand : {nodes_[id].a, nodes_[id].b}) {
      if (operand != none) is_needed[operand] = true;
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace mixula::formula
