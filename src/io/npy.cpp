#include "io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

namespace mixula::io {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return double(value);
}

/// The usual file, in one loop. Nothing if a value is beyond `largest`.
template <class T>
std::vector<double> decode_within(std::string_view bytes, double largest) {
  std::vector<double> values(bytes.size() / sizeof(T));
  double beyond = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = decode<T>(&bytes[i * sizeof(T)]);
    beyond = std::abs(values[i]) <= largest ? beyond : 1;
  }
  if (beyond != 0) values.clear();
  return values;
}

double decode_half(const char* bytes) {
  const auto bits = unsigned(decode<std::uint16_t>(bytes));
  const int exponent = int(bits >> 10U & 31U);
  const double fraction = bits & 1023U;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return bits >> 15U == 0 ? size : -size;
}

constexpr std::array<std::pair<std::string_view, double (*)(const char*)>, 13> decoders{{
    {"b1", decode<std::uint8_t>},
    {"f2", decode_half},
    {"f4", decode<float>},
    {"f8", decode<double>},
    {"f16", decode<long double>},
    {"i1", decode<std::int8_t>},
    {"i2", decode<std::int16_t>},
    {"i4", decode<std::int32_t>},
    {"i8", decode<std::int64_t>},
    {"u1", decode<std::uint8_t>},
    {"u2", decode<std::uint16_t>},
    {"u4", decode<std::uint32_t>},
    {"u8", decode<std::uint64_t>},
}};

/// The text of a key's value in the header's Python dictionary, without its quotes or brackets.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos) return {};
  const std::string_view rest = header.substr(start);
  if (rest[0] == '\'' || rest[0] == '"') return rest.substr(1, rest.find(rest[0], 1) - 1);
  if (rest[0] == '(') return rest.substr(1, rest.find(')') - 1);
  return rest.substr(0, rest.find_first_of(",} "));
}

}  // namespace

NpyReader::NpyReader(std::filesystem::path path) : file_(std::move(path)), data_(file_.bytes()) {
  const std::string_view header = take_header();
  read_type(value_of(header, "descr"));
  const std::string_view order = value_of(header, "fortran_order");
  if (order != "True" && order != "False") file_.refuse("its header gives no fortran_order");
  by_column_ = order == "True";
  read_shape(value_of(header, "shape"));
}

std::string_view NpyReader::take_header() {
  const auto next = [&](std::size_t size) {
    if (data_.size() < size) file_.refuse("it ends within the header of a .npy file");
    return std::exchange(data_, data_.substr(size)).substr(0, size);
  };
  const std::string_view start = next(npy_magic.size() + 2);
  if (start.starts_with("PK")) file_.refuse("it is a .npz archive; save the one array with numpy.save");
  if (!start.starts_with(npy_magic)) file_.refuse("it is not a .npy file; save the sample with numpy.save");
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
  if (version < 1 || version > 3) file_.refuse(fmt::format("it has .npy version {}, and 1 to 3 are known", version));

  std::size_t length = 0;
  const std::string_view digits = next(version == 1 ? 2 : 4);
  for (std::size_t i = 0; i < digits.size(); ++i)
    length |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
  if (length > 65535) file_.refuse("its header is too long for an array of numbers");
  return next(length);
}

void NpyReader::read_type(std::string_view description) {
  const std::string_view code = description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  const auto* known = std::ranges::find(decoders, code, [](const auto& decoder) { return decoder.first; });
  if (known == decoders.end()) {
    file_.refuse(
        fmt::format("its type '{:.16}' is not a plain real number; convert it with astype(float)", description));
  }
  decode_ = known->second;
  std::from_chars(code.begin() + 1, code.end(), item_bytes_);
  swaps_bytes_ = description[0] == (native_order == '<' ? '>' : '<');
}

void NpyReader::read_shape(std::string_view extents) {
  std::vector<std::int64_t> shape;
  double values = 1;
  for (std::string_view rest = extents; rest.find_first_not_of(", L") != std::string_view::npos;) {
    rest.remove_prefix(rest.find_first_not_of(", L"));
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) file_.refuse("its header has no readable shape");
    rest.remove_prefix(end - rest.begin());
    values *= double(shape.back());
  }
  if (shape.empty() || shape.size() > 3 || values == 0) {
    file_.refuse(fmt::format("its shape is ({}), and a sample is (n,), (n, dim) or (chains, draws, dim)", extents));
  }
  if (values * item_bytes_ != double(data_.size())) {
    file_.refuse(fmt::format("its shape ({}) needs {} bytes of data, and it has {}", extents, values * item_bytes_,
                             data_.size()));
  }
  if (shape.size() == 3) chains_ = shape[0];
  columns_ = shape.size() == 1 ? 1 : shape.back();
  rows_ = std::int64_t(values) / columns_;
}

double NpyReader::item(std::int64_t index) const {
  const char* bytes = &data_[index * item_bytes_];
  if (!swaps_bytes_) return decode_(bytes);
  std::array<char, 16> swapped{};
  std::reverse_copy(bytes, bytes + item_bytes_, swapped.begin());
  return decode_(swapped.data());
}

std::vector<double> NpyReader::read_rows(std::int64_t first, std::int64_t count, double largest,
                                         std::span<const std::int64_t> chosen) const {
  const std::int64_t width = chosen.empty() ? columns_ : std::ssize(chosen);
  const std::int64_t draws = rows_ / chains_;
  const std::int64_t column_stride = by_column_ ? rows_ : 1;
  std::vector<double> values;
  const bool takes_all =
      width == columns_ && std::ranges::adjacent_find(chosen, std::greater_equal<>()) == chosen.end();
  if (takes_all && !by_column_ && !swaps_bytes_) {
    const std::string_view block = data_.substr(first * width * item_bytes_, count * width * item_bytes_);
    if (decode_ == decode<float>) values = decode_within<float>(block, largest);
    if (decode_ == decode<double>) values = decode_within<double>(block, largest);
    file_.release(block);
    if (!values.empty()) return values;
  }
  values.reserve(count * width);
  for (std::int64_t row = first; row < first + count; ++row) {
    // Rows go chain by chain, though Fortran order stores the chains of one draw together.
    const std::int64_t start = by_column_ ? row % draws * chains_ + row / draws : row * columns_;
    for (std::int64_t j = 0; j < width; ++j) {
      const std::int64_t column = chosen.empty() ? j : chosen[j];
      const double value = item(start + column * column_stride);
      if (!(std::abs(value) <= largest)) {
        file_.refuse(fmt::format("row {}, column {} (counting from 0) is {}, which is {}", row, column, value,
                                 std::isfinite(value) ? "too large for the run's precision" : "not finite"));
      }
      values.push_back(value);
    }
  }
  file_.release(data_);
  return values;
}

std::string npy_header(std::int64_t rows, std::int64_t columns, int scalar_bytes) {
  return npy_header(std::array{rows, columns}, scalar_bytes);
}

std::string npy_header(std::span<const std::int64_t> shape, int scalar_bytes) {
  // Ten bytes lead up to the dictionary, which is padded so that the data starts at byte 128.
  constexpr int length = 118;
  const std::string dictionary = fmt::format("{{'descr': '{}f{}', 'fortran_order': False, 'shape': ({}), }}",
                                             native_order, scalar_bytes, fmt::join(shape, ", "));
  return std::string(npy_magic) + std::string{1, 0, length, 0} + fmt::format("{:<{}}\n", dictionary, length - 1);
}

}  // namespace mixula::io
