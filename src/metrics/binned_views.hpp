#pragma once

#include "metrics/bins.hpp"
#include "metrics/context.hpp"
#include "metrics/views.hpp"

namespace mixula::metrics {

/// Divergences between two samples in each view, on bins between the reference's quantiles.
class BinnedViews {
 public:
  BinnedViews(const Context& context, const Side& sample, const Side& reference, Views views);

  /// The share of the sample that lies above all of the reference in the first view.
  [[nodiscard]] static double share_above(const Context& context, const Side& sample, const Side& reference,
                                          Views views);

  /// A reading for each view. The method is left empty where there is a value.
  [[nodiscard]] Readings each(Distance::Family family, double risk);
  /// The views have changed.
  void forget_reference() { reference_below_.clear(); }

 private:
  BinnedViews(const Context& context, const Side& sample, const Side& reference, Views views, std::vector<Index> ranks);

  /// The share of the points at or under each edge of each view. The reference's turn also sets the edges.
  [[nodiscard]] std::vector<double> shares_below(const Spread& all, bool sets_edges);

  Context context_;
  Spread sample_;
  Spread reference_;
  double inflation_;
  Views views_;
  std::vector<Index> ranks_;
  backend::OwnedMatrix edges_;
  std::vector<double> reference_below_;
};

}  // namespace mixula::metrics
