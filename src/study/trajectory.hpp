#pragma once

#include <mixula/run.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint_header.hpp"
#include "io/open_file.hpp"

namespace mixula::study {

/// trajectory.npy, frames x chains x dim. Its header never counts a frame that is not whole, so it can be read at any
/// moment.
class Trajectory {
 public:
  /// Throws InputError for a choice that the spec does not allow. Returns it as TrajectoryMark::choice.
  [[nodiscard]] static std::string checked_choice(const Spec& spec, const RunOptions& options);

  /// Throws InputError if the frames after `mark` cannot fit on the disk. Touches nothing.
  Trajectory(const Ensemble& ensemble, const RunOptions& options, io::TrajectoryMark mark);

  /// Starts the file, or cuts it back to the mark. Throws InputError if it lacks what the mark stands for.
  /// Ranks that do not call it only pass their chains on.
  void open();

  /// Gives the file its name, once the results that it belongs to have theirs.
  void finish();

  [[nodiscard]] std::int64_t next_step() const { return mark_.frames * every_; }
  /// Takes the states as the next frame.
  void record();
  /// Shows readers the frames so far.
  void publish();
  /// Returns once they are on the disk.
  [[nodiscard]] const io::TrajectoryMark& sync();

 private:
  [[nodiscard]] std::string header() const;
  [[nodiscard]] bool has_marked_frames(const std::filesystem::path& path) const;
  void write_pending();

  const Ensemble* ensemble_;
  std::filesystem::path path_;
  std::vector<ChainRange> ranges_;
  std::int64_t every_;
  std::int64_t chains_ = 0;
  int scalar_bytes_;
  io::TrajectoryMark mark_;
  std::optional<io::OpenFile> file_;
  std::int64_t written_bytes_ = 0;
  std::int64_t published_frames_ = 0;
  std::string pending_;
};

}  // namespace mixula::study
