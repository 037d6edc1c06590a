#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/measurer.hpp"

namespace mixula {

/// The file that the spec names. Throws InputError.
[[nodiscard]] io::SampleTable read_reference(const Spec& spec, const io::Coordinates& wanted = {});

/// Says so if the spec's metrics will need a mala run.
[[nodiscard]] std::vector<std::string> reference_notes(const model::Problem& problem);

/// Where a run's reference sample comes from: its file, or else exact draws, or else a mala run.
class ReferenceSource {
 public:
  /// Reads the file, if there is one. Throws InputError. The problem must outlive this. The file's columns are matched
  /// with the potential's coordinates, or else with those of the file that is measured or that the chains start from.
  explicit ReferenceSource(const model::Problem& problem, io::Coordinates measured = {});

  [[nodiscard]] Index rows() const { return rows_; }
  /// How the problem's files were read, and any mala run to come.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Is called once, when the precision is settled. Throws metrics::Unavailable if a mala run gives no sample.
  [[nodiscard]] metrics::HeldSide make(backend::Device& device, const ranks::Group& group);

 private:
  const model::Problem* problem_;
  std::optional<io::SampleTable> file_;
  Index rows_;
  std::vector<std::string> notes_;
};

}  // namespace mixula
