// The two sides of a comparison.
#pragma once

#include <optional>
#include <string>

#include "io/sample_file.hpp"
#include "metrics/cloud.hpp"
#include "metrics/dependence.hpp"
#include "ranks/spread.hpp"

namespace mixula::metrics {

using ranks::Spread;

/// Ranks may share one that has no weights. `given` then holds only their own rows.
struct Side {
  Sample given;  ///< Its weights add up to 1.
  Spread even;   ///< Rows of equal weight with the same law: all of them, unless they are weighted.
  std::string description{};
  bool is_random = true;    ///< Whether its sampling error counts towards that of a Wasserstein distance.
  Dependence dependence{};  ///< Between the rows of equal weight.

  [[nodiscard]] static Side of(const Spread& points, bool is_random = true) {
    return {{points.own}, points, {}, is_random};
  }
  [[nodiscard]] double effective_rows() const { return double(even.rows) / dependence.slowest; }
  [[nodiscard]] bool is_weighted() const { return given.weights.rows > 0; }
  [[nodiscard]] Spread given_points() const { return is_weighted() ? Spread(given.points) : even; }
};

/// What dependence multiplies the variance of a difference between two sides by.
[[nodiscard]] double inflation_between(const Side& a, const Side& b);

/// Owns a side.
class HeldSide {
 public:
  /// The caller fills the points.
  HeldSide(backend::Device& device, const Spread& extents, std::string description);
  /// Throws InputError on values too large for the precision. `name` is for the description.
  HeldSide(backend::Device& device, const io::SampleTable& table, int scalar_bytes, std::string_view name,
           bool is_random);

  [[nodiscard]] const Side& side() const { return side_; }

 private:
  backend::OwnedMatrix points_;
  std::optional<backend::OwnedMatrix> shares_;
  std::optional<backend::OwnedMatrix> even_;
  Side side_;
};

}  // namespace mixula::metrics
