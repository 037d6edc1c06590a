#include "io/checksum.hpp"

#include <nmmintrin.h>

#include <cstring>

namespace mixula::io {
namespace {

/// Takes all but the last one to three bytes. Boost's tables are slower than a disk.
[[gnu::target("sse4.2")]] std::uint32_t take_words(std::string_view& bytes, std::uint32_t remainder) {
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    remainder = std::uint32_t(_mm_crc32_u64(remainder, word));
  }
  for (std::uint32_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    remainder = _mm_crc32_u32(remainder, word);
  }
  return remainder;
}

}  // namespace

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
  constexpr std::uint32_t polynomial = 0x82F6'3B78;
  std::uint32_t remainder = ~before;
  if (__builtin_cpu_supports("sse4.2")) remainder = take_words(bytes, remainder);
  for (const char byte : bytes) {
    remainder ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder % 2 * polynomial);
  }
  return ~remainder;
}

std::uint32_t checksum(const MappedFile& file, std::string_view part) {
  constexpr std::size_t bytes_at_once = 1 << 22;
  std::uint32_t sum = 0;
  for (std::size_t done = 0; done < part.size(); done += bytes_at_once) {
    const std::string_view piece = part.substr(done, bytes_at_once);
    sum = checksum(piece, sum);
    file.release(piece);
  }
  return sum;
}

}  // namespace mixula::io
