#pragma once

#include <mixula/maths/type_list.hpp>
#include <mixula/potentials/banana.hpp>
#include <mixula/potentials/double_well.hpp>
#include <mixula/potentials/funnel.hpp>
#include <mixula/potentials/gaussian.hpp>
#include <mixula/potentials/gen_gaussian.hpp>
#include <mixula/potentials/linear_tails.hpp>
#include <mixula/potentials/mixture.hpp>
#include <mixula/potentials/power_mix.hpp>
#include <mixula/potentials/regression.hpp>
#include <mixula/potentials/ripple.hpp>
#include <mixula/potentials/student_t.hpp>

namespace mixula::potentials {

/// The potentials that the CPU back end is built with.
using Builtin =
    TypeList<Gaussian, ShiftedGaussian, PowerMix<>, LinearTails<>, DoubleWell, Ripple, GenGaussian, ThreeHalves,
             StudentT, DiagonalGaussian, DenseGaussian, Funnel, Banana, Mixture, LogisticRegression, LinearRegression>;

}  // namespace mixula::potentials
