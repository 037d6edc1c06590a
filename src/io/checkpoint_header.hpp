// The sections of a checkpoint that are JSON.
#pragma once

#include <mixula/spec.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint_file.hpp"

namespace mixula::io {

/// In the file's order. The last two are there if a run wrote it.
enum CheckpointSection : std::size_t { header_section, preconditioner_section, notes_section, rows_section };

/// The keys that a resumed run must share, where they are not the default, with what each input file holds in place of
/// its name.
using FixedSettings = std::map<std::string, std::string>;

[[nodiscard]] FixedSettings fixed_settings(const Spec& given);
[[nodiscard]] std::string fingerprint_of(const FixedSettings& settings);
/// Throws InputError for the first key that differs.
void require_unchanged(const FixedSettings& now, const FixedSettings& saved);

struct CheckpointHeader {
  FixedSettings settings{};
  /// Resolved. Only step_size, precision, escape_radius and burn_in are stored.
  Spec chosen{};
  std::vector<std::string> warnings{};
  std::int64_t step = 0;
  std::int64_t opening_step = 0;
  std::optional<std::int64_t> first_diverged_step{};
  std::int64_t draws = 0;
  bool start_is_forgotten = false;
  std::vector<std::string> arrays{};
};

/// How far trajectory.npy had come.
struct TrajectoryMark {
  std::string choice = "none";  ///< Its chains and thinning.
  std::int64_t frames = 0;
  std::uint32_t checksum = 0;
};

/// What a run knows, and its ensemble does not.
struct RunNotes {
  std::int64_t measured_through = -1;
  double seconds_advancing = 0;
  double seconds_measuring = 0;
  TrajectoryMark trajectory{};
};

[[nodiscard]] std::string text_of(const CheckpointHeader& header);
[[nodiscard]] std::string text_of(const RunNotes& notes);

// These throw InputError.
[[nodiscard]] CheckpointHeader read_header(const CheckpointFile& file);
[[nodiscard]] RunNotes read_notes(const CheckpointFile& file);

}  // namespace mixula::io
