// The way to the CUDA back end. That is a library of its own, loaded on first use, so that a run on the CPU needs
// neither a driver nor a toolkit, and waits for neither.
#pragma once

#include <mixula/kernels/launcher.hpp>

#include <memory>
#include <optional>
#include <string>

#include "backend/cost.hpp"
#include "backend/device.hpp"

namespace mixula::gpu {

/// A GPU, with the stream that its work is queued on.
class StreamDevice : public backend::Device {
 public:
  /// Throws InputError for states at which a kernel would fault, and so spoil the whole CUDA context.
  virtual void require_reachable(const void* states) const = 0;
  /// Queues a caller's kernel, with at least this many threads.
  virtual void launch(const void* kernel, Index threads, void** arguments) = 0;
};

/// What the CUDA library implements. A GPU is the calling thread's current one, unless it is named.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // These make no context.
  [[nodiscard]] virtual std::optional<std::string> why_unusable(std::optional<int> number) const = 0;
  [[nodiscard]] virtual int count() const = 0;
  [[nodiscard]] virtual int current() const = 0;
  [[nodiscard]] virtual std::string uuid(int number) const = 0;
  [[nodiscard]] virtual backend::Throughput throughput(int number) const = 0;

  virtual void make_current(int number) const = 0;
  /// With a stream of its own.
  [[nodiscard]] virtual std::unique_ptr<StreamDevice> make_device() const = 0;
  /// The GPU of a stream that the caller keeps.
  [[nodiscard]] virtual std::unique_ptr<StreamDevice> make_device_on(CUstream_st* stream) const = 0;
  [[nodiscard]] virtual std::unique_ptr<kernels::Launcher> make_launcher(const ChainOptions& options, int scalar_bytes,
                                                                         const Footprint& footprint,
                                                                         CUstream_st* stream) const = 0;
  virtual void open_range(const char* name) const = 0;
  virtual void close_range() const = 0;
};

/// Throws CudaError if the library cannot be loaded.
[[nodiscard]] const Runtime& runtime();

/// Why the CUDA back end cannot run here, with the remedy; nothing when it can.
[[nodiscard]] std::optional<std::string> why_unusable();

/// Gives the calling thread's next device this GPU, counting round those that are visible. Loads nothing.
void choose(int number);

/// The GPU that the calling thread's next device will be on.
[[nodiscard]] int chosen();

/// Makes the chosen GPU current, and opens it. Throws CudaError if it is taken, or too full for a context.
[[nodiscard]] std::unique_ptr<backend::Device> make_device();

/// Shows in a profiler as an NVTX range for as long as it lasts, once the CUDA library is loaded.
class Phase {
 public:
  explicit Phase(const char* name);
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase();

 private:
  const Runtime* runtime_;
};

}  // namespace mixula::gpu

extern "C" const mixula::gpu::Runtime* mixula_cuda_runtime();
