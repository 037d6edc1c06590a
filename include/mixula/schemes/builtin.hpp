#pragma once

#include <mixula/maths/type_list.hpp>
#include <mixula/schemes/baoab.hpp>
#include <mixula/schemes/leimkuhler_matthews.hpp>
#include <mixula/schemes/mala.hpp>
#include <mixula/schemes/sgld.hpp>
#include <mixula/schemes/smoothed.hpp>
#include <mixula/schemes/tamed.hpp>
#include <mixula/schemes/ula.hpp>

namespace mixula::schemes {

/// The schemes that the CPU back end is built with.
using Builtin = TypeList<Ula, Tamed, TamedCoordinate, Smoothed, ZerothOrder, Mala, LeimkuhlerMatthews, Baoab, Sgld>;

}  // namespace mixula::schemes
