#pragma once

#include "formula/formula.hpp"

namespace mixula::formula {

/// The arguments of Formula's constructor.
struct Request {
  std::string_view text;
  Variable variable;
  std::int64_t dim;
  const Values& parameters;
};

}  // namespace mixula::formula
