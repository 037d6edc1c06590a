#include "metrics/entropic_solver.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mixula::metrics {
namespace {

using backend::SinkhornProgress;

/// The share of the mass that may be left misplaced.
constexpr double tolerance = 1e-4;
/// Between two clouds, outliers settle last and still move the value, so the iteration goes on to this. It does so only
/// for a while, since float32 cannot always get there.
constexpr double fine_tolerance = 3e-6;
constexpr int fine_iterations = 32;

}  // namespace

const double* EntropicSolver::respond(const TransportSide& to, const TransportSide& from, const double* potential,
                                      double epsilon) {
  work_->device().reduce_pairs(to.points, from.points,
                               backend::SoftMinimum{from.log2_weights(), potential, 1 / (epsilon * ln2)}, scratch_);
  return line(scratch_, 0);
}

void EntropicSolver::store(const TransportSide& side, const backend::Blend& blend, double* to) {
  work_->device().map_cloud(side.cloud.size, 1, backend::StoreBlend{blend, to});
}

void EntropicSolver::count_iteration(double misplaced, double epsilon) {
  if (++iterations_ < most_iterations_ && !std::isnan(misplaced)) return;
  throw NotConverged(
      fmt::format("sinkhorn did not converge: after {} iterations {:.2g} of the mass is misplaced at {} times epsilon; "
                  "use a larger sinkhorn_epsilon",
                  iterations_, misplaced, epsilon));
}

/// Averaging a potential with the response to it at least halves the error, so this needs no annealing.
void EntropicSolver::solve_own(const TransportSide& side) {
  const Cloud& cloud = side.cloud;
  const auto size = double(cloud.size);
  work_->device().map_cloud(cloud.size, 1, backend::StoreLog2{cloud.weights, 1 / size, side.log2_weights()});
  store(side, {}, side.own());
  for (iterations_ = 0;;) {
    const double* response = respond(side, side, side.own(), 1);
    const double misplaced =
        work_->sums(1, cloud.size, SinkhornProgress{cloud.weights, side.own(), side.own(), response, 1})[0] / size;
    store(side, {{{0.5, side.own()}, {0.5, response}}}, side.own());
    if (misplaced <= tolerance) return;
    count_iteration(misplaced, 1);
  }
}

/// A Sinkhorn step is a preconditioned gradient step on the dual. Alone it takes thousands to move mass between
/// distant modes, so it is given Nesterov's momentum, which is dropped whenever it leads downhill.
void EntropicSolver::solve_cross(const TransportSide& a, const TransportSide& b) {
  constexpr double loose_tolerance = 1e-2;
  const Cloud& cloud = b.cloud;
  double* ahead = line(scratch_, 2);
  store(b, {}, b.cross());
  iterations_ = 0;
  int polished = 0;
  for (const double epsilon : {16.0, 4.0, 1.0}) {
    store(b, {{{1, b.cross()}}}, ahead);
    for (double run = 0;;) {
      store(a, {{{1, respond(a, b, ahead, epsilon)}}}, a.cross());
      const double* response = respond(b, a, a.cross(), epsilon);
      const std::vector<double> progress = work_->sums(
          SinkhornProgress::count, cloud.size, SinkhornProgress{cloud.weights, b.cross(), ahead, response, epsilon});
      run = progress[1] < 0 ? 0 : run + 1;
      const double momentum = run / (run + 3);
      store(b, {{{1 + momentum, response}, {-momentum, b.cross()}}}, ahead);
      store(b, {{{1, response}}}, b.cross());
      const double misplaced = progress[0] / double(cloud.size);
      if (misplaced <= (epsilon == 1 ? fine_tolerance : loose_tolerance)) break;
      if (misplaced <= tolerance && ++polished == fine_iterations) break;
      if (!(misplaced <= tolerance)) count_iteration(misplaced, epsilon);
    }
  }
}

}  // namespace mixula::metrics
