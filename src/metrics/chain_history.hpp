#pragma once

#include "backend/resumable.hpp"
#include "metrics/moments.hpp"

namespace mixula::metrics {

/// Each chain's mean and variance over its draws. Errors come from the spread between superchains, so no draw is stored
/// and no autocorrelation is needed.
class ChainHistory {
 public:
  explicit ChainHistory(const Context& context);

  /// Doubles that it keeps for each coordinate of each chain.
  static constexpr int copies = 3;

  /// Takes the states as each chain's next draw.
  void record();
  void forget() { draws_ = 0; }

  [[nodiscard]] Index draws() const { return draws_; }
  [[nodiscard]] std::vector<backend::ChainArray> carried() const {
    return {{"draw_means", means_}, {"draw_squares", squares_}};
  }
  /// The caller then fills what is carried.
  void resume(Index draws) { draws_ = draws; }

  // These three are missing until there is a draw.
  [[nodiscard]] Readings mean() const;
  [[nodiscard]] Readings variance() const;
  [[nodiscard]] Readings r2() const;

  // Until there is a draw, these two take the states as the only one.
  [[nodiscard]] Readings nested_rhat() const;
  [[nodiscard]] Readings effective_size() const;

 private:
  /// The variances of one coordinate.
  struct Levels {
    double between_superchains;
    double between_chains;
    double squares_within;  ///< The mean of a chain's sum of squared deviations.
  };

  [[nodiscard]] std::vector<Levels> levels() const;
  [[nodiscard]] std::vector<ColumnMoments> by_chain(const backend::Matrix& x) const;
  /// The moments of the superchains' means of `x`, which must lie outside the workspace.
  [[nodiscard]] std::vector<ColumnMoments> by_superchain(const backend::Matrix& x) const;
  /// Each chain's mean of (x - centre)^2.
  [[nodiscard]] backend::Matrix mean_squares(const std::vector<double>& centre, double inflation) const;
  [[nodiscard]] Readings averages(const std::vector<ColumnMoments>& columns) const;
  [[nodiscard]] Readings without_draws(Index count) const;
  [[nodiscard]] std::string extent() const;

  Context context_;
  backend::OwnedMatrix storage_;
  backend::Matrix means_;
  backend::Matrix squares_;
  backend::Matrix scratch_;
  Index draws_ = 0;
};

}  // namespace mixula::metrics
