#include "theory/panels.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <numeric>

namespace mixula::theory {
namespace {

using Polynomials = std::array<double, panel_nodes + 1>;

Polynomials legendre_at(double t) {
  Polynomials p{1, t};
#pragma GCC unroll 16
  for (int k = 1; k < panel_nodes; ++k) p[k + 1] = (2.0 * k + 1) / (k + 1) * t * p[k] - k / (k + 1.0) * p[k - 1];
  return p;
}

/// On [-1, 1].
struct Rule {
  Nodal nodes{};
  Nodal weights{};
  std::array<Nodal, panel_nodes> to_terms{};
};

const Rule& rule() {
  static const Rule made = [] {
    using Gauss = boost::math::quadrature::gauss<double, panel_nodes>;
    constexpr int half = panel_nodes / 2;
    Rule r;
    for (int i = 0; i < panel_nodes; ++i) {
      const int from_middle = i < half ? half - 1 - i : i - half;
      r.nodes[i] = std::copysign(Gauss::abscissa()[from_middle], i - half);
      r.weights[i] = Gauss::weights()[from_middle];
      const Polynomials p = legendre_at(r.nodes[i]);
      for (int k = 0; k < panel_nodes; ++k) r.to_terms[k][i] = (k + 0.5) * r.weights[i] * p[k];
    }
    return r;
  }();
  return made;
}

Polynomials legendre_at(const Panel& panel, double x) { return legendre_at(2 * (x - panel.middle()) / panel.width()); }

double integrate(const Function& f, const Panel& panel, double whole, double tolerance, int halvings_left) {
  const double left = panel.part(0, 2).integral(f);
  const double right = panel.part(1, 2).integral(f);
  if (!(std::abs(left + right - whole) > tolerance) || halvings_left == 0) return left + right;
  return integrate(f, panel.part(0, 2), left, tolerance, halvings_left - 1) +
         integrate(f, panel.part(1, 2), right, tolerance, halvings_left - 1);
}

}  // namespace

Panel Panel::part(Index k, Index parts) const {
  return {std::lerp(low, high, double(k) / double(parts)), std::lerp(low, high, double(k + 1) / double(parts))};
}

Nodal Panel::nodes() const {
  Nodal found = rule().nodes;
  for (double& node : found) node = middle() + node * width() / 2;
  return found;
}

Nodal Panel::weights() const {
  Nodal found = rule().weights;
  for (double& weight : found) weight *= width() / 2;
  return found;
}

Nodal Panel::sample(const Function& f) const {
  Nodal values = nodes();
  for (double& value : values) value = f(value);
  return values;
}

double Panel::integral(const Function& f) const {
  const Nodal values = sample(f);
  return width() / 2 * std::inner_product(values.begin(), values.end(), rule().weights.begin(), 0.0);
}

Nodal Panel::basis_at(double x) const {
  const Polynomials p = legendre_at(*this, x);
  const auto& to_terms = rule().to_terms;
  Nodal shares{};
  for (int k = 0; k < panel_nodes; ++k) {
    for (int i = 0; i < panel_nodes; ++i) shares[i] += p[k] * to_terms[k][i];
  }
  return shares;
}

Interpolant::Interpolant(const Panel& panel, const Nodal& values) : panel_(panel) {
  std::ranges::transform(rule().to_terms, terms_.begin(), [&](const Nodal& row) {
    return std::inner_product(values.begin(), values.end(), row.begin(), 0.0);
  });
}

double Interpolant::operator()(double x) const {
  const Polynomials p = legendre_at(panel_, x);
  return std::inner_product(terms_.begin(), terms_.end(), p.begin(), 0.0);
}

double Interpolant::slope(double x) const {
  const Polynomials p = legendre_at(panel_, x);
  Nodal slopes{0, 1};
  for (int k = 2; k < panel_nodes; ++k) slopes[k] = slopes[k - 2] + (2 * k - 1) * p[k - 1];
  return 2 / panel_.width() * std::inner_product(terms_.begin(), terms_.end(), slopes.begin(), 0.0);
}

double Interpolant::integral_up_to(double x) const {
  const Polynomials p = legendre_at(panel_, x);
  double sum = terms_[0] * (p[1] + 1);
#pragma GCC unroll 16
  for (int k = 1; k < panel_nodes; ++k) sum += terms_[k] * (p[k + 1] - p[k - 1]) * (1 / (2.0 * k + 1));
  return sum * panel_.width() / 2;
}

double Interpolant::roughness() const { return std::abs(terms_[panel_nodes - 2]) + std::abs(terms_[panel_nodes - 1]); }

std::vector<Panel> cover(const Panel& range, double widest, Index most,
                         const std::function<bool(const Panel&)>& is_too_coarse) {
  const double needed = std::ceil(range.width() / widest);
  if (!(needed >= 1 && needed <= double(most))) return {};
  const double narrowest = 1e-9 * range.width() / needed;
  std::vector<Panel> done;
  std::vector<Panel> waiting;
  for (auto k = Index(needed); k-- > 0;) waiting.push_back(range.part(k, Index(needed)));
  while (!waiting.empty()) {
    if (std::ssize(done) + std::ssize(waiting) > most) return {};
    const Panel panel = waiting.back();
    waiting.pop_back();
    if (panel.width() > narrowest && is_too_coarse(panel)) {
      waiting.insert(waiting.end(), {panel.part(1, 2), panel.part(0, 2)});
    } else {
      done.push_back(panel);
    }
  }
  return done;
}

double integrate(const Function& f, const Panel& panel, double tolerance) {
  return integrate(f, panel, panel.integral(f), tolerance, 10);
}

}  // namespace mixula::theory
