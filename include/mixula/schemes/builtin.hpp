#pragma once

#include <mixula/maths/type_list.hpp>
#include <mixula/schemes/tamed.hpp>
#include <mixula/schemes/ula.hpp>

namespace mixula::schemes {

/// The schemes that the CPU back end is built with.
using Builtin = TypeList<Ula, Tamed, TamedCoordinate>;

}  // namespace mixula::schemes
