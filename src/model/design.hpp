// The data of a regression, and whether they determine its weights.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/algebra.hpp"
#include "model/parameters.hpp"

namespace mixula::model {

struct Design {
  Dense predictors;
  std::vector<double> responses;
  std::vector<std::string> names;  ///< Of the predictors.
  std::string note{};
};

/// Reads the file that the parameters name, standardises it on request, and puts any intercept first.
[[nodiscard]] Design read_design(Parameters& parameters, bool is_binary);

/// The triangular reduction of the predictors with the responses as a last column.
[[nodiscard]] Dense reduction_of(const Design& design);

/// The first column of a triangular reduction that is a combination of those before it, or else their number.
[[nodiscard]] Index first_dependent_column(const Dense& reduction);

/// Whether some weights fit responses of 0 and 1 better the further they grow, so that the likelihood has no maximum.
[[nodiscard]] bool is_separated(const Design& design);

}  // namespace mixula::model
