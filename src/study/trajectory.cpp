#include "study/trajectory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <mixula/random/counter.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "input/checks.hpp"
#include "io/checksum.hpp"
#include "io/npy.hpp"
#include "io/result_files.hpp"
#include "ranks/group.hpp"

namespace mixula::study {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t bytes_at_once = 1 << 20;

/// The largest that this file can become, which need not exist yet.
double room_for(const fs::path& file) {
  std::error_code error;
  fs::path place = fs::absolute(file);
  const double own = fs::is_regular_file(place, error) ? double(fs::file_size(place)) : 0;
  while (!fs::exists(place, error) && place.has_relative_path()) place = place.parent_path();
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  // Where the space cannot be told, this gives the largest number.
  return std::min(own + double(fs::space(place, error).available), double(limit.rlim_cur));
}

}  // namespace

std::string Trajectory::checked_choice(const Spec& spec, const RunOptions& options) {
  if (options.trajectory.empty()) return io::TrajectoryMark{}.choice;
  require_between("trajectory_every", options.trajectory_every, 1, max_steps);
  std::vector<std::string> texts;
  for (const auto& [first, last] : options.trajectory) {
    texts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    require(first <= last, "trajectory", texts.back(), "a range goes from its lowest chain to its highest");
    require(
        spec.chains < 1 || (first >= spec.first_chain && double(last) < double(spec.first_chain) + double(spec.chains)),
        "trajectory", texts.back(),
        fmt::format("the run has {} chains, numbered from {}", spec.chains, spec.first_chain));
  }
  require(!options.out.empty(), "trajectory", texts.front(), "needs a folder to write to; give --out");
  return fmt::format("{} every {}", fmt::join(texts, ","), options.trajectory_every);
}

Trajectory::Trajectory(const Ensemble& ensemble, const RunOptions& options, io::TrajectoryMark mark)
    : ensemble_(&ensemble),
      path_(options.out / io::trajectory_name),
      ranges_(options.trajectory),
      every_(options.trajectory_every),
      scalar_bytes_(ensemble.spec().precision == Precision::float64 ? 8 : 4),
      mark_(std::move(mark)) {
  for (const auto& [first, last] : ranges_) chains_ += last - first + 1;
  const Spec& spec = ensemble.spec();
  const std::int64_t frames = spec.steps / every_ + 1;
  const double bytes = double(frames) * double(chains_) * double(spec.dim) * scalar_bytes_ + double(header().size());
  const double room = ranks::Group(options.ranks).is_first() ? room_for(path_) : bytes;
  require(bytes <= room, "trajectory", mark_.choice,
          fmt::format("{} frames of {} chains take {:.3g} GB, and {} has room for {:.3g} GB; choose fewer chains, or "
                      "raise --trajectory-every",
                      frames, chains_, bytes / 1e9, options.out.string(), room / 1e9));
}

std::string Trajectory::header() const {
  return io::npy_header(std::array{mark_.frames, chains_, ensemble_->spec().dim}, scalar_bytes_);
}

bool Trajectory::has_marked_frames(const fs::path& path) const {
  if (!fs::exists(path)) return false;
  const io::MappedFile file(path);
  const std::size_t start = header().size();
  const std::size_t kept = mark_.frames * chains_ * ensemble_->spec().dim * scalar_bytes_;
  return file.bytes().size() >= start + kept && io::checksum(file, file.bytes().substr(start, kept)) == mark_.checksum;
}

void Trajectory::open() {
  const std::string start = header();
  const std::size_t kept = mark_.frames * chains_ * ensemble_->spec().dim * scalar_bytes_;
  const fs::path folder = path_.parent_path();
  if (mark_.frames == 0 ? fs::exists(folder / io::metrics_name) : has_marked_frames(folder / io::new_trajectory_name)) {
    path_ = folder / io::new_trajectory_name;
  }
  if (mark_.frames == 0) {
    io::StagedFile empty(path_);
    empty.write(start);
    empty.commit_durably();
  } else if (path_.filename() == io::trajectory_name && !has_marked_frames(path_)) {
    io::MappedFile(path_).refuse(
        fmt::format("the {} frames that it had at the checkpoint are truncated or damaged; restore it from a "
                    "copy, or start over with --force in place of --resume",
                    mark_.frames));
  }
  written_bytes_ = std::int64_t(start.size() + kept);
  published_frames_ = mark_.frames;
  file_.emplace(path_, io::OpenFile::Access::write).write_at(0, start);
  file_->resize(written_bytes_);
}

void Trajectory::finish() { fs::rename(path_, path_.parent_path() / io::trajectory_name); }

void Trajectory::record() {
  const Spec& spec = ensemble_->spec();
  const std::int64_t rows_at_once = std::max<std::int64_t>(bytes_at_once / scalar_bytes_ / spec.dim, 1);
  for (const auto& [first, last] : ranges_) {
    for (std::int64_t chain = first; chain <= last; chain += rows_at_once) {
      const std::vector<double> values =
          ensemble_->states(chain - spec.first_chain, std::min(rows_at_once, last - chain + 1));
      if (!file_) continue;
      if (scalar_bytes_ == sizeof(double)) {
        pending_ += io::bytes_of(values);
      } else {
        pending_ += io::bytes_of(std::vector<float>(values.begin(), values.end()));
      }
      if (std::ssize(pending_) >= bytes_at_once) write_pending();
    }
  }
  ++mark_.frames;
}

void Trajectory::write_pending() {
  file_->write_at(written_bytes_, pending_);
  written_bytes_ += std::ssize(pending_);
  mark_.checksum = io::checksum(pending_, mark_.checksum);
  pending_.clear();
}

void Trajectory::publish() {
  if (!file_ || published_frames_ == mark_.frames) return;
  write_pending();
  file_->write_at(0, header());
  published_frames_ = mark_.frames;
}

const io::TrajectoryMark& Trajectory::sync() {
  publish();
  if (file_) file_->sync();
  return mark_;
}

}  // namespace mixula::study
