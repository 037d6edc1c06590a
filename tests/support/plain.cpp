#include "support/plain.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace mixula::test::plain {
namespace {

double norm(std::span<const double> x) { return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)); }

struct Profile {
  double value = 0;
  double derivative = 0;
};

/// At a radius, or for a separable potential at one coordinate.
Profile profile(const Component& potential, double r) {
  const auto list = [&](const char* key) { return potential.parameters.at(key).values; };
  const auto number = [&](const char* key) { return list(key).at(0); };
  if (potential.name == "gaussian") {
    const double variance = std::pow(number("sigma"), 2);
    return {std::pow(r - number("mean"), 2) / (2 * variance), (r - number("mean")) / variance};
  }
  if (potential.name == "gen-gaussian") {
    const double p = number("p");
    return {std::pow(std::abs(r), p) / p, r == 0 ? 0 : std::pow(std::abs(r), p) / r};
  }
  if (potential.name == "double-well") return {std::pow(r, 4) / 4 - r * r / 2, r * r * r - r};
  if (potential.name == "ripple") {
    const double a = number("amplitude");
    const double w = number("frequency");
    const double big_r2 = std::pow(number("radius"), 2);
    const double h = std::max(0.0, 1 - r * r / big_r2);
    return {r * r / 2 + a * h * h * h * std::cos(w * r),
            r - a * h * h * (w * h * std::sin(w * r) + 6 * r * std::cos(w * r) / big_r2)};
  }
  Profile sum;
  for (std::size_t i = 0; i < list("exponents").size(); ++i) {
    const double a = list("exponents")[i];
    if (potential.name == "power-mix") {
      sum.value += list("weights")[i] * std::pow(r, a);
      sum.derivative += list("weights")[i] * a * std::pow(r, a - 1);
    } else {
      const double w = 1 + std::pow(r, 1 + a);
      sum.value += std::pow(w, 1 / (1 + a));
      sum.derivative += std::pow(r, a) * std::pow(w, 1 / (1 + a) - 1);
    }
  }
  return sum;
}

bool is_separable(const Component& potential) { return potential.name.ends_with("gaussian"); }

}  // namespace

Block philox(Block counter, std::uint64_t seed) {
  auto low = std::uint32_t(seed);
  auto high = std::uint32_t(seed >> 32U);
  for (int round = 0; round < 10; ++round, low += 0x9E3779B9U, high += 0xBB67AE85U) {
    const std::uint64_t a = std::uint64_t{0xD2511F53U} * counter[0];
    const std::uint64_t b = std::uint64_t{0xCD9E8D57U} * counter[2];
    counter = {std::uint32_t(b >> 32U) ^ counter[1] ^ low, std::uint32_t(b),
               std::uint32_t(a >> 32U) ^ counter[3] ^ high, std::uint32_t(a)};
  }
  return counter;
}

double normal(std::uint64_t seed, std::uint32_t purpose, std::uint64_t step, std::uint64_t chain, std::uint32_t j) {
  const auto high = std::uint32_t((step >> 32U) + (chain >> 32U) * 4096) + (purpose << 20U);
  const Block words = philox({std::uint32_t(chain), j / 4, std::uint32_t(step), high}, seed);
  const double uniform = std::abs(std::int32_t(words[j & 2U]) + 0.5) / 0x1p31;
  const double angle = std::numbers::pi * std::int32_t(words[(j & 2U) + 1]) / 0x1p31;
  return std::sqrt(-2 * std::log(uniform)) * (j % 2 == 0 ? std::sin(angle) : std::cos(angle));
}

double energy(const Component& potential, std::span<const double> x) {
  if (!is_separable(potential)) return profile(potential, norm(x)).value;
  double sum = 0;
  for (const double entry : x) sum += profile(potential, entry).value;
  return sum;
}

std::vector<double> gradient(const Component& potential, std::span<const double> x) {
  const double r = norm(x);
  const double slope = is_separable(potential) || r == 0 ? 0 : profile(potential, r).derivative / r;
  std::vector<double> g;
  for (const double entry : x)
    g.push_back(is_separable(potential) ? profile(potential, entry).derivative : slope * entry);
  return g;
}

void advance(const Spec& spec, std::int64_t chain, std::int64_t first_step, std::int64_t steps, std::span<double> x) {
  for (std::int64_t k = first_step; k < first_step + steps; ++k) {
    const double eta = spec.step_size * std::pow(double(k + 1), -spec.step_decay);
    const std::vector<double> g = gradient(spec.potential, x);
    const double whole = spec.scheme.name == "tamed" ? norm(g) : 0;
    for (std::uint32_t j = 0; j < x.size(); ++j) {
      const double size = spec.scheme.name == "tamed-coordinate" ? std::abs(g[j]) : whole;
      x[j] += std::sqrt(2 * eta) * normal(spec.seed, 0, k, spec.first_chain + chain, j) - eta * g[j] / (1 + eta * size);
    }
  }
}

}  // namespace mixula::test::plain
