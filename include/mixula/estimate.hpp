#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mixula {

enum class Kind {
  exact,        ///< Converges to the named quantity in R^d.
  lower_bound,  ///< Converges to something no larger.
  proxy
};

[[nodiscard]] constexpr std::string_view name_of(Kind kind) {
  return kind == Kind::exact ? "exact" : (kind == Kind::lower_bound ? "lower_bound" : "proxy");
}

struct Estimate {
  std::string metric{};
  /// Missing once a chain has diverged, or with too few chains; `method` then says which.
  std::optional<double> value{};
  std::optional<double> standard_error{};
  /// The level that a perfect sample of the same size stays under 95% of the time. Plain moments have none. Like the
  /// error, it allows for rows that depend on one another.
  std::optional<double> floor{};
  Kind kind = Kind::exact;  ///< It can differ between two measurements of one metric.
  /// It has the word "capped" where the estimator would read no more, however much larger the truth.
  std::string method{};
};

}  // namespace mixula
