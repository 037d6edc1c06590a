#include "study/chain_state.hpp"

namespace mixula::study {

std::vector<std::int64_t> row_bytes_of(std::span<const backend::ChainArray> arrays) {
  std::vector<std::int64_t> bytes;
  for (const backend::ChainArray& array : arrays) bytes.push_back(array.values.columns * array.values.scalar_bytes);
  return bytes;
}

io::CheckpointFile::Source reader_of(backend::Device& device, std::span<const backend::ChainArray> arrays) {
  return [&device, arrays](std::size_t array, std::int64_t offset, std::span<char> bytes) {
    device.download(bytes.data(), arrays[array].values.as<char>() + offset, std::ssize(bytes));
  };
}

void load_chains(backend::Device& device, std::span<const backend::ChainArray> arrays, const io::CheckpointFile& file,
                 Index first) {
  if (file.row_bytes() != row_bytes_of(arrays)) file.refuse("it holds other arrays than this run needs");
  file.read_chains(first, arrays.front().values.rows,
                   [&](std::size_t array, std::int64_t offset, std::string_view bytes) {
                     device.upload(arrays[array].values.as<char>() + offset, bytes.data(), std::ssize(bytes));
                   });
}

}  // namespace mixula::study
