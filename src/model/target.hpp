#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/device.hpp"
#include "model/tables.hpp"

namespace mixula::model {

/// Turns a matrix of standard normals into exact draws. `more_normals` fills another with independent ones, row by row.
using DrawFromNormals = std::function<void(backend::Device&, const backend::Matrix& normals,
                                           const std::function<void(const backend::Matrix&)>& more_normals)>;

/// Component k has the weight weights[k], and the density exp(log_heights[k] - (r / scales[k])^a / a) about its centre,
/// with a = exponents[k].
struct MixtureLaw {
  std::vector<double> weights;
  Dense centres;
  std::vector<double> scales;
  std::vector<double> exponents;
  std::vector<double> log_heights{};
};

/// A potential as the host sees it: its code for the back ends, and whatever else is known of it. A radial or separable
/// one has a one-dimensional profile.
struct Target {
  backend::Functor functor;
  /// Makes the functor's value, for a potential that reads tables.
  std::function<std::shared_ptr<const void>(Tables&)> bind{};
  bool radial = false;     ///< About the centre.
  bool separable = false;  ///< With one profile for every coordinate.
  bool even = true;        ///< Whether that profile is the same on both sides of the centre.
  double centre = 0;       ///< The mean, which is the same in every coordinate.
  /// U at a distance from the centre; for a separable potential, one coordinate's share.
  std::function<double(double)> profile{};
  std::function<double(double)> float32_profile{};
  /// profile'(r) / r, computed in the given precision.
  std::function<double(double, Precision)> slope{};
  /// profile', where the profile is not even and its slope is only the steeper side's.
  std::function<double(double)> uneven_derivative{};
  bool may_have_far_wells = false;        ///< Beyond barriers of any height, where only a thorough search finds them.
  std::vector<double> narrow_features{};  ///< The offsets from the centre of those that even such a search would miss.
  double smoothness = 1;                  ///< L, the largest Holder constant of the gradient, and at least 1.
  double tail_exponent = 2;               ///< beta: U grows like r^beta.
  DrawFromNormals draw{};                 ///< Where there is no profile to draw by.
  std::shared_ptr<const MixtureLaw> mixture{};
  Index data_rows = 0;
  std::vector<std::string> coordinate_names{};
  bool gradient_is_unchecked = false;

  [[nodiscard]] bool has_profile() const { return radial || separable; }
  /// profile' at a signed offset from the centre.
  [[nodiscard]] double derivative_at(double x) const {
    if (!even) return uneven_derivative(x);
    return x == 0 ? 0 : x * slope(x < 0 ? -x : x, Precision::float64);
  }
  [[nodiscard]] bool has_draws() const { return has_profile() || draw; }
  /// The functor with its tables in the device's memory, which it then owns.
  [[nodiscard]] backend::Functor functor_on(backend::Device& device, int scalar_bytes) const;
};

/// Fills the component's defaults in, and a `dim` of zero that it implies. A scheme that samples rows needs the data as
/// they are. Throws InputError.
[[nodiscard]] Target make_target(Component& potential, std::int64_t& dim, bool samples_rows);
[[nodiscard]] std::vector<CatalogEntry> potential_entries();

}  // namespace mixula::model
