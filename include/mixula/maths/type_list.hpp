#pragma once

namespace mixula {

template <class... Types>
struct TypeList {
  static constexpr int size = sizeof...(Types);
};

template <class Wanted, class List>
inline constexpr int index_in = -1;

template <class Wanted, class... Rest>
inline constexpr int index_in<Wanted, TypeList<Wanted, Rest...>> = 0;

template <class Wanted, class First, class... Rest>
inline constexpr int index_in<Wanted, TypeList<First, Rest...>> = 1 + index_in<Wanted, TypeList<Rest...>>;

template <bool First, class A, class B>
struct Either {
  using Type = A;
};

template <class A, class B>
struct Either<false, A, B> {
  using Type = B;
};

}  // namespace mixula
