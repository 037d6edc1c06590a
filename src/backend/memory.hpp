// Typed ownership and transfer of a device's memory.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "backend/device.hpp"

namespace mixula::backend {

/// A matrix that owns its storage.
class OwnedMatrix {
 public:
  OwnedMatrix(Device& device, const Matrix& extents) : buffer_(device.allocate(extents.bytes())), view_(extents) {
    view_.data = buffer_.get();
  }

  [[nodiscard]] const Matrix& view() const { return view_; }

 private:
  Buffer buffer_;
  Matrix view_;
};

/// A device's copy of host values.
template <class T>
class Uploaded {
 public:
  Uploaded(Device& device, const std::vector<T>& values)
      : buffer_(device.allocate(Index(std::span(values).size_bytes()))) {
    device.upload(buffer_.get(), values.data(), Index(std::span(values).size_bytes()));
  }

  [[nodiscard]] const T* get() const { return static_cast<const T*>(buffer_.get()); }

 private:
  Buffer buffer_;
};

/// Scratch memory that grows to its largest use and is then reused.
class Workspace {
 public:
  explicit Workspace(Device& device) : device_(&device) {}

  /// Gives storage to each of the extents. It ends the life of whatever was carved before.
  template <class... Extents>
  std::array<Matrix, sizeof...(Extents)> carve(const Extents&... extents) {
    std::array<Matrix, sizeof...(Extents)> matrices{extents...};
    assign(matrices);
    return matrices;
  }

 private:
  void assign(std::span<Matrix> matrices);

  Device* device_;
  Buffer buffer_;
  Index capacity_ = 0;
};

/// Copies a matrix of either precision to the host.
[[nodiscard]] std::vector<double> download(Device& device, const Matrix& from);

/// Copies host values into a matrix of either precision.
void upload(Device& device, std::span<const double> values, const Matrix& to);

}  // namespace mixula::backend
