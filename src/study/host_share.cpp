#include <sched.h>

#include <mixula/ranks.hpp>

#include <algorithm>

#include "gpu/runtime.hpp"
#include "ranks/group.hpp"
#include "threads/thread_pool.hpp"

namespace mixula {
namespace {

/// A 1 for each core that this process may use.
std::string allowed_cores() {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return "all";
  std::string cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) cores += CPU_ISSET(core, &allowed) ? '1' : '0';
  return cores;
}

}  // namespace

void take_share_of_host(Ranks& ranks, Backend backend) {
  const ranks::Group group(&ranks);
  const std::vector<int> neighbours = group.neighbours();
  // A launcher may have bound the ranks to a core each, to a socket, or not at all.
  const std::vector<std::string> cores = group.gather(allowed_cores());
  const auto sharers =
      std::ranges::count_if(neighbours, [&](int other) { return cores[other] == cores[group.rank()]; });
  share_cores_among(int(sharers));
  gpu::choose(int(std::ranges::find(neighbours, group.rank()) - neighbours.begin()));
  if (backend == Backend::cuda && !gpu::why_unusable()) gpu::runtime().make_current(gpu::chosen());
}

}  // namespace mixula
