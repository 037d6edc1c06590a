// The one way between per-chain state and a checkpoint. The arrays may hold any range of the file's chains: their first
// row is the file's row `first`.
#pragma once

#include <span>

#include "backend/device.hpp"
#include "backend/resumable.hpp"
#include "io/checkpoint_file.hpp"

namespace mixula::study {

[[nodiscard]] std::vector<std::int64_t> row_bytes_of(std::span<const backend::ChainArray> arrays);

/// For CheckpointFile::write_chains. The arrays must outlive it.
[[nodiscard]] io::CheckpointFile::Source reader_of(backend::Device& device,
                                                   std::span<const backend::ChainArray> arrays);

/// Throws InputError if the file has other arrays, or one of these chains is damaged.
void load_chains(backend::Device& device, std::span<const backend::ChainArray> arrays, const io::CheckpointFile& file,
                 Index first);

}  // namespace mixula::study
