#pragma once

#include <mixula/report.hpp>
#include <mixula/run.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mixula {

/// One ensemble of a cell. run(replicate.spec) repeats it.
struct Replicate {
  Spec spec{};
  std::string device{};
  std::int64_t threads = 0;  ///< On the CPU; else 0.
  std::vector<Measurement> measurements{};
  Divergence divergence{};
  std::vector<std::string> warnings{};
  bool stopped_on_settling = false;
  bool is_stuck = false;  ///< It ended flat, but farther from the target than the step's bias explains.
  /// The least time in which the chains can forget where they were, from their spread at the end.
  double relaxation_time = 0;
  double seconds_advancing = 0;
  double seconds_measuring = 0;
  /// The relative standard error of a step that pilot runs chose. Missing where 0.1.0 stored the replicate.
  std::optional<double> step_error{};
};

struct Cell {
  std::string id{};                                ///< A digest of its settings.
  std::vector<std::string> labels{};               ///< One for each swept key.
  std::string step_rule{};                         ///< In words.
  std::optional<double> tuned_for{};               ///< The epsilon that its step was tuned for.
  std::map<std::int64_t, Replicate> replicates{};  ///< The finished ones, by number.
};

/// `ok` and `already_below` need an exact estimator. Any other gives `at_least`.
enum class Status { ok, already_below, censored, bias_above_eps, below_floor, diverged, at_least, no_reference };

[[nodiscard]] std::string_view name_of(Status status);

/// K(epsilon) of one cell.
struct StepsNeeded {
  std::size_t cell = 0;
  double epsilon = 0;
  Status status = Status::ok;
  std::optional<std::int64_t> steps{};  ///< Set for `ok` and `at_least`, and 0 for `already_below`.
  std::optional<std::int64_t> low{};    ///< A 95% interval, which for `at_least` has no upper end.
  std::optional<std::int64_t> high{};
  Kind kind = Kind::exact;             ///< The metric's: a lower bound on it gives a lower bound on K.
  std::string note{};                  ///< What would mend the status.
  std::optional<double> acceptance{};  ///< Over the whole run, for a scheme that rejects.
};

struct FitPoint {
  std::size_t cell = 0;
  double x = 0;
  /// For K, where the curve crosses epsilon, between steps; for a censored cell, the last step that was above it.
  std::optional<double> y{};
  double low = 0;  ///< A 95% interval.
  double high = 0;
  std::string left_out{};  ///< The reason; empty for a point that the fit uses.
  bool is_censored = false;
};

/// A slope of log y against log x over a range of x, with a 95% bootstrap interval.
struct Slope {
  double exponent = 0;
  double low = 0;
  double high = 0;
  double from = 0;
  double to = 0;
};

enum class Against { dim, inv_epsilon, step_size };

[[nodiscard]] std::string_view name_of(Against against);

/// K against dim or 1/epsilon, or the stationary bias against the step size.
struct Fit {
  Against against = Against::dim;
  std::string metric{};
  Kind kind = Kind::exact;  ///< With `lower_bound` the slope is the bound's, and says nothing of the exponent.
  std::string series{};     ///< The values of the other swept keys, in words.
  std::optional<double> epsilon{};
  std::string step_rule{};
  std::string start{};
  std::vector<FitPoint> points{};  ///< By rising x.
  std::optional<Slope> slope{};    ///< Missing with fewer than two points to use.
  std::vector<Slope> local_slopes{};
  std::string theorem{};  ///< The best bound that applies, if any; it is an order, not a count.
  std::optional<double> theorem_exponent{};
};

struct SweepResult {
  std::vector<std::string> keys{};  ///< The swept ones.
  std::vector<Cell> cells{};        ///< The last key varies fastest.
  std::string metric{};             ///< Of the convergence study; empty without one.
  std::vector<double> epsilon{};
  std::vector<StepsNeeded> steps{};
  std::vector<Fit> fits{};
  bool interrupted = false;
  Report report{};
};

}  // namespace mixula
