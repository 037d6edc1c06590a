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
#include <ranges>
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

std::string advice_on_type(std::string_view description, std::string_view code) {
  if (code.starts_with('O')) {
    return "it holds pickled Python objects; load them with a = numpy.load(FILE, allow_pickle=True), and save "
           "numpy.column_stack(list(a.item().values())) for a dict of draws, or numpy.vstack(a).astype(float) for rows";
  }
  if (code.starts_with('[')) {
    return "it is a structured array; save numpy.lib.recfunctions.structured_to_unstructured(a), or save "
           "pandas.DataFrame(a) as CSV to keep the names";
  }
  return fmt::format("its type '{:.16}' is not a plain real number; save {}", description,
                     code.starts_with('c') ? "numpy.column_stack([a.real, a.imag])" : "a.astype(float)");
}

}  // namespace

NpyReader::NpyReader(const std::filesystem::path& path) : NpyReader(std::make_shared<MappedFile>(path), {}) {}

NpyReader::NpyReader(std::shared_ptr<const MappedFile> file, const FileOptions& options)
    : file_(std::move(file)), data_(file_->bytes()) {
  const std::string_view header = take_header();
  read_type(value_of(header, "descr"));
  const std::string_view order = value_of(header, "fortran_order");
  if (order != "True" && order != "False") file_->refuse("its header gives no fortran_order");
  read_shape(value_of(header, "shape"));
  read_axes(options, order == "True");
}

std::string_view NpyReader::take_header() {
  const auto next = [&](std::size_t size) {
    if (data_.size() < size) file_->refuse("it ends within the header of a .npy file");
    return std::exchange(data_, data_.substr(size)).substr(0, size);
  };
  const std::string_view start = next(npy_magic.size() + 2);
  if (!start.starts_with(npy_magic)) file_->refuse("it is not a .npy file; save the sample with numpy.save");
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
  if (version < 1 || version > 3) file_->refuse(fmt::format("it has .npy version {}, and 1 to 3 are known", version));

  std::size_t length = 0;
  const std::string_view digits = next(version == 1 ? 2 : 4);
  for (std::size_t i = 0; i < digits.size(); ++i)
    length |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
  if (length > 65535) file_->refuse("its header is too long for an array of numbers");
  return next(length);
}

void NpyReader::read_type(std::string_view description) {
  const std::string_view code = description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  const auto* known = std::ranges::find(decoders, code, [](const auto& decoder) { return decoder.first; });
  if (known == decoders.end()) file_->refuse(advice_on_type(description, code));
  decode_ = known->second;
  std::from_chars(code.begin() + 1, code.end(), item_bytes_);
  swaps_bytes_ = description[0] == (native_order == '<' ? '>' : '<');
}

void NpyReader::read_shape(std::string_view extents) {
  std::vector<std::int64_t>& shape = shape_;
  double values = 1;
  for (std::string_view rest = extents; rest.find_first_not_of(", L") != std::string_view::npos;) {
    rest.remove_prefix(rest.find_first_not_of(", L"));
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) file_->refuse("its header has no readable shape");
    rest.remove_prefix(end - rest.begin());
    values *= double(shape.back());
  }
  if (shape.empty() || shape.size() > 3 || values == 0) {
    file_->refuse(
        fmt::format("its shape is ({}), and a sample is (n,), (n, dim) or (chains, draws, dim); reshape it", extents));
  }
  if (values * item_bytes_ != double(data_.size())) {
    file_->refuse(fmt::format("its shape ({}) needs {} bytes of data, and it has {}", extents, values * item_bytes_,
                              data_.size()));
  }
}

void NpyReader::read_axes(const FileOptions& options, bool by_column) {
  constexpr std::array<std::string_view, 3> usual{"draws", "draws,dim", "chains,draws,dim"};
  const std::string_view axes = options.axes.empty() ? usual.at(shape_.size() - 1) : options.axes;
  std::vector<std::string_view> names;
  for (const auto name : std::views::split(axes, ',')) names.emplace_back(name);
  std::size_t known = 0;
  const auto take = [&](std::string_view name, std::int64_t& stride) {
    const auto place = std::size_t(std::ranges::find(names, name) - names.begin());
    if (place >= std::min(names.size(), shape_.size())) return std::int64_t{1};
    const std::span shape(shape_);
    stride = std::ranges::fold_left(by_column ? shape.first(place) : shape.subspan(place + 1), std::int64_t{1},
                                    std::multiplies());
    ++known;
    return shape[place];
  };
  chains_ = take("chains", chain_stride_);
  rows_ = chains_ * take("draws", draw_stride_);
  columns_ = take("dim", column_stride_);
  if (known != shape_.size() || known != names.size()) {
    file_->refuse(fmt::format("its shape is ({}), so {} must list {} of chains, draws and dim, and not '{}'",
                              fmt::join(shape_, ", "), options.name_of("axes"), shape_.size(), axes));
  }
}

std::string_view NpyReader::stored_rows(std::int64_t first, std::int64_t count, int scalar_bytes) const {
  const bool is_row_major = (columns_ == 1 || column_stride_ == 1) && (rows_ == chains_ || draw_stride_ == columns_) &&
                            (chains_ == 1 || chain_stride_ == rows_ / chains_ * columns_);
  const bool has_type = decode_ == (scalar_bytes == sizeof(float) ? decode<float> : decode<double>);
  if (!is_row_major || swaps_bytes_ || !has_type) return {};
  return data_.substr(first * columns_ * item_bytes_, count * columns_ * item_bytes_);
}

void NpyReader::for_each_block(const std::function<void(const std::vector<double>&)>& visit,
                               std::span<const std::int64_t> chosen) const {
  constexpr std::int64_t values_at_once = std::int64_t{1} << 18;
  const std::int64_t rows_at_once = std::max<std::int64_t>(1, values_at_once / columns_);
  for (std::int64_t first = 0; first < rows_; first += rows_at_once) {
    visit(read_rows(first, std::min(rows_at_once, rows_ - first), std::numeric_limits<double>::max(), chosen));
  }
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
  std::vector<double> values;
  const bool takes_all =
      width == columns_ && std::ranges::adjacent_find(chosen, std::greater_equal<>()) == chosen.end();
  if (const std::string_view block = stored_rows(first, count, item_bytes_); takes_all && !block.empty()) {
    values =
        item_bytes_ == sizeof(float) ? decode_within<float>(block, largest) : decode_within<double>(block, largest);
    file_->release(block);
    if (!values.empty()) return values;
  }
  values.reserve(count * width);
  for (std::int64_t row = first; row < first + count; ++row) {
    const std::int64_t start = row / draws * chain_stride_ + row % draws * draw_stride_;
    for (std::int64_t j = 0; j < width; ++j) {
      const std::int64_t column = chosen.empty() ? j : chosen[j];
      const double value = item(start + column * column_stride_);
      if (!(std::abs(value) <= largest)) {
        file_->refuse(fmt::format("row {}, column {} (counting from 0) is {}, which is {}", row, column, value,
                                  std::isfinite(value) ? "too large for the run's precision" : "not finite"));
      }
      values.push_back(value);
    }
  }
  file_->release(data_);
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
