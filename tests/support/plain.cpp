#include "support/plain.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <valarray>

#include "support/plain_coupled.hpp"

namespace mixula::test::plain {
namespace {

double norm(std::span<const double> x) { return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)); }

struct Profile {
  double value = 0;
  double derivative = 0;
};

/// At a radius, or for a separable potential at one coordinate.
Profile profile(const Component& potential, double r, std::size_t dim) {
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
  if (potential.name == "student-t") {
    const double width2 = number("nu") * std::pow(number("scale"), 2);
    const double power = number("nu") + double(dim);
    return {power / 2 * std::log(1 + r * r / width2), power * r / (width2 + r * r)};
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

namespace {

constexpr std::uint32_t smoothing = 6;
constexpr std::uint32_t accept = 7;
constexpr std::uint32_t velocity = 8;
constexpr std::uint32_t batch = 9;

Block words_at(std::uint64_t seed, std::uint32_t purpose, std::uint64_t step, std::uint64_t chain,
               std::uint32_t block) {
  const auto high = std::uint32_t((step >> 32U) + (chain >> 32U) * 4096) + (purpose << 20U);
  return philox({std::uint32_t(chain), block, std::uint32_t(step), high}, seed);
}

double symmetric(std::uint32_t word) { return (std::int32_t(word) + 0.5) / 0x1p31; }

double normal_from(std::uint32_t radius, std::uint32_t angle_word, bool sine) {
  const double angle = std::numbers::pi * std::int32_t(angle_word) / 0x1p31;
  return std::sqrt(-2 * std::log(std::abs(symmetric(radius)))) * (sine ? std::sin(angle) : std::cos(angle));
}

double generalised_normal(std::uint64_t seed, std::uint64_t step, std::uint64_t chain, std::uint32_t j, double p) {
  if (p == 2) return normal(seed, smoothing, step, chain, j);
  const double d = 1 + 1 / p - 1.0 / 3;
  for (std::uint32_t attempt = 0;; ++attempt) {
    const Block words = words_at(seed, smoothing + 16 * attempt, step, chain, j);
    const double z = normal_from(words[0], words[1], true);
    const double v = std::pow(1 + z / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(std::abs(symmetric(words[2]))) < z * z / 2 + d - d * v + d * std::log(v)) {
      return symmetric(words[3]) * std::pow(p * d * v, 1 / p);
    }
  }
}

}  // namespace

double normal(std::uint64_t seed, std::uint32_t purpose, std::uint64_t step, std::uint64_t chain, std::uint32_t j) {
  const Block words = words_at(seed, purpose, step, chain, j / 4);
  return normal_from(words[j & 2U], words[(j & 2U) + 1], j % 2 == 0);
}

double energy(const Component& potential, std::span<const double> x) {
  if (is_coupled(potential)) return coupled_energy(potential, x);
  if (!is_separable(potential)) return profile(potential, norm(x), x.size()).value;
  double sum = 0;
  for (const double entry : x) sum += profile(potential, entry, 1).value;
  return sum;
}

std::vector<double> gradient(const Component& potential, std::span<const double> x) {
  if (is_coupled(potential)) return coupled_gradient(potential, x);
  const double r = norm(x);
  const double slope = is_separable(potential) || r == 0 ? 0 : profile(potential, r, x.size()).derivative / r;
  std::vector<double> g;
  for (const double entry : x)
    g.push_back(is_separable(potential) ? profile(potential, entry, 1).derivative : slope * entry);
  return g;
}

namespace {

using Vector = std::valarray<double>;

Vector product(const Vector& a, const Vector& b, std::size_t d) {
  Vector c(b.size());
  const std::size_t columns = b.size() / d;
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t k = 0; k < d; ++k) c[i] += a[i / columns * d + k] * b[k * columns + i % columns];
  }
  return c;
}

/// x = origin + scale (root u), where root is the symmetric root of the preconditioner's correlations.
struct Coordinates {
  Coordinates(const Component& preconditioner, std::span<const double> start)
      : origin(0.0, start.size()), scale(1.0, start.size()) {
    if (preconditioner.name == "none") return;
    const std::size_t d = start.size();
    const std::vector<double>& c = preconditioner.parameters.at("covariance").values;
    const bool dense = preconditioner.name == "dense";
    for (std::size_t j = 0; j < d; ++j) scale[j] = std::sqrt(c[dense ? j * d + j : j]);
    if (!dense) return;
    Vector correlation(d * d);
    for (std::size_t i = 0; i < d * d; ++i) correlation[i] = c[i] / scale[i / d] / scale[i % d];
    root = correlation;
    for (int round = 0; round < 500; ++round) root += 0.25 * (correlation - product(root, root, d));
  }

  [[nodiscard]] Vector mixed(const Vector& v) const { return root.size() == 0 ? v : product(root, v, v.size()); }
  [[nodiscard]] Vector point(const Vector& u) const { return origin + scale * mixed(u); }

  Vector origin;
  Vector scale;
  Vector root;
};

/// One chain's steps, as the textbooks write them.
struct Walker {
  const Spec& spec;
  const Coordinates& coordinates;
  std::uint64_t chain;
  Vector x;
  Vector v{};

  [[nodiscard]] double parameter(const char* key) const { return spec.scheme.parameters.at(key).values.at(0); }
  [[nodiscard]] double u(const Vector& at) const {
    const Vector point = coordinates.point(at);
    return energy(spec.potential, {&point[0], at.size()});
  }

  [[nodiscard]] Vector g(const Vector& at, const std::vector<std::uint32_t>& words = {}) const {
    const Vector point = coordinates.point(at);
    const std::span<const double> view(&point[0], at.size());
    const std::vector<double> found =
        words.empty() ? gradient(spec.potential, view) : coupled_gradient(spec.potential, view, words);
    return coordinates.mixed(coordinates.scale * Vector(found.data(), at.size()));
  }

  [[nodiscard]] std::vector<std::uint32_t> batch_words(std::int64_t k) const {
    std::vector<std::uint32_t> words(spec.scheme.name == "sgld" ? std::size_t(parameter("batch_size")) : 0);
    for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = words_at(spec.seed, batch, k, chain, i / 4)[i % 4];
    return words;
  }

  [[nodiscard]] Vector normals(std::uint32_t purpose, std::int64_t k) const {
    Vector z(x.size());
    for (std::uint32_t j = 0; j < x.size(); ++j) z[j] = normal(spec.seed, purpose, k, chain, j);
    return z;
  }

  [[nodiscard]] Vector smoothed_gradient(std::int64_t k, double eta) const {
    const double p = parameter("p");
    const double mu = spec.scheme.parameters.contains("mu") ? parameter("mu") : std::sqrt(eta);
    Vector xi(x.size());
    for (std::uint32_t j = 0; j < x.size(); ++j) xi[j] = generalised_normal(spec.seed, k, chain, j, p);
    if (spec.scheme.name == "smoothed") return g(x + mu * xi);
    return (u(x + mu * xi) - u(x - mu * xi)) / (2 * mu) * std::pow(std::abs(xi), p) / xi;
  }

  void metropolis(std::int64_t k, double eta, const Vector& y) {
    const auto log_proposal = [&](const Vector& from, const Vector& to) {
      return -Vector(std::pow(to - from + eta * g(from), 2.0)).sum() / (4 * eta);
    };
    const double uniform = std::abs(symmetric(words_at(spec.seed, accept, k, chain, 0)[0]));
    if (std::log(uniform) < u(x) - u(y) + log_proposal(y, x) - log_proposal(x, y)) x = y;
  }

  /// Both half kicks about a point take the size of the step that leaves it.
  void baoab(std::int64_t k, double h) {
    const double c = std::exp(-parameter("friction") * h);
    if (v.size() == 0) {
      v = normals(velocity, k);
    } else {
      v -= h / 2 * g(x);
    }
    v -= h / 2 * g(x);
    x += h / 2 * v;
    v = c * v + std::sqrt(1 - c * c) * normals(0, k);
    x += h / 2 * v;
  }

  void step(std::int64_t k) {
    const std::string& scheme = spec.scheme.name;
    const double eta = spec.step_size * std::pow(double(k + 1), -spec.step_decay);
    if (scheme == "baoab") return baoab(k, eta);
    Vector drift = eta * (spec.scheme.parameters.contains("p") ? smoothed_gradient(k, eta) : g(x, batch_words(k)));
    if (scheme == "tamed") drift /= 1 + norm({&drift[0], drift.size()});
    if (scheme == "tamed-coordinate") drift /= Vector(1.0 + std::abs(drift));
    const Vector z =
        scheme == "leimkuhler-matthews" ? Vector((normals(0, k) + normals(0, k + 1)) / 2.0) : normals(0, k);
    const Vector moved = x + (std::sqrt(2 * eta) * z - drift);
    if (scheme == "mala") return metropolis(k, eta, moved);
    x = moved;
  }
};

}  // namespace

void advance(const Spec& spec, std::int64_t chain, std::int64_t first_step, std::int64_t steps, std::span<double> x) {
  Coordinates coordinates(spec.preconditioner, x);
  Walker walker{spec, coordinates, std::uint64_t(spec.first_chain + chain), Vector(x.data(), x.size())};
  if (spec.preconditioner.name != "none") std::swap(coordinates.origin, walker.x);
  for (std::int64_t k = first_step; k < first_step + steps; ++k) walker.step(k);
  const Vector end = coordinates.point(walker.x);
  std::copy(std::begin(end), std::end(end), x.begin());
}

}  // namespace mixula::test::plain
