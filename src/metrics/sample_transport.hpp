#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "metrics/context.hpp"
#include "metrics/influence.hpp"
#include "metrics/sorted_sketch.hpp"
#include "metrics/views.hpp"

namespace mixula::metrics {

/// One-dimensional Wasserstein distances between a sample and a reference. Values take weights as they are; errors and
/// floors come from the rows of equal weight, and allow for their dependence.
class SampleTransport {
 public:
  SampleTransport(const Context& context, const Side& sample, const Side& reference, Views views);

  /// The power mean over views.
  [[nodiscard]] Reading estimate(double order, double risk);
  /// The same, less what noise adds. That matters once it is multiplied by the root of the number of views.
  [[nodiscard]] Reading less_noise(double order, double risk);
  [[nodiscard]] Readings each(double order, double risk);
  /// The views have changed.
  void forget_reference();

 private:
  struct Batched {
    Batched(backend::Device& device, const Side& given, Index other_rows);

    Side side;
    Spread points;
    Batching batching;
    backend::Uploaded<Index> batch_members;
    SortedSketch sketch;
  };

  /// For some views, a sample's keys and those of its batches, sorted.
  struct Sorted {
    backend::Matrix keys;
    backend::Matrix batches;

    [[nodiscard]] Sorted views(Index first, Index count) const {
      const Index each = batches.rows / keys.rows;
      return {keys.row_range(first, count), batches.row_range(first * each, count * each)};
    }
  };

  /// The cost that a perfect sample would have.
  struct NullCost {
    double mean = missing;
    double spread = 0;  ///< Its variance over the squared mean.

    /// Gives a cost its floor, and its error from the first-order variance.
    [[nodiscard]] Reading read(double cost, double variance, double risk) const;
  };

  struct NullCosts {
    std::vector<NullCost> of_view;
    std::vector<double> between_batches;  ///< Summed over views.
  };

  /// One view's cost, and its linear response to each batch of either sample.
  struct ViewCost {
    double cost;
    NullCost null;
    std::span<const double> of_chains;
    std::span<const double> of_reference;  ///< Empty unless the reference is random.
  };

  /// Where a parcel has what one sample's error is found from.
  struct ErrorParts {
    backend::Matrix own_sketch;
    backend::Matrix other_sketch;
    backend::Matrix influence;
  };

  /// Where it has what the null costs are found from.
  struct NullParts {
    backend::Matrix noise;
    std::vector<backend::Matrix> by_lag;
  };

  /// With the mean of a perfect sample's.
  [[nodiscard]] std::pair<Reading, double> mean_cost(double order, double risk);
  /// Also completes null_costs_[order].
  void for_each_view(double order, const std::function<void(Index view, const ViewCost&)>& visit);
  [[nodiscard]] Sorted sorted_extents(const Batched& sample, Index views) const;
  /// Sorts this rank's views of the turn, and gives their ViewCosts as plain numbers, one after another.
  [[nodiscard]] std::vector<double> take(const Turn& turn, double order, NullCosts& null, bool null_is_known);
  void sort(const Batched& sample, const Sorted& out, const backend::Matrix& spare);
  /// The most doubles that a view puts in a parcel.
  [[nodiscard]] Index results_per_view() const;
  [[nodiscard]] static ErrorParts queue_errors(const Batched& sample, const Sorted& moved, const Sorted& fixed,
                                               double order, Parcel& parcel);
  /// Appends a view's linear response to each batch.
  static void add_influence(const Batched& sample, const ErrorParts& parts, Index view, double order, Parcel& parcel,
                            std::vector<double>& numbers);
  [[nodiscard]] double own_null_mean(std::span<const double> sketch, double order) const;
  [[nodiscard]] NullParts queue_null_costs(const Sorted& reference, double order, Parcel& parcel) const;
  [[nodiscard]] NullCost add_null_cost(const NullParts& parts, Index view, double order, Parcel& parcel,
                                       NullCosts& null) const;

  Context context_;
  Batched chains_;
  Batched reference_;
  bool reference_is_random_;
  Views views_;
  std::vector<Turn> turns_;
  std::optional<backend::OwnedMatrix> kept_keys_;
  std::optional<backend::OwnedMatrix> kept_batches_;
  bool kept_are_filled_ = false;
  std::map<double, NullCosts> null_costs_;
};

}  // namespace mixula::metrics
