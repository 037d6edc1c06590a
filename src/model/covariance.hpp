#pragma once

#include <string>

#include "model/algebra.hpp"
#include "model/parameters.hpp"

namespace mixula::model {

/// Reads a variance, a list of them or a matrix, which may imply `dim`. The first two come back as one row, which for a
/// single variance has one entry. Refuses anything but a covariance.
[[nodiscard]] Dense read_covariance(const Parameters& parameters, const std::string& name, Index& dim);

}  // namespace mixula::model
