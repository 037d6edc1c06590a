#include "support/plain_coupled.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <set>

#include "support/files.hpp"

namespace mixula::test::plain {
namespace {

using Number = std::complex<double>;
using Point = std::vector<Number>;

Number square(Number x) { return x * x; }

class Energy {
 public:
  Energy(const Component& potential, const std::vector<std::uint32_t>& words) : potential_(&potential) {
    if (potential.name != "regression") return;
    const std::vector<CsvRow> all = read_csv(text("data"));
    rows_ = words.empty() ? all : std::vector<CsvRow>();
    for (const std::uint32_t word : words) rows_.push_back(all[std::size_t(word / 0x1p32 * double(all.size()))]);
    observations_ = double(all.size());
  }

  Number operator()(const Point& x) const {
    const std::string& name = potential_->name;
    if (name == "gaussian") return gaussian(x);
    if (name == "mixture") return mixture(x);
    if (name == "regression") return regression(x);
    Number u = 0;
    if (name == "funnel") {
      u = square(x[0] / at("sigma")) / 2.0;
      for (std::size_t j = 1; j < x.size(); ++j) u += (x[0] + square(x[j]) / std::exp(x[0])) / 2.0;
    } else if (name == "banana") {
      u = (square(x[0] / at("sigma")) + square(x[1] - at("bend") * (square(x[0]) - square(at("sigma"))))) / 2.0;
      for (std::size_t j = 2; j < x.size(); ++j) u += square(x[j]) / 2.0;
    } else {
      for (const Number entry : x) u += square(entry) / 2.0;
      for (std::size_t j = 1; j < x.size(); ++j) u += at("stiffness") * square(x[j] - std::sin(x[j - 1]));
    }
    return u;
  }

 private:
  [[nodiscard]] bool has(const char* key) const { return potential_->parameters.contains(key); }
  [[nodiscard]] const std::string& text(const char* key) const { return potential_->parameters.at(key).texts.at(0); }
  [[nodiscard]] double at(const char* key, std::size_t i = 0) const {
    const std::vector<double>& values = potential_->parameters.at(key).values;
    return values.at(values.size() == 1 ? 0 : i);
  }

  /// Elimination leaves each coordinate's offset and variance given those before it.
  [[nodiscard]] Number gaussian(Point x) const {
    const std::size_t d = x.size();
    const Parameter& covariance = potential_->parameters.at("covariance");
    std::vector<double> c = covariance.values;
    for (std::size_t j = 0; j < d; ++j) x[j] -= at("mean", j);
    Number u = 0;
    for (std::size_t j = 0; j < d; ++j) {
      const double variance = covariance.columns == 0 ? c[j] : c[j * d + j];
      u += square(x[j]) / (2 * variance);
      for (std::size_t i = j + 1; i < d && covariance.columns > 0; ++i) {
        const double factor = c[i * d + j] / variance;
        x[i] -= factor * x[j];
        for (std::size_t k = j + 1; k < d; ++k) c[i * d + k] -= factor * c[j * d + k];
      }
    }
    return u;
  }

  /// The highest component has height 1.
  [[nodiscard]] Number mixture(const Point& x) const {
    const auto d = double(x.size());
    Number density = 0;
    double highest = 0;
    for (std::size_t k = 0; k < potential_->parameters.at("centres").values.size() / x.size(); ++k) {
      const double a = at("exponents", k);
      const double height =
          at("weights", k) / (std::pow(at("scales", k), d) * std::pow(a, d / a - 1) * std::tgamma(d / a));
      Number r2 = 0;
      for (std::size_t j = 0; j < x.size(); ++j)
        r2 += square((x[j] - at("centres", k * x.size() + j)) / at("scales", k));
      density += height * std::exp(-std::pow(r2, a / 2) / a);
      highest = std::max(highest, height);
    }
    return -std::log(density / highest);
  }

  [[nodiscard]] Number regression(const Point& x) const {
    const std::vector<std::string>& predictors = potential_->parameters.at("predictors").texts;
    const bool linear = text("family") == "linear";
    const Number sigma = has("sigma") ? at("sigma") : std::exp(x.back());
    Number u = 0;
    for (const CsvRow& row : rows_) {
      Number z = x[0];
      for (std::size_t j = 0; j < predictors.size(); ++j) z += x[j + 1] * row.number(predictors[j]);
      const double y = row.number(text("response"));
      u += (linear ? square((y - z) / sigma) / 2.0 : std::log(1.0 + std::exp(z)) - y * z) * observations_ /
           double(rows_.size());
    }
    if (linear && !has("sigma")) u += (observations_ - 1) * x.back();
    if (has("sigma_prior_scale")) u += std::log(1.0 + square(sigma / at("sigma_prior_scale")));
    const double q = has("q") ? at("q") : (text("prior") == "laplace" ? 1 : 2);
    for (std::size_t j = 0; j <= predictors.size() && has("prior_scale"); ++j) {
      u += std::pow((x[j].real() < 0 ? -x[j] : x[j]) / at("prior_scale"), q) / q;
    }
    return u;
  }

  const Component* potential_;
  std::vector<CsvRow> rows_;
  double observations_ = 0;
};

}  // namespace

bool is_coupled(const Component& potential) {
  return std::set<std::string>{"mixture", "funnel", "banana", "regression", "formula", "source"}.contains(
             potential.name) ||
         potential.parameters.contains("covariance");
}

double coupled_energy(const Component& potential, std::span<const double> x) {
  return Energy(potential, {})({x.begin(), x.end()}).real();
}

std::vector<double> coupled_gradient(const Component& potential, std::span<const double> x,
                                     const std::vector<std::uint32_t>& words) {
  constexpr double step = 1e-30;
  const Energy energy(potential, words);
  Point point(x.begin(), x.end());
  std::vector<double> gradient;
  for (Number& entry : point) {
    entry.imag(step);
    gradient.push_back(energy(point).imag() / step);
    entry.imag(0);
  }
  return gradient;
}

}  // namespace mixula::test::plain
