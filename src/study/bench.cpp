#include <mixula/bench.hpp>
#include <mixula/catalog.hpp>
#include <mixula/ensemble.hpp>

#include <algorithm>
#include <new>

#include "gpu/runtime.hpp"
#include "input/checks.hpp"
#include "io/bench_file.hpp"
#include "io/result_files.hpp"
#include "model/problem.hpp"
#include "report/bench_page.hpp"
#include "report/wording.hpp"
#include "study/result_folder.hpp"
#include "study/stopwatch.hpp"

namespace mixula {
namespace {

/// Enough to fill a device, and few enough to set up in a fraction of a second.
struct Sizes {
  std::int64_t coordinates;
  std::int64_t chains_against_dim;
  std::int64_t most_chains;
};
constexpr Sizes cpu_sizes{1 << 24, 1 << 16, 1 << 18};
constexpr Sizes gpu_sizes{1 << 29, 1 << 20, 1 << 22};

/// 0 if the potential takes any.
std::int64_t implied_dim(Spec spec) {
  spec.dim = 0;
  try {
    return model::resolve(spec).spec.dim;
  } catch (const InputError&) {
    return 0;
  }
}

void time_steps(Ensemble& ensemble, double seconds, BenchRow& row) {
  // Each leg loads and stores every state, which shows in fewer steps than this.
  constexpr std::int64_t enough_steps = 32;
  const double leg_seconds = seconds / 5;
  Divergence divergence;
  const auto leg = [&] {
    return study::seconds_for([&] {
      ensemble.advance(row.steps);
      divergence = ensemble.divergence();
    });
  };
  // Finding the length of a leg also warms the device up.
  row.steps = 1;
  double taken = leg();
  while (divergence.count == 0 && taken < (row.steps < enough_steps ? seconds : leg_seconds) / 2) {
    const double per_step = taken / double(row.steps);
    const double wanted = std::max(leg_seconds / per_step, std::min<double>(enough_steps, seconds / per_step));
    row.steps = std::int64_t(std::clamp(wanted, double(row.steps) + 1, 32 * double(row.steps)));
    taken = leg();
  }
  // A leg that outlasts the whole allowance is the only one.
  std::vector<double> legs{taken};
  if (row.steps == 1 && taken < seconds) legs.clear();
  for (double spent = taken; legs.empty() || (divergence.count == 0 && spent + taken <= seconds);) {
    spent += legs.emplace_back(leg());
  }
  if (divergence.count > 0) {
    row.skipped = "chains diverged; lower step_size";
    return;
  }
  std::ranges::sort(legs);
  const double updates = double(row.dim) * double(row.chains) * double(row.steps);
  row.rate = 2 * updates / (legs[(legs.size() - 1) / 2] + legs[legs.size() / 2]);
  row.slowest = updates / legs.back();
  row.fastest = updates / legs.front();
  row.precision = name_of(ensemble.spec().precision);
  row.bytes = ensemble.stepping_bytes();
}

/// Sizes rise, so the last row timed tells when a step would take too long to wait for.
std::string why_too_slow(const std::vector<BenchRow>& rows, const BenchRow& next, double seconds) {
  const auto last = std::find_if(rows.rbegin(), rows.rend(), [](const BenchRow& row) { return row.skipped.empty(); });
  if (last == rows.rend() || last->against != next.against || last->steps > 1) return {};
  const double expected = double(next.dim) * double(next.chains) / last->rate;
  return expected > std::max(1.0, 5 * seconds) ? fmt::format("one step would take about {:.2g} s", expected) : "";
}

void measure(Spec spec, double seconds, BenchRow& row) {
  spec.dim = row.dim;
  spec.chains = row.chains;
  try {
    Ensemble ensemble(spec);
    time_steps(ensemble, seconds, row);
  } catch (const InputError& error) {
    row.skipped = error.what();
  } catch (const std::bad_alloc&) {
    row.skipped = "out of memory";
  }
}

std::vector<BenchRow> planned_rows(const Spec& spec, const BenchOptions& options, std::int64_t chains_given,
                                   bool has_one_dim) {
  const Sizes& sizes = spec.backend == Backend::cuda ? gpu_sizes : cpu_sizes;
  std::vector<std::int64_t> dims = options.dims;
  if (dims.empty() && has_one_dim) dims = {spec.dim};
  if (dims.empty()) dims = {1, 3, 10, 30, 100, 300, 1000, 3000, 10'000, 30'000, 100'000, 300'000, 1'000'000};
  std::vector<std::int64_t> counts = options.chains;
  for (std::int64_t count = 1; options.chains.empty() && count <= sizes.most_chains; count *= 4)
    counts.push_back(count);

  std::vector<BenchRow> rows;
  for (const std::int64_t dim : dims) {
    require_between("dims", dim, 1, max_dim);
    // A potential that fixes the dim reads tables, so that a chain can cost far more than its coordinates.
    const std::int64_t most = has_one_dim ? sizes.chains_against_dim / 16 : sizes.chains_against_dim;
    rows.push_back({"dim", dim, chains_given > 0 ? chains_given : std::min(sizes.coordinates / dim, most)});
  }
  for (const std::int64_t count : counts) rows.push_back({"chains", spec.dim, count});
  return rows;
}

}  // namespace

Spec bench_spec(const std::vector<Setting>& settings) {
  std::vector<Setting> all{{"potential", "power-mix"}, {"chains", "0"}, {"steps", "0"}, {"step_size", "0.0001"}};
  all.append_range(settings);
  return load_spec({}, all);
}

BenchResult bench(const Spec& spec, const BenchOptions& options) {
  require(options.seconds > 0 && options.seconds <= 60, "seconds", options.seconds, "must be above 0 and at most 60");
  require(spec.chains >= 0, "chains", spec.chains, "must not be negative");
  if (!options.out.empty()) study::check_folder_for_bench(options.out, options.force);
  Spec base = spec;
  base.chains = 1;
  base.metrics.clear();
  const std::int64_t implied = implied_dim(base);
  if (base.dim == 0) base.dim = implied > 0 ? implied : 100;
  // The rates that are wanted are those of the fastest device, however short the rows.
  if (base.backend == Backend::automatic) base.backend = gpu::why_unusable() ? Backend::cpu : Backend::cuda;
  const Ensemble probe(base);

  const std::vector<BenchRow> planned = planned_rows(base, options, spec.chains, implied > 0);
  if (!options.out.empty()) {
    // Tried now and dropped, so that a refusal comes before the wait and Ctrl-C leaves no partial file.
    io::start_in(options.out, [&] { const io::StagedFile trial(options.out / io::bench_name); });
  }
  BenchResult result{report::describe(probe.spec().potential), report::describe(spec.scheme), probe.device(),
                     std::string(version())};
  if (options.on_progress) options.on_progress(result);
  for (BenchRow row : planned) {
    row.skipped = why_too_slow(result.rows, row, options.seconds);
    if (row.skipped.empty()) measure(base, options.seconds, row);
    result.rows.push_back(std::move(row));
    if (options.on_progress) options.on_progress(result);
  }
  if (options.out.empty()) return result;
  io::write_file(options.out / io::bench_name, io::bench_text(result));
  result.report = report::write_page(options.out, report::bench_page(result));
  return result;
}

}  // namespace mixula
