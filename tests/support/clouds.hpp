// Samples on a device, for the estimators that take matrices.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "backend/memory.hpp"
#include "support/backends.hpp"

namespace mixula::test {

/// Points on the host, which float32 holds exactly.
struct Points {
  Index dim;
  std::vector<double> values;

  [[nodiscard]] Index rows() const { return Index(values.size()) / dim; }
  [[nodiscard]] double operator()(Index row, Index column) const { return values[row * dim + column]; }
  /// scale x + shift, with zeros for the rest of a short shift.
  [[nodiscard]] Points moved(double scale, const std::vector<double>& shift = {}) const;
  [[nodiscard]] Points each_repeated(int times) const;
  /// Rounded to multiples of `step`.
  [[nodiscard]] Points on_grid(double step) const;
};

Points normal_points(Index rows, Index dim, std::uint64_t seed);
/// Independent coordinates with U(x) = 2 log cosh(x / 2).
Points logistic_points(Index rows, Index dim, std::uint64_t seed);

struct Stored {
  Points points{3, {}};
  Points weights{1, {}};
};

/// "sample" or "reference", from reference/clouds.csv.
Stored stored(const std::string& name);
/// Holds a value to reference/cloud_distances.csv.
void expect_stored(const std::string& quantity, double value);

/// A device, and the matrices put on it.
class Bench {
 public:
  explicit Bench(const Platform& platform, int threads = 1);

  [[nodiscard]] backend::Device& device() const { return *device_; }
  [[nodiscard]] backend::Workspace& workspace() { return workspace_; }
  /// In the platform's precision.
  backend::Matrix put(const Points& points);
  backend::Matrix put_doubles(const Points& points);
  backend::Matrix room(Index rows, Index columns);

 private:
  std::unique_ptr<backend::Device> device_;
  int scalar_bytes_;
  backend::Workspace workspace_;
  std::deque<backend::OwnedMatrix> matrices_;
};

class OnEachBench : public OnEachPlatform {
 protected:
  /// Made on first use, since a test without its GPU is skipped before that.
  Bench& bench();
  backend::Device& device() { return bench().device(); }
  backend::Workspace& workspace() { return bench().workspace(); }
  backend::Matrix put(const Points& points) { return bench().put(points); }

 private:
  std::unique_ptr<Bench> bench_;
};

}  // namespace mixula::test
