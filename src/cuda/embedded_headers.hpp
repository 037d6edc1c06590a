#pragma once

#include <span>
#include <string_view>

namespace mixula::gpu {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

/// The headers that NVRTC compiles from. cmake/EmbedHeaders.cmake defines both at build time.
[[nodiscard]] std::span<const EmbeddedHeader> embedded_headers();
[[nodiscard]] std::string_view embedded_headers_digest();

}  // namespace mixula::gpu
