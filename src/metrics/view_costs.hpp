#pragma once

#include "metrics/context.hpp"
#include "metrics/views.hpp"

namespace mixula::metrics {

/// W^order in each view between two samples of any sizes and weights. It carves the workspace, and keeps nothing.
[[nodiscard]] std::vector<double> view_costs(const Context& context, const Side& first_side, const Side& second_side,
                                             const Views& views, double order);

/// n W^order between sorted rows of equal weights, as a sum over the n columns of the longer.
[[nodiscard]] backend::RowSumPass transport_between(const backend::Matrix& a, const backend::Matrix& b, double order);

}  // namespace mixula::metrics
