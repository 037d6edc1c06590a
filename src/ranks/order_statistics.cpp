// A key's bits, read in the order of the numbers, are found four at a time: the ranks add up how many of their keys lie
// under each of the 15 cuts.
#include "ranks/order_statistics.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace mixula::ranks {
namespace {

using backend::Matrix;

template <class Real, class Bits>
struct Search {
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr Bits sign = Bits{1} << (width - 1);

  /// A sort takes the two zeros for equal.
  static Bits ordered(Real key) {
    const auto bits = std::bit_cast<Bits>(key == 0 ? Real(0) : key);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }
  [[nodiscard]] Real key() const { return std::bit_cast<Real>((found & sign) != 0 ? found ^ sign : ~found); }

  const Real* row;
  const Real* low;  ///< From here to `high` are this rank's keys that start with the bits found.
  const Real* high;
  double place;
  Bits found = 0;
};

template <class Real, class Bits>
std::vector<double> select(backend::Device& device, const Group& group, const Matrix& sorted,
                           const std::vector<Index>& places) {
  using Each = Search<Real, Bits>;
  constexpr int digit_bits = 4;
  constexpr std::size_t cuts = (1U << digit_bits) - 1;
  std::vector<Real> keys(sorted.size());
  device.download(keys.data(), sorted.data, sorted.bytes());
  std::vector<Each> searches;
  for (Index row = 0; row < sorted.rows; ++row) {
    const Real* start = &keys[row * sorted.columns];
    for (const Index place : places) searches.push_back({start, start, start + sorted.columns, double(place)});
  }

  std::vector<double> own(searches.size() * cuts);
  for (int shift = Each::width - digit_bits; shift >= 0; shift -= digit_bits) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      const Each& search = searches[i / cuts];
      const Bits cut = search.found | Bits(i % cuts + 1) << shift;
      own[i] = double(std::ranges::lower_bound(search.low, search.high, cut, {}, Each::ordered) - search.row);
    }
    std::vector<double> all = own;
    group.add_up(all);
    for (std::size_t i = 0; i < searches.size(); ++i) {
      Each& search = searches[i];
      const auto under = std::span(all).subspan(i * cuts, cuts);
      const std::size_t digit = std::ranges::upper_bound(under, search.place) - under.begin();
      search.found |= Bits(digit) << shift;
      if (digit > 0) search.low = search.row + Index(own[i * cuts + digit - 1]);
      if (digit < cuts) search.high = search.row + Index(own[i * cuts + digit]);
    }
  }
  std::vector<double> values;
  values.reserve(searches.size());
  for (const Each& search : searches) values.push_back(search.key());
  return values;
}

}  // namespace

void order_statistics(backend::Device& device, const Group& group, const Matrix& sorted, const Index* places,
                      const Matrix& out) {
  if (group.is_alone()) return device.map(out.rows, out.columns, backend::GatherColumns{sorted, places, out});
  std::vector<Index> wanted(out.columns);
  device.download(wanted.data(), places, out.columns * Index{sizeof(Index)});
  upload(device,
         sorted.is_double() ? select<double, std::uint64_t>(device, group, sorted, wanted)
                            : select<float, std::uint32_t>(device, group, sorted, wanted),
         out);
}

}  // namespace mixula::ranks
