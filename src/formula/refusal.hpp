// One-line errors that point into a formula's text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mixula::formula {

/// Throws InputError with the column of byte `offset` and the text around it.
[[noreturn]] void refuse_at(std::string_view text, std::size_t offset, std::string_view reason);

/// Throws InputError for a fault of the whole formula.
[[noreturn]] void refuse(std::string_view text, std::string_view reason);

/// The start of `text`, as one short line of valid UTF-8.
std::string excerpt(std::string_view text);

}  // namespace mixula::formula
