#include "support/clouds.hpp"

#include <cmath>
#include <map>
#include <random>

#include "cpu/cpu_device.hpp"
#include "gpu/runtime.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace mixula::test {

Points Points::moved(double scale, const std::vector<double>& shift) const {
  Points result = *this;
  for (std::size_t i = 0; i < values.size(); ++i) {
    result.values[i] = float(scale * values[i] + (i % dim < shift.size() ? shift[i % dim] : 0));
  }
  return result;
}

Points Points::each_repeated(int times) const {
  Points result{dim, {}};
  for (Index i = 0; i < rows() * times * dim; ++i) result.values.push_back((*this)(i / dim / times, i % dim));
  return result;
}

Points Points::on_grid(double step) const {
  Points result = *this;
  for (double& value : result.values) value = step * std::round(value / step);
  return result;
}

Points normal_points(Index rows, Index dim, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Points points{dim, std::vector<double>(rows * dim)};
  for (double& value : points.values) value = float(draw_normal(random));
  return points;
}

Points logistic_points(Index rows, Index dim, std::uint64_t seed) {
  Points points = normal_points(rows, dim, seed);
  for (double& z : points.values) z = float(std::log(std::erfc(-z / std::sqrt(2)) / std::erfc(z / std::sqrt(2))));
  return points;
}

Stored stored(const std::string& name) {
  Stored cloud;
  for (const CsvRow& row : reference_table("clouds.csv")) {
    if (row.text("cloud") != name) continue;
    cloud.weights.values.push_back(row.number("weight"));
    for (const char* column : {"x0", "x1", "x2"}) cloud.points.values.push_back(row.number(column));
  }
  return cloud;
}

void expect_stored(const std::string& quantity, double value) {
  std::map<std::string, double> values;
  for (const CsvRow& row : reference_table("cloud_distances.csv")) values[row.text("quantity")] = row.number("value");
  EXPECT_NEAR(value, values.at(quantity), 1e-4 * std::abs(values.at(quantity))) << quantity;
}

Bench::Bench(const Platform& platform, int threads)
    : device_(platform.backend == Backend::cuda ? gpu::make_device() : cpu::make_device(threads)),
      scalar_bytes_(platform.precision == Precision::float32 ? sizeof(float) : sizeof(double)),
      workspace_(*device_) {}

backend::Matrix Bench::put(const Points& points) {
  const backend::Matrix matrix =
      matrices_.emplace_back(*device_, backend::extents(points.rows(), points.dim, scalar_bytes_)).view();
  upload(*device_, points.values, matrix);
  return matrix;
}

backend::Matrix Bench::put_doubles(const Points& points) {
  const backend::Matrix matrix = room(points.rows(), points.dim);
  upload(*device_, points.values, matrix);
  return matrix;
}

backend::Matrix Bench::room(Index rows, Index columns) {
  return matrices_.emplace_back(*device_, backend::extents(rows, columns)).view();
}

Bench& OnEachBench::bench() {
  if (!bench_) bench_ = std::make_unique<Bench>(GetParam());
  return *bench_;
}

}  // namespace mixula::test
