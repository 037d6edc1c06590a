// MPI lives in a module that the program loads only under a launcher. So a plain run starts without it, and neither the
// library nor the program needs it installed.
#pragma once

#include <mixula/ranks.hpp>

/// Starts MPI, which ends when the caller deletes the result.
extern "C" mixula::Ranks* mixula_start_mpi();
