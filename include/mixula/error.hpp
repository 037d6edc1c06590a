#pragma once

#include <stdexcept>

namespace mixula {

/// A request that cannot be run as given. It is thrown before any work, and names the key and the value.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A CUDA or NVRTC call failed. The message names the call.
class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mixula
