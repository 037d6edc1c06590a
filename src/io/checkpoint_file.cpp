#include "io/checkpoint_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "io/checksum.hpp"

namespace mixula::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<char, 8> checkpoint_magic{'M', 'I', 'X', 'U', 'L', 'A', 'C', 'P'};
constexpr std::uint32_t checkpoint_version = 1;
constexpr std::int64_t checksum_bytes = sizeof(std::uint32_t);

/// The length of each section follows, and then that of a row of each array.
struct Prefix {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t checksum;  ///< Of all from the next member up to the first array.
  std::int64_t file_bytes;
  std::int64_t first_array;
  std::int64_t chains;
  std::uint32_t sections;
  std::uint32_t arrays;
};

constexpr std::size_t first_checked = offsetof(Prefix, file_bytes);

template <class T>
std::string_view bytes_of_one(const T& value) {
  return bytes_of(std::span(&value, 1));
}

template <class T>
T value_at(std::string_view bytes, std::size_t place) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, place);
  return value;
}

}  // namespace

void CheckpointFile::begin(StagedFile& file, std::span<const std::string_view> sections, std::int64_t chains,
                           std::span<const std::int64_t> row_bytes) {
  std::vector<std::int64_t> lengths(sections.size());
  std::ranges::transform(sections, lengths.begin(), &std::string_view::size);
  std::vector<std::string_view> parts{bytes_of(lengths), bytes_of(row_bytes)};
  parts.append_range(sections);

  Prefix prefix{checkpoint_magic,
                checkpoint_version,
                0,
                0,
                sizeof(Prefix),
                chains,
                std::uint32_t(sections.size()),
                std::uint32_t(row_bytes.size())};
  for (const std::string_view part : parts) prefix.first_array += std::ssize(part);
  prefix.file_bytes = prefix.first_array + chains * std::ranges::fold_left(row_bytes, checksum_bytes, std::plus());
  prefix.checksum = checksum(bytes_of_one(prefix).substr(first_checked));
  for (const std::string_view part : parts) prefix.checksum = checksum(part, prefix.checksum);

  file.write(bytes_of_one(prefix));
  for (const std::string_view part : parts) file.write(part);
  file.flush();
  OpenFile(file.staged_path(), OpenFile::Access::write).resize(prefix.file_bytes);
}

CheckpointFile::CheckpointFile(std::filesystem::path path) : file_(std::move(path)) {
  const std::string_view bytes = file_.bytes();
  if (!bytes_of(checkpoint_magic).starts_with(bytes.substr(0, checkpoint_magic.size())))
    refuse("it is not a checkpoint");
  if (bytes.size() < sizeof(Prefix)) refuse(fmt::format("it is truncated to {} bytes", bytes.size()));
  const auto prefix = value_at<Prefix>(bytes, 0);
  if (prefix.version != checkpoint_version) {
    refuse(fmt::format("it has format version {}, and this mixula reads {}", prefix.version, checkpoint_version));
  }
  if (prefix.file_bytes != std::ssize(bytes)) {
    refuse(fmt::format("it is {}: it has {} bytes and should have {}",
                       prefix.file_bytes > std::ssize(bytes) ? "truncated" : "damaged", bytes.size(),
                       prefix.file_bytes));
  }
  const std::string_view head = bytes.substr(0, std::max<std::int64_t>(prefix.first_array, sizeof(Prefix)));
  if (checksum(file_, head.substr(first_checked)) != prefix.checksum) refuse("its header is damaged");

  std::string_view rest = head.substr(sizeof(Prefix));
  const auto take = [&](std::size_t size) {
    if (size > rest.size()) refuse("its sections do not fit in its header");
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  };
  const auto take_numbers = [&](std::size_t count) {
    const std::string_view taken = take(count * sizeof(std::int64_t));
    std::vector<std::int64_t> numbers(count);
    taken.copy(reinterpret_cast<char*>(numbers.data()), taken.size());
    return numbers;
  };
  const std::vector<std::int64_t> lengths = take_numbers(prefix.sections);
  row_bytes_ = take_numbers(prefix.arrays);
  for (const std::int64_t length : lengths) sections_.push_back(take(length));
  const double chain_bytes = std::ranges::fold_left(row_bytes_, double{checksum_bytes}, std::plus());
  const bool has_rows = prefix.chains > 0 && std::ranges::all_of(row_bytes_, [](std::int64_t row) { return row >= 0; });
  if (!has_rows || double(prefix.chains) * chain_bytes != double(bytes.size() - head.size()))
    refuse("its arrays do not fill it");
  checksum_ = prefix.checksum;
  chains_ = prefix.chains;
  first_array_ = std::ssize(head);
}

void CheckpointFile::traverse(std::int64_t first, std::int64_t count, const Move& move, const Settle& settle) const {
  constexpr std::int64_t chains_at_once = 1 << 16;
  constexpr std::int64_t bytes_at_once = 1 << 20;
  if (first < 0 || first + count > chains_) throw std::out_of_range("a range of chains lies outside its checkpoint");
  std::vector<std::uint32_t> sums;
  for (std::int64_t start = first; start < first + count; start += chains_at_once) {
    // A chain's checksum also tells its place, and which checkpoint it belongs to.
    sums.resize(std::min(chains_at_once, first + count - start));
    for (std::int64_t i = 0; i < std::ssize(sums); ++i) sums[i] = checksum(bytes_of_one(start + i), checksum_);
    std::int64_t place = first_array_;
    for (std::size_t array = 0; array < row_bytes_.size(); ++array) {
      const std::int64_t row = row_bytes_[array];
      const std::int64_t total = std::ssize(sums) * row;
      for (std::int64_t done = 0; done < total;) {
        std::string_view bytes = move(array, (start - first) * row + done, place + start * row + done,
                                      std::min(bytes_at_once, total - done));
        while (!bytes.empty()) {
          const std::string_view part = bytes.substr(0, row - done % row);
          sums[done / row] = checksum(part, sums[done / row]);
          done += std::ssize(part);
          bytes.remove_prefix(part.size());
        }
      }
      place += chains_ * row;
    }
    settle(start, place + start * checksum_bytes, sums);
  }
}

void CheckpointFile::write_chains(std::int64_t first, std::int64_t count, const Source& source) const {
  const OpenFile out(file_.path(), OpenFile::Access::write);
  std::string buffer;
  const auto move = [&](std::size_t array, std::int64_t offset, std::int64_t place, std::int64_t size) {
    buffer.resize(size);
    source(array, offset, buffer);
    out.write_at(place, buffer);
    return std::string_view(buffer);
  };
  traverse(first, count, move, [&](std::int64_t /*first*/, std::int64_t place, std::span<const std::uint32_t> sums) {
    out.write_at(place, bytes_of(sums));
  });
  out.sync();
}

void CheckpointFile::read_chains(std::int64_t first, std::int64_t count, const Sink& sink) const {
  std::string_view last = file_.bytes().substr(0, first_array_);
  const auto fetch = [&](std::int64_t place, std::size_t size) {
    file_.release(last);
    return last = file_.bytes().substr(place, size);
  };
  const auto move = [&](std::size_t array, std::int64_t offset, std::int64_t place, std::int64_t size) {
    sink(array, offset, fetch(place, size));
    return last;
  };
  traverse(first, count, move, [&](std::int64_t start, std::int64_t place, std::span<const std::uint32_t> sums) {
    const std::string_view stored = fetch(place, sums.size_bytes());
    const std::int64_t sound = std::ranges::mismatch(stored, bytes_of(sums)).in1 - stored.begin();
    if (sound < std::ssize(stored)) refuse(fmt::format("it is damaged in row {}", start + sound / checksum_bytes));
  });
}

void CheckpointFile::refuse(std::string_view reason) const {
  file_.refuse(fmt::format("{}; restore it from a copy, or start over with --force in place of --resume", reason));
}

}  // namespace mixula::io
