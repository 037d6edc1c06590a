#include "sweep/reference_start.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "backend/memory.hpp"
#include "model/problem.hpp"
#include "study/devices.hpp"
#include "study/reference_source.hpp"

namespace mixula::sweeping {

std::int64_t move_to_reference(Ensemble& ensemble) {
  const Spec& spec = ensemble.spec();
  const model::Problem problem = model::resolve(spec);
  const std::unique_ptr<backend::Device> device = study::open_device(spec.backend, spec.threads);
  std::vector<double> reference;
  try {
    const metrics::HeldSide held = ReferenceSource(problem).make(*device, ranks::Group());
    reference = download(*device, held.side().even.own);
  } catch (const metrics::Unavailable&) {
    return 0;
  }
  const Index rows = std::ssize(reference) / spec.dim;
  std::vector<double> states(spec.chains * spec.dim);
  for (Index chain = 0; chain < spec.chains; ++chain) {
    // The first rows alone may be one chain's, and so one mode's.
    const Index row = chain * rows / spec.chains;
    std::copy_n(reference.begin() + row * spec.dim, spec.dim, states.begin() + chain * spec.dim);
  }
  ensemble.restore(states);
  return rows;
}

}  // namespace mixula::sweeping
