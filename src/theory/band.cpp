#include "theory/band.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace mixula::theory {
namespace {

/// The factors of I - moves by the elimination of Grassmann, Taksar and Heyman. It never subtracts, so far tails and
/// the weights of well-separated modes keep their digits.
class Factors {
 public:
  Factors(const Band& moves, std::vector<double> losses, Index above, Index below)
      : size_(Index(moves.size())), above_(above), below_(below), entries_(size_ * (above + below + 1)) {
    for (Index j = 0; j < size_; ++j) {
      if (!moves[j].values.empty()) std::ranges::copy(moves[j].values, column(j) + moves[j].first);
    }
    for (Index k = 0; k < size_; ++k) {
      double* leaving = column(k);
      const Index end = end_below(k);
      // The addend keeps the last pivot of a chain that loses nothing from being zero.
      leaving[k] = std::accumulate(leaving + k + 1, leaving + end, losses[k] + 1e-40);
      for (Index j = k + 1; j < std::min(size_, k + above_ + 1); ++j) {
        double* through = column(j);
        const double share = through[k] / leaving[k];
        if (share == 0) continue;
        for (Index i = k + 1; i < end; ++i) through[i] += share * leaving[i];
        losses[j] += share * losses[k];
      }
    }
  }

  void solve(std::vector<double>& x) {
    for (Index k = 0; k < size_; ++k) {
      const double* leaving = column(k);
      const double share = x[k] / leaving[k];
      for (Index i = k + 1; i < end_below(k); ++i) x[i] += share * leaving[i];
    }
    for (Index k = size_; k-- > 0;) {
      const double* leaving = column(k);
      x[k] /= leaving[k];
      for (Index i = std::max<Index>(0, k - above_); i < k; ++i) x[i] += x[k] * leaving[i];
    }
  }

 private:
  /// Indexed by row.
  double* column(Index j) { return entries_.data() + j * (above_ + below_) + above_; }
  [[nodiscard]] Index end_below(Index k) const { return std::min(size_, k + below_ + 1); }

  Index size_;
  Index above_;
  Index below_;
  std::vector<double> entries_;
};

}  // namespace

double Run::sum() const { return std::ranges::fold_left(values, 0.0, std::plus()); }

void Run::scale(double factor) {
  for (double& value : values) value *= factor;
}

void Run::trim() {
  const auto matters = [](double value) { return std::abs(value) > 1e-24; };
  values.erase(std::find_if(values.rbegin(), values.rend(), matters).base(), values.end());
  const auto start = std::ranges::find_if(values, matters);
  first += start - values.begin();
  values.erase(values.begin(), start);
}

Run product(const Band& a, const Run& x) {
  Index first = std::numeric_limits<Index>::max();
  Index end = 0;
  for (Index j = x.first; j < x.end(); ++j) {
    if (a[j].values.empty()) continue;
    first = std::min(first, a[j].first);
    end = std::max(end, a[j].end());
  }
  if (first >= end) return {};
  Run y{first, std::vector<double>(end - first)};
  for (Index j = x.first; j < x.end(); ++j) {
    const std::vector<double>& column = a[j].values;
    if (column.empty()) continue;
    const double factor = x[j];
    double* out = &y.values[a[j].first - first];
    for (std::size_t i = 0; i < column.size(); ++i) out[i] += factor * column[i];
  }
  y.trim();
  return y;
}

Band product(const Band& a, const Band& b) {
  Band c(b.size());
  std::ranges::transform(b, c.begin(), [&](const Run& column) { return product(a, column); });
  return c;
}

double cost_of_squaring(const Band& a) {
  double cost = 0;
  for (const Run& column : a) {
    for (Index j = column.first; j < column.end(); ++j) cost += double(a[j].values.size());
  }
  return cost;
}

std::optional<Run> settled_masses(const Band& moves, std::vector<double> losses, Run guess, double most_work) {
  Index above = 0;
  Index below = 0;
  for (Index j = 0; j < Index(moves.size()); ++j) {
    if (moves[j].values.empty()) continue;
    above = std::max(above, j - moves[j].first);
    below = std::max(below, moves[j].end() - 1 - j);
  }
  if (double(moves.size()) * double(above + 32) * double(below + 32) > most_work) return std::nullopt;
  Factors factors(moves, std::move(losses), above, below);
  for (int round = 0; round < 12; ++round) {
    const Run before = guess;
    factors.solve(guess.values);
    guess.scale(1 / guess.sum());
    double change = 0;
    for (Index i = 0; i < guess.end(); ++i) change += std::abs(guess[i] - before[i]);
    if (round > 0 && change < 1e-13) return guess;
  }
  return std::nullopt;
}

}  // namespace mixula::theory
