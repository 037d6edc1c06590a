// The headers that run-time compilers read, as they were when the library was built.
#pragma once

#include <span>
#include <string_view>

namespace mixula::backend {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

[[nodiscard]] std::span<const EmbeddedHeader> embedded_headers();
[[nodiscard]] std::string_view embedded_headers_digest();

}  // namespace mixula::backend
