#include "model/preconditioned_sampler.hpp"

namespace mixula::model {
namespace {

Dense centre_and_scale(const Preconditioner& map) {
  Dense table{2, Index(map.centre.size()), map.centre};
  table.values.append_range(map.scale);
  return table;
}

Whitening place(Tables& tables, const Preconditioner& map) {
  Whitening whitening{tables.place(centre_and_scale(map))};
  if (map.is_dense()) {
    whitening.factor = tables.place_rows(cholesky_factor(map.root).value(), std::vector<double>(map.root.rows), true);
  }
  return whitening;
}

}  // namespace

PreconditionedSampler::PreconditionedSampler(backend::Device& device, const backend::Matrix& states,
                                             backend::Dynamics dynamics, const ChainOptions& options,
                                             const Preconditioner& map)
    : states_(states),
      whitened_(device, states),
      tables_(device, states.scalar_bytes),
      whitening_(place(tables_, map)),
      to_user_(device, map.to_user(), states.scalar_bytes),
      to_whitened_(device, map.to_whitened(), states.scalar_bytes) {
  dynamics.whitening = whitening_;
  inner_ = device.stepping().make_sampler(whitened_.view(), dynamics, options);
}

void PreconditionedSampler::replace(const Preconditioner& map) {
  tables_.replace(whitening_.centre_and_scale, centre_and_scale(map));
  if (map.is_dense()) tables_.replace(whitening_.factor.matrix, cholesky_factor(map.root).value());
  to_user_.replace(map.to_user());
  to_whitened_.replace(map.to_whitened());
}

void PreconditionedSampler::advance(Index steps) {
  inner_->advance(steps);
  // The round trip would move a start by its rounding.
  if (steps > 0 || inner_->divergence().count > 0) to_user_.apply(whitened_.view(), states_);
}

void PreconditionedSampler::restart(Index step) {
  to_whitened_.apply(states_, whitened_.view());
  inner_->restart(step);
}

std::vector<backend::ChainArray> PreconditionedSampler::carried() {
  std::vector<backend::ChainArray> arrays = dynamic_cast<Resumable&>(*inner_).carried();
  arrays.push_back({"whitened", whitened_.view()});
  return arrays;
}

void PreconditionedSampler::resume(const backend::Progress& progress) {
  dynamic_cast<Resumable&>(*inner_).resume(progress);
}

}  // namespace mixula::model
