// A matrix whose rows are dealt out to ranks, and the ways to bring some of it together.
#pragma once

#include <optional>

#include "backend/memory.hpp"
#include "ranks/group.hpp"

namespace mixula::ranks {

/// Each rank holds a contiguous range of the rows. The extents are those of the whole; only `own` can be read, so that
/// nothing takes one rank's share for all.
struct Spread {
  /// A matrix that this rank holds in full.
  Spread(const backend::Matrix& whole)
      : own(whole), rows(whole.rows), columns(whole.columns), scalar_bytes(whole.scalar_bytes) {}

  /// Extents without storage. Rows stay together in runs of `unit`, of which each rank needs at least one.
  [[nodiscard]] static Spread deal(const Group& group, const backend::Matrix& whole, Index unit = 1);

  [[nodiscard]] bool is_split() const { return !group.is_alone(); }
  [[nodiscard]] backend::Matrix whole_extents() const { return backend::extents(rows, columns, scalar_bytes); }
  /// About those of `own`, but the same on every rank.
  [[nodiscard]] backend::Matrix usual_extents() const {
    return backend::extents(backend::ceil_div(rows, group.size()), columns, scalar_bytes);
  }
  /// `values` has a row for each of this rank's rows, or for each of equal runs of them.
  [[nodiscard]] Spread with(const backend::Matrix& values) const;
  /// This rank's part of a range of the whole. It may be empty.
  [[nodiscard]] backend::Matrix own_among(Index from, Index count) const;

  backend::Matrix own;
  Group group;
  Index first = 0;  ///< The number of own's first row.
  Index rows;
  Index columns;
  int scalar_bytes;
};

[[nodiscard]] std::string bytes_of(backend::Device& device, const backend::Matrix& x);

/// Each part has the rows of `all`, and some of its columns.
void upload_side_by_side(backend::Device& device, const std::vector<std::string>& parts, const backend::Matrix& all);

// Every rank calls the functions below, and gets the same result.

/// A range of the rows, on the host.
[[nodiscard]] std::vector<double> download_range(backend::Device& device, const Spread& x, Index first, Index count);

/// The number of rows that each rank holds.
[[nodiscard]] std::vector<Index> rows_by_rank(const Spread& x);

/// Fills `to` with the rows of these numbers, which rise.
void pick_rows(backend::Device& device, const Spread& x, std::span<const double> chosen, const backend::Matrix& to);

/// Some rows, which every rank holds. Where that is so already, they are not copied.
class Gathered {
 public:
  [[nodiscard]] static Gathered head(backend::Device& device, const Spread& x, Index rows);
  /// All that backend::SpreadRows needs in order to choose so many.
  [[nodiscard]] static Gathered subsample(backend::Device& device, const Spread& x, Index most_rows);

  [[nodiscard]] const backend::Matrix& view() const { return view_; }

 private:
  Gathered() = default;

  std::optional<backend::OwnedMatrix> storage_;
  backend::Matrix view_;
};

/// `all` becomes every rank's `own`, one after another. The two may share storage.
void join(backend::Device& device, const Group& group, const backend::Matrix& own, const backend::Matrix& all);

/// Each row becomes its source, which must be its own source too. There is one for each row of the whole.
void replace_rows(backend::Device& device, const Spread& x, const std::vector<Index>& sources);

}  // namespace mixula::ranks
