#include "support/coupled.hpp"

#include <cmath>
#include <random>
#include <sstream>

namespace mixula::test {
namespace {

std::vector<double> wave(std::int64_t size, double phase) {
  std::vector<double> values(size);
  for (std::int64_t j = 0; j < size; ++j) values[j] = std::sin(phase * double(j + 1));
  return values;
}

}  // namespace

std::vector<double> some_variances(std::int64_t dim) {
  std::vector<double> variances = wave(dim, 2);
  for (double& variance : variances) variance = 1 + variance / 2;
  return variances;
}

Parameter some_covariance(std::int64_t dim, double neighbours) {
  const std::vector<double> variances = some_variances(dim);
  std::vector<std::vector<double>> rows(dim);
  for (std::int64_t i = 0; i < dim; ++i) {
    for (std::int64_t j = 0; j < dim; ++j) {
      rows[i].push_back(std::sqrt(variances[i] * variances[j]) * std::pow(neighbours, std::abs(i - j)));
    }
  }
  return Parameter::matrix(rows);
}

Component some_gaussian(std::int64_t dim, bool dense) {
  return {"gaussian", {{"mean", wave(dim, 1)}, {"covariance", dense ? some_covariance(dim) : some_variances(dim)}}};
}

Component some_mixture(std::int64_t dim) {
  return {"mixture",
          {{"centres", Parameter::matrix({wave(dim, 1), wave(dim, 2), wave(dim, 4)})},
           {"weights", {1, 2, 5}},
           {"scales", {1, 0.8, 1.3}},
           {"exponents", {2, 1.5, 3}}}};
}

Component some_regression(const Scratch& folder, const std::string& family, std::int64_t predictors, int rows) {
  std::mt19937_64 random(predictors);
  const auto uniform = [&] { return double(random() % 2001) / 1000 - 1; };
  std::vector<std::string> names;
  std::ostringstream text;
  text << "label,flag";
  for (std::int64_t j = 1; j <= predictors; ++j) text << ',' << names.emplace_back("p" + std::to_string(j));
  text << ",level\n";
  for (int i = 0; i < rows; ++i) {
    text << "row" << i << ',' << random() % 2;
    for (std::int64_t j = 0; j < predictors; ++j) text << ',' << uniform();
    text << ',' << 2 * uniform() << '\n';
  }
  const std::string file = "data-" + std::to_string(predictors) + "-" + std::to_string(rows) + ".csv";
  return {"regression",
          {{"data", folder.write(file, text.str()).string()},
           {"family", family},
           {"response", std::string(family == "linear" ? "level" : "flag")},
           {"predictors", names},
           {"prior", "normal"},
           {"prior_scale", 1.5}}};
}

Component valley_formula() {
  return {"formula", {{"energy", "r^2/2 + stiffness * sum(j, 1, d - 1, (x[j] - sin(x[j-1]))^2)"}, {"stiffness", 0.7}}};
}

Component valley_source(const Scratch& folder, int gradient_factor) {
  const std::string factor = std::to_string(gradient_factor);
  const std::string gradient = R"(
  template <class View, class Gradient, class Real = typename View::Real>
  MIXULA_HD void gradient(const View& x, Gradient& g) const {
    for (int j = 0; j < x.size(); ++j) {
      Real pull(0);
      if (j > 0) pull = Real(2) * gap(x, j);
      if (j + 1 < x.size()) pull = pull - Real()" +
                               factor + R"() * gap(x, j + 1) * mixula::sincos(x[j]).cos;
      g.set(j, x[j] + Real(stiffness) * pull);
    }
  })";
  const std::string header = R"(#pragma once
#include <mixula/potentials/structure.hpp>
struct Valley : mixula::General {
  double stiffness = 100;
  template <class View>
  MIXULA_HD auto gap(const View& x, int j) const { return x[j] - mixula::sincos(x[j - 1]).sin; }
  template <class View, class Real = typename View::Real>
  MIXULA_HD Real energy(const View& x) const {
    Real u = Real(0.5) * x[0] * x[0];
    for (int j = 1; j < x.size(); ++j) u = u + Real(0.5) * x[j] * x[j] + Real(stiffness) * gap(x, j) * gap(x, j);
    return u;
  })" + (gradient_factor == 0 ? "" : gradient) +
                             "\n};\n";
  return {
      "source",
      {{"path", folder.write("valley" + factor + ".hpp", header).string()}, {"type", "Valley"}, {"stiffness", 0.7}}};
}

}  // namespace mixula::test
