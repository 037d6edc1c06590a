// The forms in which a caller may hold states. They are told by their members, so that no caller pays for including
// Thrust.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace mixula::kernels {

/// Throws InputError unless the extents are chains x dim, or one extent of as many numbers.
void require_extents(std::initializer_list<std::int64_t> extents, bool is_packed_by_rows, std::int64_t chains,
                     std::int64_t dim);

/// The first of chains x dim row-major numbers. A bare pointer is taken on trust.
template <class Real, class Storage>
Real* address_of(Storage&& states, std::int64_t chains, std::int64_t dim) {
  if constexpr (std::is_convertible_v<Storage, Real*>) {
    return states;
  } else if constexpr (requires { requires std::remove_cvref_t<Storage>::rank() == 2; }) {
    const bool is_packed =
        (dim == 1 || states.stride(1) == 1) && (chains == 1 || std::int64_t(states.stride(0)) == dim);
    require_extents({std::int64_t(states.extent(0)), std::int64_t(states.extent(1))}, is_packed, chains, dim);
    return address_of<Real>(states.data_handle(), chains, dim);
  } else if constexpr (requires { states.data(), states.size(); }) {
    require_extents({std::int64_t(states.size())}, true, chains, dim);
    return address_of<Real>(states.data(), chains, dim);
  } else if constexpr (requires { states.get(); }) {
    return address_of<Real>(states.get(), chains, dim);
  } else {
    static_assert(sizeof(Storage) == 0,
                  "mixula: states are a pointer, a container, a span or a chains x dim mdspan, of numbers of the type "
                  "Real; a Stepper's must not be const");
    return nullptr;
  }
}

}  // namespace mixula::kernels
