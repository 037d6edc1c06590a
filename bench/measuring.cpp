// Measurements after the first, through the public Ensemble.
#include <fmt/format.h>

#include <mixula/catalog.hpp>
#include <mixula/ensemble.hpp>

#include <set>

#include "suite.hpp"
#include "workload.hpp"

namespace mixula::bench {
namespace {

void add_measurement(const std::vector<std::string>& metrics, std::int64_t dim, std::int64_t chains, Backend backend) {
  Spec spec = power_mix(dim, emulated() ? 256 : chains, backend);
  spec.init = {"target"};
  spec.metrics = metrics;
  spec.threads = 1;
  const std::string name = fmt::format("measure/{}/d:{}/chains:{}", fmt::join(metrics, "+"), dim, chains);
  add_row(name, backend, [spec](benchmark::State& state) {
    Ensemble ensemble(spec);
    benchmark::DoNotOptimize(ensemble.measure(spec.metrics));
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(ensemble.measure(spec.metrics));
  });
}

}  // namespace

void add_measuring_rows(Backend backend) {
  const std::set<std::string_view> of_other_runs{"mode_weights", "acceptance", "mean_avg", "variance_avg",
                                                 "r2_avg",       "rhat",       "ess"};
  for (const CatalogEntry& metric : catalog().metrics) {
    if (!of_other_runs.contains(metric.name)) add_measurement({std::string(metric.name)}, 32, 65536, backend);
  }
  for (const std::int64_t chains : {4096, 65536, 1 << 20}) add_measurement({"r2", "kl", "w2"}, 64, chains, backend);
  for (const char* metric : {"mean", "covariance", "sliced_w2"}) add_measurement({metric}, 64, 1 << 20, backend);
}

}  // namespace mixula::bench
