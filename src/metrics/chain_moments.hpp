// Means over chains of one or a few numbers each.
#pragma once

#include "metrics/moments.hpp"
#include "model/target.hpp"

namespace mixula::metrics {

/// E (offset + |row|^2)^(order / 2)
[[nodiscard]] Reading norm_moment(const Context& context, const Spread& points, double offset, double order);

[[nodiscard]] Reading virial(const Context& context, const Spread& gradients);

/// The mean probability of having come from each component. Under the target those are its weights, however much the
/// components overlap.
[[nodiscard]] Readings mode_weights(const Context& context, const model::MixtureLaw& law);

[[nodiscard]] Reading acceptance(const Context& context, backend::Sampler& sampler, Index steps_taken);

}  // namespace mixula::metrics
