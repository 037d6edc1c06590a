// Formats that hold samples or data and are not read. Each refusal names the format and a way on, but not the file.
#pragma once

#include <string_view>

namespace mixula::io {

/// Throws InputError unless the bytes could be delimited text.
void refuse_other_formats(std::string_view bytes);

/// Throws InputError if only another program's archive has such a member.
void refuse_other_archives(std::string_view member);

}  // namespace mixula::io
