#pragma once

#include <mixula/ranks.hpp>

#include <memory>

namespace mixula::cli {

/// The ranks that mpirun or srun started together with this process. Null, and MPI is left alone, if there are no
/// others. Throws InputError if they cannot be reached, since each would then do all of the work.
[[nodiscard]] std::unique_ptr<Ranks> join_launched_ranks();

}  // namespace mixula::cli
