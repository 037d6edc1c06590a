#include "backend/memory.hpp"

namespace mixula::backend {

void Workspace::assign(std::span<Matrix> matrices) {
  constexpr Index alignment = 256;
  const auto padded = [](const Matrix& matrix) { return ceil_div(matrix.bytes(), alignment) * alignment; };
  Index needed = 0;
  for (const Matrix& matrix : matrices) needed += padded(matrix);
  if (needed > capacity_) {
    // Freed first, so that the two never add up.
    buffer_.reset();
    capacity_ = 0;
    buffer_ = device_->allocate(needed);
    capacity_ = needed;
  }
  auto* next = static_cast<std::byte*>(buffer_.get());
  for (Matrix& matrix : matrices) {
    matrix.data = next;
    next += padded(matrix);
  }
}

std::vector<double> download(Device& device, const Matrix& from) {
  if (from.is_double()) {
    std::vector<double> values(from.size());
    device.download(values.data(), from.data, from.bytes());
    return values;
  }
  std::vector<float> narrow(from.size());
  device.download(narrow.data(), from.data, from.bytes());
  return {narrow.begin(), narrow.end()};
}

void upload(Device& device, std::span<const double> values, const Matrix& to) {
  if (to.is_double()) {
    device.upload(to.data, values.data(), to.bytes());
    return;
  }
  const std::vector<float> narrow(values.begin(), values.end());
  device.upload(to.data, narrow.data(), to.bytes());
}

}  // namespace mixula::backend
