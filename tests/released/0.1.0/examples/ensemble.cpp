// Watches KL fall on a double well.
#include <mixula/mixula.hpp>

#include <iostream>

int main() try {
  mixula::Ensemble ensemble({.potential = {"double-well"}, .scheme = {"tamed"}, .dim = 10, .step_size = 0.005});
  for (int leg = 0; leg < 5; ++leg) {
    const mixula::Estimate kl = ensemble.measure({"kl"}).front();
    std::cout << "step " << ensemble.step() << ": KL " << kl.value.value() << " +- " << kl.standard_error.value()
              << '\n';
    ensemble.advance(10);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
