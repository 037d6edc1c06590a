#pragma once

#include <mixula/spec.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "backend/device.hpp"
#include "ranks/group.hpp"
#include "study/workload.hpp"

namespace mixula::study {

/// Throws InputError if the back end is a GPU that cannot be used. It is not automatic.
[[nodiscard]] std::unique_ptr<backend::Device> open_device(Backend backend, std::int64_t threads);

/// The chosen GPU, if every rank has a usable one and the CPU would take longer than starting it.
[[nodiscard]] std::optional<backend::Throughput> gpu_worth_asking(double cpu_seconds, const ranks::Group& group);

struct Sharing {
  int sharers = 1;  ///< The ranks that use this one's GPU, or its host's memory.
  int devices = 1;  ///< The GPUs or hosts of all ranks.
};

[[nodiscard]] Sharing sharing_of(Backend backend, const ranks::Group& group);

struct ChosenDevice {
  Backend backend;
  std::unique_ptr<backend::Device> device;
  std::optional<std::string> warning{};  ///< Why the GPU that would have been sooner was not taken.
};

/// The chosen GPU, or a warning and no device if it is taken or lacks the bytes that `needs` asks of it.
[[nodiscard]] ChosenDevice try_gpu(const std::function<double(backend::Device&)>& needs, const ranks::Group& group);

/// Settles an automatic back end, alike on every rank: the one that ends the work sooner, among those that can take it.
[[nodiscard]] ChosenDevice choose_device(const Spec& spec, const Workload& work,
                                         const std::function<double(backend::Device&)>& needs,
                                         const ranks::Group& group = ranks::Group());

/// The back end of a run that goes on from results made on `earlier`. Throws InputError if that is a GPU which is gone.
[[nodiscard]] Backend resumed_backend(Backend asked, Backend earlier);

}  // namespace mixula::study
