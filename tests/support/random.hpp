// Random inputs that are the same with every standard library: its engines are specified, and its distributions are
// not.
#pragma once

#include <cmath>
#include <numbers>
#include <random>

namespace mixula::test {

/// Never either end.
template <class Engine>
double draw_uniform(Engine& engine, double low = 0, double high = 1) {
  return low + (high - low) * (double(std::uint32_t(engine())) + 0.5) * 0x1p-32;
}

template <class Engine>
double draw_exponential(Engine& engine) {
  return -std::log(draw_uniform(engine));
}

template <class Engine>
double draw_normal(Engine& engine) {
  const double radius = std::sqrt(2 * draw_exponential(engine));
  return radius * std::cos(draw_uniform(engine, 0, 2 * std::numbers::pi));
}

}  // namespace mixula::test
