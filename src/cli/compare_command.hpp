// The options are inline so that CLI11, which is slow to compile, stays in main.cpp.
#pragma once

#include <mixula/compare.hpp>

#include <string>

#include "cli/commands.hpp"

namespace mixula::cli {

/// The flags that say how a sample file is read. Each starts with `prefix`.
template <class App>
void add_file_options(App& command, SampleFile& file, const std::string& prefix, const std::string& owner) {
  const auto add = [&](const char* flag, auto& value, const char* help) {
    return command.add_option(prefix + flag, value, owner + help)->type_name("")->allow_extra_args(false);
  };
  add("columns", file.columns, "'s coordinates, by name or number")->delimiter(',');
  add("weights", file.weights, "'s column of weights, or none (one that is named so)");
  add("log-weights", file.log_weights, "'s column of logarithms of weights");
  add("header", file.header, " has a first row of names: true or false");
  add("axes", file.axes, "'s order of axes, if it is an array (chains,draws,dim)");
  add("member", file.member, "'s array or file, if it is a .npz file or an archive");
  command.add_flag(prefix + "by-place", file.by_place, "match " + owner + "'s columns in order, whatever their names");
}

struct CompareArguments {
  SampleFile sample;
  SampleFile reference;
  CompareOptions options;
  std::string backend = "auto";
  std::string precision = "auto";

  template <class App>
  App* add_to(App& app) {
    App* command = app.add_subcommand("compare", "Measure one sample file against another")->allow_extras();
    command->add_option("A", sample.path, "the sample: text, .npy or .npz; quote a pattern of several files")
        ->required()
        ->type_name("");
    command->add_option("B", reference.path, "the reference; --columns applies to it too")->required()->type_name("");
    const auto add = [&](const char* flag, auto& value, const char* help) {
      return command->add_option(flag, value, help)->type_name("")->allow_extra_args(false);
    };
    add("--metrics", options.metrics, "what to estimate (kl, w2, sliced_w2)")->delimiter(',');
    add("--out", options.out, "the folder for metrics.csv")->type_name("DIR");
    command->add_flag("--force", options.force, "replace results that the folder holds");
    add_file_options(*command, sample, "--", "A");
    add_file_options(*command, reference, "--reference-", "B");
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
