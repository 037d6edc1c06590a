// What an ensemble settles before it makes its chains: where they run, whether they fit, and the automatic choices.
#pragma once

#include "study/ensemble_checkpoint.hpp"
#include "study/placement.hpp"
#include "tuning/tuning.hpp"

namespace mixula::study {

struct Setup {
  std::unique_ptr<backend::Device> device;  ///< First, since the tuning may hold some of its memory.
  std::optional<Placement> placement{};
  tuning::Tuning tuning{};
};

/// Settles the back end, and then what tuning or the checkpoint decides. `given` is the spec before it was resolved.
/// The choices of an `earlier` run that is repeated replace the new ones.
[[nodiscard]] Setup set_up(model::Problem& problem, const Spec& given, const io::FixedSettings& settings,
                           Index reference_rows, const ranks::Group& group, const SavedEnsemble* saved,
                           const Spec* earlier);

[[nodiscard]] double bytes_for_stepping(const model::Problem& problem, backend::Device& device,
                                        const backend::Matrix& states);

/// The extents of the states. Throws InputError unless the whole run fits.
[[nodiscard]] ranks::Spread fitted_extents(const model::Problem& problem, backend::Device& device,
                                           const Placement& placement, Index reference_rows);

}  // namespace mixula::study
