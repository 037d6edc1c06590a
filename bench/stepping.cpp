// Stepping through the public Ensemble.
#include <fmt/core.h>

#include <mixula/catalog.hpp>
#include <mixula/ensemble.hpp>

#include <algorithm>
#include <stdexcept>

#include "suite.hpp"
#include "targets.hpp"

namespace mixula::bench {
namespace {

void add(Spec spec, std::int64_t threads = 1, const std::string& target = "power-mix") {
  std::string name =
      fmt::format("{}/{}/{}/d:{}/chains:{}", target, spec.scheme.name, name_of(spec.precision), spec.dim, spec.chains);
  if (spec.scheme.parameters.contains("p")) name += "/p:" + to_text(spec.scheme.parameters.at("p"));
  if (spec.preconditioner.name != "none") name += "/preconditioned";
  if (spec.backend == Backend::cpu) {
    spec.threads = threads;
    name += fmt::format("/threads:{}", threads);
  }
  add_row(name, spec.backend, [spec](benchmark::State& state) {
    Ensemble ensemble(spec);
    time_steps(state, spec, [&](std::int64_t steps) {
      ensemble.advance(steps);
      // This waits for the steps. Diverged chains stop early, which would flatter the rate.
      if (ensemble.divergence().count > 0) throw std::runtime_error("chains diverged");
    });
  });
}

/// With enough chains to keep the device busy.
Spec filled(std::int64_t dim, Backend backend) {
  std::int64_t coordinates = std::int64_t{1} << 20;
  if (backend == Backend::cuda) coordinates = emulated() ? 4096 : headline_dim * headline_chains;
  return power_mix(dim, std::max<std::int64_t>(coordinates / dim, 1), backend);
}

void add_sizes(Backend backend) {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    for (const std::int64_t dim : {2, 16, 128, 1024}) {
      Spec spec = filled(dim, backend);
      spec.precision = precision;
      add(spec);
      if (backend == Backend::cpu) add(spec, 2);
    }
  }
}

void add_other_maths(Backend backend) {
  const Spec base = filled(headline_dim, backend);
  static const Targets targets;
  for (const auto& [name, model] : targets.all()) {
    // A regression's step costs a thousand of the others'.
    const std::int64_t chains = filled(model.dim * (name == "logistic" ? 16 : 1), backend).chains;
    Spec spec = targets.spec_of(name, backend, backend == Backend::cuda && !emulated() ? headline_chains : chains);
    if (name != base.potential.name) add(spec, 1, name);
    if (name != "logistic") continue;
    for (const char* scheme : {"mala", "sgld"}) {
      spec.scheme = {scheme};
      add(spec, 1, name);
    }
  }
  Spec preconditioned = base;
  preconditioned.preconditioner = {"diagonal", {{"covariance", 1}}};
  add(preconditioned);
  for (const CatalogEntry& scheme : catalog().schemes) {
    if (scheme.name == "sgld") continue;
    Spec spec = base;
    spec.scheme = {std::string(scheme.name)};
    if (scheme.name == "zeroth-order") {
      // Its stable step falls like 1 / dim.
      spec.step_size /= double(spec.dim);
      spec.scheme.parameters["mu"] = 0.1;
    }
    if (scheme.name != base.scheme.name) add(spec);
  }
  Spec by_rejection = base;
  by_rejection.scheme = {"smoothed", {{"p", 1.5}}};
  add(by_rejection);
}

/// Partly filled noise blocks, packs and teams, and chains too long for registers or the cache.
void add_awkward_sizes(Backend backend) {
  for (const std::int64_t dim : {1, 3, 33, 129, 1025, 70001}) add(filled(dim, backend));
  for (const std::int64_t chains : {1, 31, 4097}) add(power_mix(headline_dim, chains, backend));
  if (backend == Backend::cpu || emulated()) return;
  add(power_mix(32, 4096, backend));
  add(power_mix(10'000, 1024, backend));
  add(power_mix(100'000, 64, backend));
  for (const std::int64_t chains : {1, 256}) add(power_mix(1'000'000, chains, backend));
}

}  // namespace

void add_stepping_rows(Backend backend) {
  add_sizes(backend);
  add_other_maths(backend);
  add_awkward_sizes(backend);
}

}  // namespace mixula::bench
