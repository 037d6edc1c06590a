#pragma once

#include <functional>
#include <string>

namespace mixula::io {

/// The bytes stored for `key`, or else those of `make()`, which are then stored. The folder is MIXULA_CACHE_DIR, or
/// mixula/ in the user's cache. Threads and processes that want the same entry wait for the first to make it. A
/// damaged entry is made again, and an unwritable folder only costs the time.
[[nodiscard]] std::string cached(const std::string& key, const std::function<std::string()>& make);

}  // namespace mixula::io
