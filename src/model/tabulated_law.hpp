#pragma once

#include <optional>
#include <vector>

#include "backend/quantile_curve.hpp"
#include "model/modes.hpp"

namespace mixula::model {

/// A one-dimensional law, tabulated by quadrature as the normal score z = Phi^-1(F) of each chart position, out to
/// |z| = 9.
class TabulatedLaw {
 public:
  /// The density is that of the chart position, up to a constant. Nothing if its mass is not within the range of
  /// double, or if it is too rough to tabulate.
  [[nodiscard]] static std::optional<TabulatedLaw> tabulate(const backend::Chart& chart, LogDensity log_density,
                                                            const std::vector<double>& modes);

  [[nodiscard]] const backend::Chart& chart() const { return chart_; }
  [[nodiscard]] double log_density(double position) const { return log_density_(position) - log_mass_; }
  [[nodiscard]] bool covers(double position) const;
  /// Past the table, the score of its end.
  [[nodiscard]] double score_of(double position) const;
  [[nodiscard]] double value_at_score(double score) const;
  [[nodiscard]] double mean() const { return chart_.centre + mean_offset_; }
  /// E (x - centre)^2.
  [[nodiscard]] double mean_square() const { return mean_square_; }
  [[nodiscard]] const std::vector<backend::CurveNode>& quantile_nodes() const { return to_position_; }

 private:
  TabulatedLaw(const backend::Chart& chart, LogDensity log_density);

  backend::Chart chart_;
  LogDensity log_density_;
  double log_mass_ = 0;
  double mean_offset_ = 0;
  double mean_square_ = 0;
  std::vector<backend::CurveNode> to_score_;
  std::vector<backend::CurveNode> to_position_;
};

}  // namespace mixula::model
