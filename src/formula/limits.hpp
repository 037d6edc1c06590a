// What keeps a formula from exhausting the stack, the memory or the compiler.
#pragma once

namespace mixula::formula {

inline constexpr int max_text_bytes = 65'536;
inline constexpr int max_nesting = 100;
/// Distinct operations, coordinates and parameters in the energy, once its sums are unrolled.
inline constexpr int max_nodes = 20'000;
/// Pieces of text read while unrolling, which bounds sums whose terms repeat or fold away.
inline constexpr int max_unrolling_steps = 500'000;

}  // namespace mixula::formula
