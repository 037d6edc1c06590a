#include "metrics/potential_values.hpp"

#include <algorithm>
#include <utility>

namespace mixula::metrics {

using backend::Matrix;

PotentialValues::PotentialValues(const Context& context, backend::Functor potential, const model::Target& target)
    : context_(context), potential_(std::move(potential)), target_(&target) {}

backend::Evaluator& PotentialValues::evaluator_for(const Matrix& points) {
  if (points.rows > most_rows_) {
    evaluator_ = context_.device.stepping().make_evaluator(points, potential_);
    most_rows_ = points.rows;
  }
  return *evaluator_;
}

void PotentialValues::write_energies(const Matrix& points, double* out) {
  if (points.is_double() || (target_->has_profile() && potential_.code.empty())) {
    return evaluator_for(points).evaluate(points, out, nullptr);
  }
  backend::Device& device = context_.device;
  constexpr Index coordinates_at_once = Index{1} << 22;
  const Index most_rows = std::min(points.rows, std::max<Index>(coordinates_at_once / points.columns, 1));
  if (most_rows > (widened_ ? widened_->view().rows : 0)) {
    const Matrix& room = widened_.emplace(device, backend::extents(most_rows, points.columns)).view();
    precise_evaluator_ = device.stepping().make_evaluator(room, target_->functor_on(device, sizeof(double)));
  }
  for (Index first = 0; first < points.rows; first += most_rows) {
    const Matrix rows = widened_->view().row_range(0, std::min(most_rows, points.rows - first));
    device.map(rows.rows, rows.columns, backend::CopyColumns{points.row_range(first, rows.rows), 0, rows});
    precise_evaluator_->evaluate(rows, out + first, nullptr);
  }
}

ColumnMoments PotentialValues::energy_moments(const Spread& points) {
  return moments_of(context_, points, [&](const Matrix& values) { write_energies(points.own, values.as<double>()); });
}

const ColumnMoments& PotentialValues::energy_of_states() {
  return energy_of_states_ ? *energy_of_states_ : energy_of_states_.emplace(energy_moments(context_.states));
}

Spread PotentialValues::gradients() {
  const Matrix& x = context_.states.own;
  if (!gradients_) gradients_.emplace(context_.device, x);
  if (!std::exchange(gradients_are_fresh_, true)) {
    const Matrix energies = context_.workspace.carve(backend::extents(x.rows))[0];
    evaluator_for(x).evaluate(x, energies.as<double>(), gradients_->view().data);
  }
  return context_.states.with(gradients_->view());
}

}  // namespace mixula::metrics
