// Runs a whole study of a potential that is typed as a formula.
#include <mixula/mixula.hpp>

#include <iostream>

int main() try {
  const mixula::RunResult result = mixula::run({.potential = {"formula", {{"energy", "x[0]^2/2 + (x[1] - x[0]^2)^2"}}},
                                                .steps = 4000,
                                                .step_size = 0.005,
                                                .metrics = {"mean"}});
  for (const mixula::Estimate& mean : result.measurements.back().estimates) {
    std::cout << mean.metric << ' ' << mean.value.value() << " +- " << mean.standard_error.value() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
