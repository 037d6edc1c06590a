// How much less a sample's rows tell than as many independent draws, because neighbours resemble one another.
#pragma once

#include <vector>

#include "ranks/spread.hpp"

namespace mixula::metrics {

/// What is known of where the rows came from.
struct RowOrigin {
  bool is_foreign = false;  ///< They may be the draws of any chains, one chain after another or interleaved.
  Index group_size = 1;     ///< So many in a row share a chain or a start. Unless foreign, groups are independent.

  [[nodiscard]] bool may_depend() const { return is_foreign || group_size > 1; }
};

/// Its numbers are integrated autocorrelation times: the rows that one independent draw is worth.
struct Dependence {
  RowOrigin origin{};
  double slowest = 1;                ///< For anything that is found from the rows.
  Index stride = 1;                  ///< Rows this far apart are as good as independent.
  std::vector<double> of_means{};    ///< For each of the first coordinates; empty for independent rows.
  std::vector<double> of_squares{};  ///< For their squared deviations.

  [[nodiscard]] bool exists() const { return stride > 1; }
  [[nodiscard]] double of_mean(Index j) const { return j < std::ssize(of_means) ? of_means[j] : slowest; }
  [[nodiscard]] double of_square(Index j) const { return j < std::ssize(of_squares) ? of_squares[j] : slowest; }
};

/// Independent rows are taken for dependent about once in 1000 times, or with groups once in 100. It carves the
/// workspace, and does not depend on how ranks share the rows.
[[nodiscard]] Dependence dependence_of(backend::Device& device, backend::Workspace& workspace,
                                       const ranks::Spread& points, const RowOrigin& origin);

/// Of one value for each row of a sample that is known to be dependent.
[[nodiscard]] double autocorrelation_time(backend::Device& device, const ranks::Spread& values,
                                          const RowOrigin& origin);

/// An upper bound on what dependence_of carves.
[[nodiscard]] double bytes_for_dependence(const backend::Matrix& whole);

}  // namespace mixula::metrics
