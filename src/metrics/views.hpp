// Ways to turn each point into a number.
#pragma once

#include <algorithm>
#include <functional>

#include "ranks/spread.hpp"

namespace mixula::metrics {

/// A view is sorted on one rank. In a turn, each rank takes the next few that are left.
struct Turn {
  /// All the turns for `total` views, with at most `at_once` for a rank.
  [[nodiscard]] static std::vector<Turn> all(const ranks::Group& group, Index total, Index at_once);

  [[nodiscard]] Index first_of(int rank) const { return std::min(start + rank * each, total); }
  [[nodiscard]] Index count_of(int rank) const { return first_of(rank + 1) - first_of(rank); }
  [[nodiscard]] Index count() const { return count_of(group.rank()); }
  [[nodiscard]] Index most() const { return count_of(0); }
  /// The views that a rank has had in earlier turns.
  [[nodiscard]] Index earlier() const { return start / group.size(); }

  ranks::Group group;
  Index start;
  Index each;
  Index total;
};

struct Views {
  Index count = 1;
  /// For views drawn at random, how many in a row are orthogonal; each such block is independent. Zero for fixed views.
  Index block = 0;
  /// The most that a reference's sorted keys may take, if they are to be kept from one measurement to the next.
  Index kept_bytes = 0;
  /// If positive, sorting may round the keys to multiples of it.
  double grain = 0;
  /// Readies the views first, first + 1, ... in `room`, which has dim numbers for each, with a double each to `spare`.
  /// Views without it need no room.
  std::function<void(Index first, const backend::Matrix& room, double* spare)> prepare{};
  /// keys(view - first, i) for each point i. `spare` has room for a double a point.
  std::function<void(const backend::Matrix& points, Index first, const backend::Matrix& room,
                     const backend::Matrix& keys, double* spare)>
      write{};

  /// Writes the keys of all points for this rank's views of the turn, which `room` is ready for and stays so. The
  /// matrices have rows for turn.most() views.
  void write_turn(backend::Device& device, const ranks::Spread& points, const Turn& turn, const backend::Matrix& room,
                  const backend::Matrix& keys, double* spare) const;
  void prepare_turn(const Turn& turn, int rank, const backend::Matrix& room, double* spare) const;

  [[nodiscard]] backend::Matrix room_for(Index views, const backend::Matrix& points) const {
    return backend::extents(views, prepare ? points.columns : 0, points.scalar_bytes);
  }
  /// Extents for `spare`, which also serve to sort the keys of so many views.
  [[nodiscard]] static backend::Matrix spare_for(Index views, Index rows, int scalar_bytes) {
    return backend::extents(views, std::max<Index>(rows, 2), views == 1 ? int(sizeof(double)) : scalar_bytes);
  }
};

// What these point to is in the device's memory, and must outlive them.
[[nodiscard]] Views coordinates(backend::Device& device, Index count);
[[nodiscard]] Views radii(backend::Device& device, const double* centre);
[[nodiscard]] Views projections(backend::Device& device, const double* centre, const backend::Matrix& directions);
/// One view, of the doubles that `write` gives each point.
[[nodiscard]] Views values_of(backend::Device& device,
                              std::function<void(const backend::Matrix& points, double* out)> write);

/// Uniform directions of these extents, which follow the seed. Where that lowers the error, they come in orthogonal
/// blocks.
[[nodiscard]] Views random_directions(backend::Device& device, const double* centre, const backend::Matrix& directions,
                                      Seed seed);

}  // namespace mixula::metrics
