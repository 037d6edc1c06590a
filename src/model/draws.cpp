#include "model/draws.hpp"

#include <algorithm>

#include "backend/memory.hpp"

namespace mixula::model {
namespace {

using backend::Device;
using backend::Matrix;

void set_radii(Device& device, const Matrix& normals, double* squared_norms, const double* radii, double centre) {
  device.sum_rows(normals.rows, normals.columns, backend::SquaredDistance{normals, nullptr},
                  {squared_norms, normals.rows});
  device.map(normals.rows, normals.columns, backend::SetRadius{normals, squared_norms, radii, centre});
}

void draw_target(Device& device, const Problem& problem, const Matrix& out, Purpose purpose, Purpose radius_purpose,
                 Index first_chain) {
  const Seed seed = problem.spec.seed;
  const bool by_radius = problem.target.radial && out.columns > 1;
  const TabulatedLaw& law = by_radius ? *problem.laws.radius : *problem.laws.coordinate;
  const backend::Uploaded nodes(device, law.quantile_nodes());
  const backend::QuantileCurve curve{nodes.get(), int(law.quantile_nodes().size()), law.chart()};

  device.fill_normal(out, seed, purpose, first_chain);
  if (!by_radius) return device.map(out.rows, out.columns, backend::ApplyQuantiles{out, curve});

  constexpr Index rows_at_once = Index{1} << 20;
  backend::Workspace workspace(device);
  for (Index first = 0; first < out.rows; first += rows_at_once) {
    const Matrix rows = out.row_range(first, std::min(rows_at_once, out.rows - first));
    const auto [radii, squared_norms] = workspace.carve(backend::extents(rows.rows), backend::extents(rows.rows));
    device.fill_normal(radii, seed, radius_purpose, first_chain + first);
    device.map(radii.rows, 1, backend::ApplyQuantiles{radii, curve});
    set_radii(device, rows, squared_norms.as<double>(), radii.as<double>(), problem.target.centre);
  }
}

}  // namespace

void draw_start(Device& device, const Problem& problem, const Matrix& out) {
  const Spec& spec = problem.spec;
  if (problem.start.from_target) {
    return draw_target(device, problem, out, Purpose::start, Purpose::start_radius, spec.first_chain);
  }
  std::vector<double> mean = problem.start.mean;
  mean.resize(spec.dim, problem.start.mean_of(0));
  const backend::Uploaded offset(device, mean);
  device.fill_normal(out, spec.seed, Purpose::start, spec.first_chain);
  device.map(out.rows, out.columns, backend::ScaleAndShift{out, problem.start.sigma, offset.get()});
}

void draw_reference(Device& device, const Problem& problem, const Matrix& out) {
  draw_target(device, problem, out, Purpose::reference, Purpose::reference_radius, 0);
}

void draw_directions(Device& device, Seed seed, Index first, const Matrix& out, double* squared_norms) {
  device.fill_normal(out, seed, Purpose::directions, first);
  set_radii(device, out, squared_norms, nullptr, 0);
}

}  // namespace mixula::model
