// What an ensemble puts in a checkpoint, and takes from one.
#pragma once

#include <span>
#include <vector>

#include "io/checkpoint_header.hpp"
#include "metrics/measurer.hpp"
#include "study/chain_state.hpp"
#include "tuning/tuning.hpp"

namespace mixula::study {

/// The parts of an ensemble that change as it advances.
struct LiveChains {
  backend::Device* device;
  ranks::Spread states;
  backend::Sampler* sampler;
  metrics::Measurer* measurer;

  /// All that they hold for each chain.
  [[nodiscard]] std::vector<backend::ChainArray> arrays() const;
};

/// `header` has what the chains cannot tell: the settings, the choices, the warnings, the steps and the first
/// divergence.
void write_checkpoint(const std::filesystem::path& path, io::CheckpointHeader header, const tuning::Tuning& tuning,
                      const LiveChains& chains, std::span<const std::string_view> attachments);

/// A checkpoint being resumed. Every refusal is an InputError.
class SavedEnsemble {
 public:
  explicit SavedEnsemble(const std::filesystem::path& path) : file_(path), header_(io::read_header(file_)) {}

  [[nodiscard]] const io::CheckpointHeader& header() const { return header_; }
  /// Takes the place of tuning::tune, unless the settings have changed.
  [[nodiscard]] tuning::Tuning adopt(const io::FixedSettings& settings, model::Problem& problem) const;
  void load(const LiveChains& chains) const;

 private:
  io::CheckpointFile file_;
  io::CheckpointHeader header_;
};

}  // namespace mixula::study
