// Constants as a user types them.
#include <mixula/theory.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "input/checks.hpp"

namespace mixula {
namespace {

constexpr Verdict given = Verdict::given;

class Constants {
 public:
  explicit Constants(const std::vector<Setting>& settings) {
    const std::vector<std::string_view> known{"alpha_G", "L_G", "ell_G", "alpha_H",     "L_H",      "ell_H",
                                              "beta",    "a",   "b",     "log_sobolev", "poincare", "R"};
    for (const auto& [key, value] : settings) {
      if (!std::ranges::contains(known, key)) refuse_unknown("constant", key, known);
      texts_[key] = value;
    }
  }

  [[nodiscard]] bool has(const std::string& key) const { return texts_.contains(key); }
  void check(bool holds, const std::string& key, std::string_view reason) const {
    if (!holds) require(false, key, texts_.at(key), reason);
  }
  void need(const std::string& key, std::initializer_list<std::string> dependents) const {
    for (const std::string& other : dependents)
      check(has(key) || !has(other), other, fmt::format("also needs {}", key));
  }

  [[nodiscard]] std::vector<double> list(const std::string& key) const {
    if (!has(key)) return {};
    std::string text = texts_.at(key);
    std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == ' '; });
    std::istringstream items(text);
    std::vector<double> values;
    for (std::string item; std::getline(items, item, ',');) {
      const std::size_t slash = item.find('/');
      const double below = slash == std::string::npos ? 1 : decimal(key, item.substr(slash + 1));
      values.push_back(decimal(key, item.substr(0, slash)) / below);
      check(std::isfinite(values.back()) && values.back() >= 0, key, "must be finite and not negative");
    }
    check(!values.empty(), key, "needs a value");
    return values;
  }

  [[nodiscard]] std::optional<double> number(const std::string& key, bool may_be_zero) const {
    const std::vector<double> values = list(key);
    if (values.empty()) return std::nullopt;
    check(values.size() == 1, key, "must be one number");
    check(may_be_zero || values[0] > 0, key, "must be positive");
    return values[0];
  }

  [[nodiscard]] Rational exponent(const std::string& key, double value) const {
    check(value == 0 || (value >= 1e-3 && value <= 1000), key, "must be from 0.001 to 1000");
    return Rational::nearest(value);
  }

  [[nodiscard]] Property property(const std::string& key, bool may_be_zero) const {
    if (!has(key)) return {};
    return {{given}, texts_.at(key) == "yes" ? std::nullopt : number(key, may_be_zero)};
  }

 private:
  [[nodiscard]] double decimal(const std::string& key, const std::string& text) const {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    check(error == std::errc() && end == text.data() + text.size(), key, "must be a number, or a fraction such as 2/3");
    return value;
  }

  std::map<std::string, std::string> texts_;
};

Smoothness read_smoothness(const Constants& constants, const std::string& of) {
  const std::string alpha = "alpha_" + of;
  const std::string size = "L_" + of;
  const std::string ell = "ell_" + of;
  constants.need(alpha, {size, ell});
  if (!constants.has(alpha)) return {};
  const std::vector<double> exponents = constants.list(alpha);
  const std::vector<double> sizes = constants.list(size);
  constants.check(sizes.size() <= 1 || sizes.size() == exponents.size(), size,
                  "needs one value, or one for each " + alpha);
  Smoothness claim{{given}, constants.exponent(ell, constants.number(ell, true).value_or(0))};
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    constants.check(exponents[i] <= 1, alpha, "must be at most 1");
    constants.check(exponents[i] > 0 || of == "H", alpha, "must be positive");
    claim.terms.push_back({constants.exponent(alpha, exponents[i]),
                           sizes.empty() ? std::nullopt : std::optional(sizes[i % sizes.size()])});
  }
  std::ranges::sort(claim.terms, std::less(), &HolderTerm::alpha);
  return claim;
}

}  // namespace

Assumptions claimed_assumptions(const std::vector<Setting>& constants) {
  const Constants read(constants);
  Assumptions claims;
  claims.gradient = read_smoothness(read, "G");
  claims.hessian = read_smoothness(read, "H");
  read.need("beta", {"a", "b"});
  read.need("a", {"b"});
  if (const std::optional<double> beta = read.number("beta", false)) {
    claims.dissipativity = {{given}, read.exponent("beta", *beta), read.number("a", false), read.number("b", true)};
  }
  claims.log_sobolev = read.property("log_sobolev", false);
  claims.poincare = read.property("poincare", false);
  claims.convex_outside = read.property("R", true);
  return claims;
}

}  // namespace mixula
