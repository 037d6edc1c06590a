#pragma once

#include <mixula/maths/type_list.hpp>
#include <mixula/potentials/double_well.hpp>
#include <mixula/potentials/gaussian.hpp>
#include <mixula/potentials/gen_gaussian.hpp>
#include <mixula/potentials/linear_tails.hpp>
#include <mixula/potentials/power_mix.hpp>
#include <mixula/potentials/ripple.hpp>

namespace mixula::potentials {

/// The potentials that the CPU back end is built with.
using Builtin = TypeList<Gaussian, ShiftedGaussian, PowerMix<>, LinearTails<>, DoubleWell, Ripple, GenGaussian>;

}  // namespace mixula::potentials
