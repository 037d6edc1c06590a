#include <algorithm>
#include <cmath>
#include <map>

#include "input/host_memory.hpp"
#include "model/special.hpp"
#include "model/target_laws.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

using backend::Matrix;
using potentials::Mixture;

/// In a plain list, each number is one centre's value in every coordinate.
Dense read_centres(const Parameters& parameters, Request& request) {
  const Parameter& given = parameters.numbers("centres");
  const auto size = Index(given.values.size());
  if (given.columns > 0) {
    parameters.imply_dim("centres", given.columns, request.dim);
    return {size / given.columns, given.columns, given.values};
  }
  // The law, a table in each precision, and a copy for exact draws.
  require_host_memory(28 * double(size) * double(request.known_dim()), "potential.centres",
                      "use fewer centres, or lower dim");
  Dense centres{size, request.known_dim()};
  for (Index k = 0; k < size; ++k) std::ranges::fill(centres.row(k), given.values[k]);
  return centres;
}

MixtureLaw read_mixture(Parameters& parameters, Request& request) {
  Dense centres = read_centres(parameters, request);
  const Index count = centres.rows;
  const auto positives = [&](const std::string& name, double fallback) {
    std::vector<double> values = parameters.each(name, fallback, count, "centres");
    parameters.require(std::ranges::min(values) > 0, name, "each must be positive");
    return values;
  };
  MixtureLaw law{positives("weights", 1), std::move(centres), positives("scales", 1), positives("exponents", 2)};
  parameters.require(std::ranges::min(law.exponents) >= 0.1 && std::ranges::max(law.exponents) <= 100, "exponents",
                     "each must be from 0.1 to 100");
  const double total = std::ranges::fold_left(law.weights, 0.0, std::plus());
  const auto d = double(request.dim);
  const double log_sphere = ln2 + d / 2 * std::log(pi) - std::lgamma(d / 2);
  for (Index k = 0; k < count; ++k) {
    const double a = law.exponents[k];
    law.weights[k] /= total;
    law.log_heights.push_back(std::log(law.weights[k]) - d * std::log(law.scales[k]) - log_sphere -
                              (d / a - 1) * std::log(a) - std::lgamma(d / a));
  }
  return law;
}

Dense shapes_of(const MixtureLaw& law) {
  Dense shapes{law.centres.rows, 4};
  // U is known up to a constant, and a large one would cost its digits.
  const double highest = std::ranges::max(law.log_heights);
  for (Index k = 0; k < shapes.rows; ++k) {
    shapes(k, Mixture::log2_height) = (law.log_heights[k] - highest) / ln2;
    shapes(k, Mixture::inverse_scale2) = std::pow(law.scales[k], -2);
    shapes(k, Mixture::half_power_less_one) = law.exponents[k] / 2 - 1;
    shapes(k, Mixture::log2_e_over_power) = 1 / (ln2 * law.exponents[k]);
  }
  return shapes;
}

void draw(const MixtureLaw& law, backend::Device& device, const Matrix& x,
          const std::function<void(const Matrix&)>& more_normals) {
  std::map<double, backend::QuantileCurve> curves;
  std::vector<backend::Uploaded<backend::CurveNode>> nodes;
  std::vector<backend::ComponentLaw> components;
  double below = 0;
  for (std::size_t k = 0; k < law.weights.size(); ++k) {
    const double a = law.exponents[k];
    if (!curves.contains(a)) {
      const TabulatedLaw radius = power_radius_law(a, x.columns);
      nodes.emplace_back(device, radius.quantile_nodes());
      curves[a] = {nodes.back().get(), int(radius.quantile_nodes().size()), radius.chart()};
    }
    below += law.weights[k];
    components.push_back({normal_score(below, std::max(1 - below, 1e-300)), law.scales[k], curves[a]});
  }
  const backend::Uploaded placed(device, components);
  const backend::Uploaded centres(device, law.centres.values);
  backend::Workspace workspace(device);
  const auto [choices, norms] = workspace.carve(backend::extents(x.rows, 2), backend::extents(x.rows));
  more_normals(choices);
  device.sum_rows(x.rows, x.columns, backend::SquaredDistance{x, nullptr}, norms);
  device.map(x.rows, 1, backend::ChooseComponent{choices, norms.as<double>(), placed.get(), int(components.size())});
  device.map(x.rows, x.columns, backend::PlaceInComponent{x, choices, centres.get()});
}

}  // namespace

Target mixture(Parameters& parameters, Request& request) {
  const auto law = std::make_shared<const MixtureLaw>(read_mixture(parameters, request));
  Target target = target_with_tables("Mixture", [law](Tables& tables) {
    return Mixture{{}, tables.place(law->centres), tables.place(shapes_of(*law)), int(law->centres.rows)};
  });
  target.functor.cost = double(law->centres.rows) * double(3 * law->centres.columns + 30);
  target.tail_exponent = std::ranges::min(law->exponents);
  target.draw = [law](backend::Device& device, const Matrix& x, const auto& more) { draw(*law, device, x, more); };
  target.mixture = law;
  return target;
}

}  // namespace mixula::model
