#pragma once

#include <mixula/chain_options.hpp>
#include <mixula/spec.hpp>

#include <string>
#include <vector>

#include "model/scheme.hpp"
#include "model/start.hpp"
#include "model/target.hpp"
#include "model/target_laws.hpp"

namespace mixula::model {

/// A checked spec with its defaults filled in, and what its names stand for.
struct Problem {
  Spec spec;
  Target target;
  Scheme scheme;
  Start start;
  TargetLaws laws;
  std::vector<std::string> warnings{};

  [[nodiscard]] int scalar_bytes() const { return spec.precision == Precision::float64 ? 8 : 4; }
  [[nodiscard]] ChainOptions chain_options() const;
};

/// Settles everything but the back end and the metrics. Throws InputError.
[[nodiscard]] Problem resolve(Spec spec);

}  // namespace mixula::model
