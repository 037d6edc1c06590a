#include "cli/launcher.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <mixula/error.hpp>

#include <cstdlib>
#include <filesystem>

#include "mpi/module.hpp"

namespace mixula::cli {
namespace {

long launched_ranks() {
  if (const char* wanted = std::getenv("MIXULA_MPI"); wanted != nullptr && std::string_view(wanted) == "0") return 1;
  // Open MPI's mpirun, MPICH's, and srun. A batch script's own environment has none of them.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return std::strtol(count, nullptr, 10);
  }
  return 1;
}

}  // namespace

std::unique_ptr<Ranks> join_launched_ranks() {
  const long launched = launched_ranks();
  if (launched < 2) return nullptr;
  const auto refusal = [&](const std::string& reason) {
    return InputError(fmt::format("{} ranks were launched, but {}, or set MIXULA_MPI=0 to let each work by itself",
                                  launched, reason));
  };
  const std::filesystem::path file = std::filesystem::read_symlink("/proc/self/exe").parent_path() / MIXULA_MPI_MODULE;
  // MPI's own plug-ins look for its symbols among the global ones.
  void* module = dlopen(file.lexically_normal().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* start = module == nullptr ? nullptr : dlsym(module, "mixula_start_mpi");
  if (start == nullptr)
    throw refusal(fmt::format("MPI cannot be loaded ({}); build mixula with MPI installed", dlerror()));
  std::unique_ptr<Ranks> ranks(reinterpret_cast<decltype(&mixula_start_mpi)>(start)());
  if (ranks->size() != launched) {
    throw refusal(
        fmt::format("MPI joins {}; use the mpirun that mixula was built with, or srun --mpi=pmix", ranks->size()));
  }
  return ranks;
}

}  // namespace mixula::cli
