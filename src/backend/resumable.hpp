#pragma once

#include <mixula/chain_options.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "backend/matrix.hpp"

namespace mixula::backend {

/// State with a row for each chain, laid out alike on every back end.
struct ChainArray {
  std::string_view name;
  Matrix values;
};

/// How far an ensemble has come. It is the same for every range of its chains.
struct Progress {
  Index step = 0;
  Index opening_step = 0;  ///< Of the last restart.
  std::optional<Index> first_diverged{};
};

/// The side of a sampler that a checkpoint sees.
class Resumable {
 public:
  virtual ~Resumable() = default;
  /// What it carries from step to step, besides the states.
  [[nodiscard]] virtual std::vector<ChainArray> carried() = 0;
  /// Goes on from what the states and the carried arrays now hold. Diverged chains are counted at the next advance.
  virtual void resume(const Progress& progress) = 0;
};

/// What a scheme carries. `second` is null unless the scheme keeps it, nor `accepted` unless it may reject.
inline std::vector<ChainArray> carried_by_scheme(const Matrix& states, void* second, void* accepted) {
  std::vector<ChainArray> arrays;
  if (second != nullptr) arrays.push_back({"velocities", {second, states.rows, states.columns, states.scalar_bytes}});
  if (accepted != nullptr) arrays.push_back({"accepted", {accepted, states.rows}});
  return arrays;
}

}  // namespace mixula::backend
