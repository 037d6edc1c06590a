// An energy typed as text, with its derivative: as C++ to compile, and interpreted. docs/formulas.md has the language.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mixula::formula {

enum class Variable {
  radius,      ///< r
  coordinate,  ///< x, one coordinate of a separable sum
  vector,      ///< x[0], x[1], ...
};

/// Named parameters. A list is indexed, as y[j].
using Values = std::map<std::string, std::vector<double>>;

/// The value of a formula in d alone. Throws InputError.
[[nodiscard]] double value_of(std::string_view text, std::int64_t dim);

struct Program;

/// Immutable, so cheap to copy and safe to share between threads.
class Formula {
 public:
  /// `dim` may be 0 if the formula does not need d; a vector formula's highest index then gives it. Throws InputError.
  Formula(std::string_view text, Variable variable, std::int64_t dim, const Values& parameters);

  [[nodiscard]] std::int64_t dim() const;

  /// Defines `struct Generated`, whose only data member is `double constants[max(1, constants().size())]`.
  /// It holds none of the formula's text, and depends on a parameter's value only where that is an index or a bound.
  [[nodiscard]] std::string code() const;
  [[nodiscard]] std::vector<double> constants() const;
  /// Roughly the multiply-adds of one derivative, with a few for each instruction, since some are functions.
  [[nodiscard]] double cost() const;

  /// U at a radius r or a coordinate x, in float or double arithmetic.
  template <class Real>
  [[nodiscard]] Real energy(Real at) const;
  /// dU/dr or dU/dx. Zero at r = 0, as the gradient is.
  template <class Real>
  [[nodiscard]] Real derivative(Real at) const;
  /// Where a profile has wells or barriers that are too narrow for a scan to find.
  [[nodiscard]] std::vector<double> narrow_features() const;

  /// Returns U of a vector formula. Both spans hold dim() numbers.
  double energy_and_gradient(std::span<const double> x, std::span<double> gradient) const;

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace mixula::formula
