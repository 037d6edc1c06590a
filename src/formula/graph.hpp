// An expression graph in which equal expressions are one node. Operands come before their users, so every pass is a
// loop.
#pragma once

#include "formula/operation.hpp"

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace mixula::formula {

using Id = int;
inline constexpr Id none = -1;

/// When a value is known. Only a literal's value may shape the graph, or code would depend on parameters.
enum class Stage : std::uint8_t { literal, constant, varying };

/// What holds of a value that is not NaN, whatever the parameters are. A positive one is also normal as a float.
enum class Sign : std::uint8_t { unknown, not_negative, positive };

struct Node {
  Op op = Op::literal;
  Id a = none;
  Id b = none;
  Stage stage = Stage::literal;
  Sign sign = Sign::unknown;
  int coordinate = 0;  ///< Of an input.
  double value = 0;    ///< Unless it varies.
};

inline bool is_whole(double value) { return std::isfinite(value) && std::rint(value) == value; }

class Graph {
 public:
  Id literal(double value);
  /// A new node on every call: parameters that happen to be equal must stay apart.
  Id parameter(double value, Sign sign = Sign::unknown);
  Id input(int coordinate, Sign sign = Sign::unknown);
  /// The operation as given, evaluated at once unless an operand varies. algebra.hpp simplifies as well.
  Id make(Op op, Id a, Id b = none);

  /// By value, since making a node moves the others.
  Node operator[](Id id) const { return nodes_[id]; }
  [[nodiscard]] bool varies(Id id) const { return id != none && nodes_[id].stage == Stage::varying; }
  [[nodiscard]] bool not_negative(Id id) const { return nodes_[id].sign != Sign::unknown; }
  [[nodiscard]] std::optional<double> literal_value(Id id) const;

  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] int size_without_literals() const { return size() - static_cast<int>(literals_.size()); }
  [[nodiscard]] bool constants_are_finite() const { return constants_are_finite_; }

  /// The varying nodes that `outputs` need and the constants that those read, operands first.
  [[nodiscard]] std::vector<Id> needed_by(const std::vector<Id>& outputs) const;

 private:
  Id append(const Node& node);
  [[nodiscard]] Sign sign_of(Op op, Id a, Id b) const;

  std::vector<Node> nodes_;
  std::map<std::uint64_t, Id> literals_;
  std::map<int, Id> inputs_;
  std::map<std::tuple<Op, Id, Id>, Id> operations_;
  bool constants_are_finite_ = true;
};

}  // namespace mixula::formula
