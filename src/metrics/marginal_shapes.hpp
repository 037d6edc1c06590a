// What describes each coordinate beyond its mean and variance.
#pragma once

#include "metrics/context.hpp"
#include "metrics/reading.hpp"
#include "metrics/state_moments.hpp"

namespace mixula::metrics {

/// The third and the fourth standardised sample moment, the latter less 3.
[[nodiscard]] Readings skewness(const Context& context, StateMoments& moments);
[[nodiscard]] Readings excess_kurtosis(const Context& context, StateMoments& moments);

/// For each of the spec's levels in turn, a reading for each coordinate. Ranks are interpolated linearly.
[[nodiscard]] Readings quantiles(const Context& context);

}  // namespace mixula::metrics
