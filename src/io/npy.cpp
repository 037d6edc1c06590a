#include "io/npy.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace mixula::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return double(value);
}

double decode_half(const char* bytes) {
  const auto bits = unsigned(decode<std::uint16_t>(bytes));
  const int exponent = int(bits >> 10U & 31U);
  const double fraction = bits & 1023U;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return bits >> 15U == 0 ? size : -size;
}

constexpr std::array<std::pair<std::string_view, double (*)(const char*)>, 11> decoders{{
    {"f2", decode_half},
    {"f4", decode<float>},
    {"f8", decode<double>},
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

NpyReader::NpyReader(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code error;
  const auto size = std::int64_t(std::filesystem::file_size(path_, error));
  if (error) refuse(error.message());
  file_.open(path_, std::ios::binary);
  if (!file_) refuse(std::generic_category().message(errno));

  const std::string header = read_header();
  data_offset_ = file_.tellg();
  read_type(value_of(header, "descr"));
  const std::string_view order = value_of(header, "fortran_order");
  if (order != "True" && order != "False") refuse("its header gives no fortran_order");
  by_column_ = order == "True";
  read_shape(value_of(header, "shape"), size - data_offset_);
}

std::string NpyReader::read_header() {
  const auto next = [&](std::size_t size) {
    std::string bytes(size, '\0');
    if (!file_.read(bytes.data(), std::streamsize(size))) refuse("it ends within the header of a .npy file");
    return bytes;
  };
  const std::string start = next(magic.size() + 2);
  if (start.starts_with("PK")) refuse("it is a .npz archive; save the one array with numpy.save");
  if (!start.starts_with(magic)) refuse("it is not a .npy file; save the sample with numpy.save");
  const int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) refuse(fmt::format("it has .npy version {}, and 1 to 3 are known", version));

  std::size_t length = 0;
  const std::string digits = next(version == 1 ? 2 : 4);
  for (std::size_t i = 0; i < digits.size(); ++i)
    length |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
  if (length > 65535) refuse("its header is too long for an array of numbers");
  return next(length);
}

void NpyReader::read_type(std::string_view description) {
  const std::string_view code = description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  const auto* known = std::ranges::find(decoders, code, [](const auto& decoder) { return decoder.first; });
  if (known == decoders.end()) {
    refuse(fmt::format("its type '{:.16}' is not a plain real number; convert it with astype(float)", description));
  }
  decode_ = known->second;
  item_bytes_ = code[1] - '0';
  swaps_bytes_ = description[0] == (native_order == '<' ? '>' : '<');
}

void NpyReader::read_shape(std::string_view extents, std::int64_t bytes_left) {
  std::vector<std::int64_t> shape;
  double values = 1;
  for (std::string_view rest = extents; rest.find_first_not_of(", L") != std::string_view::npos;) {
    rest.remove_prefix(rest.find_first_not_of(", L"));
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) refuse("its header has no readable shape");
    rest.remove_prefix(end - rest.begin());
    values *= double(shape.back());
  }
  if (shape.empty() || shape.size() > 3 || values == 0) {
    refuse(fmt::format("its shape is ({}), and a sample is (n,), (n, dim) or (chains, draws, dim)", extents));
  }
  if (values * item_bytes_ != double(bytes_left)) {
    refuse(
        fmt::format("its shape ({}) needs {} bytes of data, and it has {}", extents, values * item_bytes_, bytes_left));
  }
  columns_ = shape.size() == 1 ? 1 : shape.back();
  rows_ = std::int64_t(values) / columns_;
}

void NpyReader::read_values(std::int64_t first, std::int64_t count, double* out, std::int64_t stride) {
  std::vector<char> bytes(count * item_bytes_);
  file_.seekg(data_offset_ + first * item_bytes_);
  if (!file_.read(bytes.data(), std::streamsize(bytes.size()))) refuse("it could not be read to its end");
  for (std::int64_t i = 0; i < count; ++i) {
    char* item = &bytes[i * item_bytes_];
    if (swaps_bytes_) std::reverse(item, item + item_bytes_);
    out[i * stride] = decode_(item);
  }
}

std::vector<double> NpyReader::read_rows(std::int64_t first, std::int64_t count, double largest) {
  std::vector<double> values(count * columns_);
  if (by_column_) {
    for (std::int64_t j = 0; j < columns_; ++j) read_values(j * rows_ + first, count, &values[j], columns_);
  } else {
    read_values(first * columns_, count * columns_, values.data(), 1);
  }
  const auto bad = std::ranges::find_if(values, [&](double value) { return !(std::abs(value) <= largest); });
  if (bad != values.end()) {
    const std::int64_t at = bad - values.begin();
    refuse(fmt::format("row {}, column {} (counting from 0) is {}, which is {}", first + at / columns_, at % columns_,
                       *bad, std::isfinite(*bad) ? "too large for the run's precision" : "not finite"));
  }
  return values;
}

void NpyReader::refuse(std::string_view reason) const {
  throw InputError(fmt::format("cannot use the sample {}: {}", path_.string(), reason));
}

std::string npy_header(std::int64_t rows, std::int64_t columns, int scalar_bytes) {
  // Ten bytes lead up to the dictionary, which is padded so that the data starts at byte 128.
  constexpr int length = 118;
  const std::string dictionary = fmt::format("{{'descr': '{}f{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                                             native_order, scalar_bytes, rows, columns);
  return std::string(magic) + std::string{1, 0, length, 0} + fmt::format("{:<{}}\n", dictionary, length - 1);
}

}  // namespace mixula::io
