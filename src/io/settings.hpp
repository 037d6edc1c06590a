#pragma once

#include <toml++/toml.h>

#include <mixula/spec.hpp>

namespace mixula::io {

/// Writes a command-line setting into a spec's table. Names need no quotes and lists no brackets. Giving a component
/// another name drops the parameters of the old one.
void apply(const Setting& setting, toml::table& spec);

}  // namespace mixula::io
