#include "study/reference_run.hpp"

#include <fmt/format.h>

#include <mixula/catalog.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "io/disk_cache.hpp"
#include "model/draws.hpp"
#include "study/founders.hpp"
#include "study/settling.hpp"
#include "tuning/warm_up.hpp"

namespace mixula {
namespace {

using backend::Device;
using backend::extents;
using model::Dense;
using model::Problem;

constexpr Index superchains = 64;
constexpr Index least_steps = 64;
constexpr Index usual_steps = 2048;
constexpr Index widest_dense = 64;

/// A rough figure for one chain in float64 on one core, which only has to tell seconds from hours.
double nanoseconds_per_step(const Problem& problem, Index data_rows) {
  const auto dim = double(problem.spec.dim);
  return 20 + 5 * dim + double(data_rows) * (3 + 0.1 * dim);
}

/// The problem as the reference run sees it, with noise that no run shares.
Problem with_own_noise(Problem problem, Seed stage) {
  problem.spec.seed = 0xC6A4'A793'5BD1'E995 + stage;
  problem.spec.first_chain = 0;
  problem.spec.preconditioner = {"none"};
  return problem;
}

/// Draws of the run's start. Three in eight are scattered further, so that they may find other modes.
Dense scattered_starts(Device& device, const Problem& problem, Index rows) {
  constexpr double scatter = 4;
  const backend::OwnedMatrix room(device, extents(rows, problem.spec.dim));
  model::draw_start(device, problem, room.view(), 0);
  Dense starts = tuning::download_rows(device, room.view(), rows);
  device.fill_normal(room.view(), problem.spec.seed, Purpose::probe, 0);
  const Dense noise = tuning::download_rows(device, room.view(), rows);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; i % 8 < 3 && j < starts.columns; ++j) starts(i, j) += scatter * noise(i, j);
  }
  return starts;
}

/// The energies at the starts stand for data and for headers, whose names would not show an edit.
std::string key_of(Device& device, const Problem& problem, const ReferencePlan& plan, const Dense& starts) {
  const Spec& spec = problem.spec;
  std::string what = spec.potential.name + problem.target.functor.code;
  for (const auto& [name, parameter] : spec.potential.parameters) {
    what += fmt::format("|{}={}", name, fmt::join(parameter.values, ","));
  }
  const Index rows = std::min(starts.rows, tuning::Probe::size_for(spec.dim));
  const Dense head{rows, spec.dim, {starts.values.begin(), starts.values.begin() + rows * spec.dim}};
  const std::vector<double> energies = tuning::Probe(device, problem, sizeof(double)).at(head).energies;
  const auto digest = [](const std::vector<double>& values) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
  };
  return fmt::format("mala reference {} {} dim {} chains {} steps {} {:016x} {:016x} {:016x}", version(),
                     name_of(spec.backend), spec.dim, plan.chains, plan.most_steps, std::hash<std::string>()(what),
                     digest(starts.values), digest(energies));
}

/// A few chains find the target and learn its shape. Each founder then starts a superchain, and the steps double
/// until two checks in a row find that the superchains have mixed, and that nothing has moved between them.
ReferenceRun run_mala(Device& device, const Problem& problem, const ReferencePlan& plan, const Dense& starts) {
  constexpr Index settling_steps = 100;
  constexpr Index round_steps = 16;
  const Index dim = problem.spec.dim;
  tuning::Pilot scouts(device, problem, starts.rows, model::Preconditioner::identity(dim, dim <= widest_dense));
  upload(device, starts.values, scouts.states());
  // The checks below are stricter than the warm-up's own.
  static_cast<void>(tuning::warm_up(scouts, settling_steps));
  const Dense founders = choose_founders(device, scouts, starts, superchains);

  tuning::Pilot pilot(device, with_own_noise(problem, 1), plan.chains, scouts.map());
  pilot.step_size = scouts.step_size;
  Dense states{plan.chains, dim};
  for (Index i = 0; i < plan.chains; ++i)
    std::ranges::copy(founders.row(i * superchains / plan.chains), states.row(i).begin());
  upload(device, states.values, pilot.states());

  Settling settling(superchains);
  Index taken = 0;
  for (Index check = least_steps / 2; check <= plan.most_steps; check *= 2) {
    for (; taken < check; taken += round_steps) pilot.round(round_steps);
    states = tuning::download_rows(device, pilot.states(), plan.chains);
    if (settling.has_settled(states, pilot.energies())) {
      return {fmt::format("{} mala chains of {} steps", plan.chains, taken), std::move(states.values)};
    }
  }
  return {fmt::format(
      "the mala reference did not converge in {} steps: {}; raise reference_steps or give a file as reference", taken,
      settling.fault())};
}

}  // namespace

ReferencePlan plan_reference_run(const Problem& problem) {
  const Spec& spec = problem.spec;
  const auto chains = Index(std::bit_ceil(Seed(std::clamp<Index>(spec.chains, 1024, 16384))));
  if (spec.reference_steps) return {chains, Index(std::bit_floor(Seed(*spec.reference_steps)))};
  const Index rows = problem.target.data_rows;
  // Batches cost little, whatever the size of the data.
  const double own = double(spec.chains) * double(spec.steps) *
                     nanoseconds_per_step(problem, problem.scheme.functor.needs.samples_rows ? 0 : rows);
  const double affordable = std::max(15e9, 2 * own) / (double(chains) * nanoseconds_per_step(problem, rows));
  const auto steps = Index(std::bit_floor(Seed(std::min(affordable, double(usual_steps)))));
  return {chains, steps < 2 * least_steps ? 0 : steps};
}

ReferenceRun run_reference(Device& device, const Problem& given) {
  const ReferencePlan plan = plan_reference_run(given);
  if (plan.most_steps == 0) {
    return {given.spec.reference_steps
                ? "this potential has no exact draws and reference_steps is 0; give a file as reference"
                : "a mala reference would take far longer than this run; set reference_steps to allow it or give a "
                  "file as reference"};
  }
  const Problem problem = with_own_noise(given, 0);
  const Index dim = problem.spec.dim;
  const Dense starts =
      scattered_starts(device, problem, std::max(superchains, tuning::chains_to_learn_from(dim, dim <= widest_dense)));
  // A line of account, and then the states.
  const std::string entry = io::cached(key_of(device, problem, plan, starts), [&] {
    const ReferenceRun run = run_mala(device, problem, plan, starts);
    return (run.account + '\n')
        .append(reinterpret_cast<const char*>(run.states.data()), run.states.size() * sizeof(double));
  });
  const std::size_t line_end = entry.find('\n');
  ReferenceRun run{entry.substr(0, line_end), std::vector<double>((entry.size() - line_end - 1) / sizeof(double))};
  if (!run.states.empty()) std::memcpy(run.states.data(), &entry[line_end + 1], run.states.size() * sizeof(double));
  return run;
}

}  // namespace mixula
