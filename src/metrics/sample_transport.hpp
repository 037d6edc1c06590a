#pragma once

#include <functional>
#include <map>
#include <optional>

#include "metrics/context.hpp"
#include "metrics/influence.hpp"

namespace mixula::metrics {

/// Ways to turn each point into a number.
struct Views {
  Index count = 1;
  /// Readies the views first, first + 1, ... in `room`, which has dim numbers for each, with a double each to `spare`.
  std::function<void(Index first, const backend::Matrix& room, double* spare)> prepare;
  /// keys(view, i) for each point i. `spare` has room for a double a point.
  std::function<void(const backend::Matrix& points, const backend::Matrix& room, const backend::Matrix& keys,
                     double* spare)>
      write;
};

/// The one-dimensional Wasserstein distance between the chains and a reference sample, as a power mean over views.
class SampleTransport {
 public:
  /// Draws made for this run count towards the standard error; a file is taken as given.
  SampleTransport(const Context& context, const backend::Matrix& reference, bool reference_is_random, Views views);

  [[nodiscard]] Reading estimate(double order, double risk);

 private:
  struct Sample {
    Sample(backend::Device& device, const backend::Matrix& all);

    backend::Matrix points;
    Batching batching;
    backend::Uploaded<Index> batch_members;
  };

  /// For some views, a sample's keys and those of its batches, sorted.
  struct Sorted {
    backend::Matrix keys;
    backend::Matrix batches;
  };

  /// The cost that a perfect sample would have.
  struct NullCost {
    double mean = 0;
    std::vector<double> between_batches;
  };

  [[nodiscard]] Sorted sorted_extents(const Sample& sample, Index views) const;
  void sort(const Sample& sample, const backend::Matrix& room, const Sorted& out, const backend::Matrix& spare);
  [[nodiscard]] std::vector<double> sums(Index rows, Index columns, const backend::RowSumPass& pass,
                                         const backend::Matrix& out);
  void add_null_cost(const Sorted& reference, double order, const backend::Matrix& out, NullCost& null);

  Context context_;
  Sample chains_;
  Sample reference_;
  bool reference_is_random_;
  Views views_;
  Index views_at_once_;
  std::optional<backend::OwnedMatrix> kept_keys_;
  std::optional<backend::OwnedMatrix> kept_batches_;
  bool kept_are_filled_ = false;
  std::map<double, NullCost> null_costs_;
};

}  // namespace mixula::metrics
