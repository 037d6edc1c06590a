#include <fmt/format.h>

#include <mixula/kernels/storage.hpp>

#include <algorithm>
#include <array>

#include "input/checks.hpp"

namespace mixula::kernels {

void require_extents(std::initializer_list<std::int64_t> extents, bool is_packed_by_rows, std::int64_t chains,
                     std::int64_t dim) {
  const bool fits = extents.size() == 1 ? double(*extents.begin()) == double(chains) * double(dim)
                                        : std::ranges::equal(extents, std::array{chains, dim});
  if (fits && is_packed_by_rows) return;
  const std::string given = fmt::format("{} numbers", fmt::join(extents, " x "));
  require(fits, "states", given, fmt::format("must be chains x dim = {} x {}", chains, dim));
  require(is_packed_by_rows, "states", given, "must be row-major and without gaps, as with layout_right");
}

}  // namespace mixula::kernels
