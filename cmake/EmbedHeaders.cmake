# Script: writes OUTPUT, which defines what src/backend/embedded_headers.hpp declares. NAMES and PATHS are parallel lists.
set(entries "")
foreach(name path IN ZIP_LISTS NAMES PATHS)
  file(READ ${path} text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
string(SHA256 digest "${entries}")
file(WRITE ${OUTPUT} "#include \"backend/embedded_headers.hpp\"

namespace mixula::backend {

static constexpr EmbeddedHeader headers[] = {
${entries}};

std::span<const EmbeddedHeader> embedded_headers() { return headers; }
std::string_view embedded_headers_digest() { return \"${digest}\"; }

}  // namespace mixula::backend
")
