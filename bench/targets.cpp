#include "targets.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <random>

#include "../tests/support/random.hpp"

namespace mixula::bench {
namespace {

std::vector<std::vector<double>> normal_rows(int rows, int columns) {
  std::mt19937_64 random(rows);
  std::vector<std::vector<double>> values(rows, std::vector<double>(columns));
  for (auto& row : values) {
    for (double& value : row) value = test::draw_normal(random);
  }
  return values;
}

Parameter banded_covariance(int dim) {
  std::vector<std::vector<double>> rows(dim);
  for (int i = 0; i < dim; ++i) {
    for (int j = 0; j < dim; ++j) rows[i].push_back(1.0 / (1 + std::abs(i - j)));
  }
  return Parameter::matrix(rows);
}

}  // namespace

Targets::Targets() : data_(std::filesystem::temp_directory_path() / fmt::format("mixula-bench-{}.csv", getpid())) {
  std::ofstream file(data_);
  for (const auto& row : normal_rows(1000, 25)) {
    file << (row[0] > row[1] ? 1 : 0);
    for (std::size_t j = 1; j < row.size(); ++j) file << ',' << row[j];
    file << '\n';
  }
  const auto add = [this](const std::string& name, int dim, Component potential, double step_size = 0.005) {
    Spec& spec = specs_[name] = power_mix(dim, 1, Backend::cpu);
    spec.potential = std::move(potential);
    spec.step_size = step_size;
  };
  for (const char* name :
       {"gaussian", "linear-tails", "double-well", "ripple", "gen-gaussian", "student-t", "banana"}) {
    add(name, headline_dim, {name});
  }
  add("power-mix", headline_dim, power_mix(1, 1, Backend::cpu).potential);
  add("funnel", headline_dim, {"funnel", {{"sigma", 0.1}}});
  add("radial", headline_dim, {"radial", {{"energy", "r^2.5 + 0.5*r^3"}}});
  add("separable", headline_dim, {"separable", {{"energy", "abs(x)^p / p"}, {"p", 1.5}}});
  add("formula", 16, {"formula", {{"energy", "r^2/2 + sum(j, 1, d - 1, (x[j] - sin(x[j-1]))^2)"}}});
  add("mixture", 32, {"mixture", {{"centres", Parameter::matrix(normal_rows(16, 32))}}});
  add("dense-gaussian", headline_dim, {"gaussian", {{"covariance", banded_covariance(headline_dim)}}});
  add("logistic", 25,
      {"regression", {{"data", data_.string()}, {"family", "logistic"}, {"response", 0}, {"prior", "normal"}}}, 1e-4);
}

Targets::~Targets() {
  std::error_code ignored;
  std::filesystem::remove(data_, ignored);
}

Spec Targets::spec_of(const std::string& name, Backend backend, std::int64_t chains) const {
  Spec spec = specs_.at(name);
  spec.backend = backend;
  spec.chains = chains;
  return spec;
}

}  // namespace mixula::bench
