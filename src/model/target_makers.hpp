// What the table of potentials calls.
#pragma once

#include <mixula/potentials/builtin.hpp>

#include "model/parameters.hpp"
#include "model/target.hpp"

namespace mixula::model {

struct Request {
  Index dim;  ///< Zero until the spec or the potential gives it.
  bool samples_rows;

  /// Refuses a spec that has not given it.
  [[nodiscard]] Index known_dim() const;
};

template <class Potential>
backend::Functor functor_of(const Potential& potential, const std::string& name) {
  return {.index = index_in<Potential, potentials::Builtin>,
          .type_name = "mixula::potentials::" + name,
          .value = std::make_shared<Potential>(potential),
          .structure = structure_of<Potential>()};
}

/// `make` builds the potential from tables that it places.
template <class Make>
Target target_with_tables(const std::string& name, const Make& make) {
  using Potential = std::invoke_result_t<Make, Tables&>;
  return {.functor = functor_of(Potential{}, name),
          .bind = [make](Tables& tables) { return std::make_shared<const Potential>(make(tables)); }};
}

Target isotropic_gaussian(double variance, double mean);

Target gaussian(Parameters& parameters, Request& request);
Target power_mix(Parameters& parameters, Request& request);
Target linear_tails(Parameters& parameters, Request& request);
Target double_well(Parameters& parameters, Request& request);
Target ripple(Parameters& parameters, Request& request);
Target gen_gaussian(Parameters& parameters, Request& request);
Target student_t(Parameters& parameters, Request& request);
Target funnel(Parameters& parameters, Request& request);
Target banana(Parameters& parameters, Request& request);
Target mixture(Parameters& parameters, Request& request);
Target regression(Parameters& parameters, Request& request);
Target radial_formula(Parameters& parameters, Request& request);
Target separable_formula(Parameters& parameters, Request& request);
Target general_formula(Parameters& parameters, Request& request);
Target source(Parameters& parameters, Request& request);

}  // namespace mixula::model
