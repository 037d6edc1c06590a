// The options are inline so that CLI11, which is slow to compile, stays in main.cpp.
#pragma once

#include <mixula/compare.hpp>

#include <string>

#include "cli/commands.hpp"

namespace mixula::cli {

struct CompareArguments {
  SampleFile sample;
  SampleFile reference;
  CompareOptions options;
  std::string backend = "auto";
  std::string precision = "auto";

  template <class App>
  App* add_to(App& app) {
    App* command = app.add_subcommand("compare", "Measure one sample file against another");
    command->add_option("A", sample.path, "the sample, as .npy or delimited text")->required()->type_name("");
    command->add_option("B", reference.path, "the reference")->required()->type_name("");
    const auto add = [&](const char* flag, auto& value, const char* help) {
      return command->add_option(flag, value, help)->type_name("")->allow_extra_args(false);
    };
    add("--metrics", options.metrics, "what to estimate (kl, w2, sliced_w2)")->delimiter(',');
    add("--out", options.out, "the folder for metrics.csv")->type_name("DIR");
    command->add_flag("--force", options.force, "replace results that the folder holds");
    add("--columns", sample.columns, "of A, by name or number (every coordinate)")->delimiter(',');
    add("--reference-columns", reference.columns, "of B (the same as for A)")->delimiter(',');
    add("--weights", sample.weights, "A's column of weights (none)");
    add("--reference-weights", reference.weights, "B's column of weights (none)");
    add("--backend", backend, "auto, cpu or cuda (auto)");
    add("--precision", precision, "float32 or float64 (float64)");
    add("--threads", options.threads, "CPU threads; 0 takes every core (0)");
    add("--seed", options.seed, "selects the directions (0)");
    add("--beta", options.beta, "the order of w_beta (2)");
    add("--moment-order", options.moment_order, "s in m_s (2)");
    add("--directions", options.directions, "projections in sliced_w2 (128)");
    add("--quantiles", options.quantiles, "the levels of the metric quantiles (0.05, 0.5, 0.95)")->delimiter(',');
    add("--subsample", options.subsample, "the most rows for an estimator of quadratic cost (4096 to 16384)");
    add("--sinkhorn-epsilon", options.sinkhorn_epsilon, "as a share of B's mean squared distance (0.05)");
    add("--superchain-size", options.superchain_size, "consecutive rows of A that shared a start, for rhat (1)");
    return command;
  }
};

[[nodiscard]] ExitStatus compare_command(CompareArguments arguments);

}  // namespace mixula::cli
