#include "model/draws.hpp"

#include <algorithm>

#include "model/affine.hpp"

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
  if (!problem.target.has_profile()) {
    device.fill_normal(out, seed, purpose, first_chain);
    return problem.target.draw(
        device, out, [&](const Matrix& more) { device.fill_normal(more, seed, radius_purpose, first_chain); });
  }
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

void draw_start(Device& device, const Problem& problem, const Matrix& out, Index first_chain) {
  const Spec& spec = problem.spec;
  const Start& start = problem.start;
  if (start.from_target) return draw_target(device, problem, out, Purpose::start, Purpose::start_radius, first_chain);
  if (start.sample) {
    for (Index done = 0; done < out.rows;) {
      const Index first = (first_chain + done) % start.sample->rows;
      const Matrix rows = out.row_range(done, std::min(out.rows - done, start.sample->rows - first));
      start.sample->copy_rows(device, first, rows);
      done += rows.rows;
    }
    return;
  }
  std::vector<double> mean = start.mean;
  mean.resize(spec.dim, start.mean_of(0));
  device.fill_normal(out, spec.seed, Purpose::start, first_chain);
  PlacedAffine(device, Affine::scaling(std::vector(spec.dim, start.sigma), mean), out.scalar_bytes).apply(out, out);
}

void draw_reference(Device& device, const Problem& problem, const Matrix& out, Index first) {
  draw_target(device, problem, out, Purpose::reference, Purpose::reference_radius, first);
}

void draw_directions(Device& device, Seed seed, Index first, const Matrix& out, double* squared_norms) {
  device.fill_normal(out, seed, Purpose::directions, first);
  set_radii(device, out, squared_norms, nullptr, 0);
}

}  // namespace mixula::model
