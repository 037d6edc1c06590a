#include "metrics/potential_values.hpp"

#include <utility>

namespace mixula::metrics {

using backend::Matrix;

PotentialValues::PotentialValues(const Context& context, backend::Functor potential)
    : context_(context), potential_(std::move(potential)) {}

backend::Evaluator& PotentialValues::evaluator_for(const Matrix& points) {
  if (points.rows > most_rows_) {
    evaluator_ = context_.device.stepping().make_evaluator(points, potential_);
    most_rows_ = points.rows;
  }
  return *evaluator_;
}

void PotentialValues::write_energies(const Matrix& points, double* out) {
  evaluator_for(points).evaluate(points, out, nullptr);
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
