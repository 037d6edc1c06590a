// Sparse algebra for transition matrices, whose columns each reach one run of rows.
#pragma once

#include <mixula/maths/base.hpp>

#include <optional>
#include <vector>

namespace mixula::theory {

/// A vector that is zero outside one run of entries.
struct Run {
  Index first = 0;
  std::vector<double> values{};

  [[nodiscard]] Index end() const { return first + Index(values.size()); }
  [[nodiscard]] double operator[](Index i) const { return i >= first && i < end() ? values[i - first] : 0; }
  [[nodiscard]] double sum() const;
  void scale(double factor);
  /// Drops from both ends the entries that are too small to matter as masses.
  void trim();
};

/// By columns.
using Band = std::vector<Run>;

[[nodiscard]] Run product(const Band& a, const Run& x);
[[nodiscard]] Band product(const Band& a, const Band& b);
/// The multiplications that product(a, a) takes.
[[nodiscard]] double cost_of_squaring(const Band& a);

/// The law that a chain settles to, given that it stays. Column j of `moves` is where state j goes, and losses[j] what
/// that lacks of 1. Nothing if the solution takes over `most_work` multiplications, or does not settle.
[[nodiscard]] std::optional<Run> settled_masses(const Band& moves, std::vector<double> losses, Run guess,
                                                double most_work);

}  // namespace mixula::theory
