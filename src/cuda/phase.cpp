#include "cuda/phase.hpp"

#include <nvtx3/nvToolsExt.h>

namespace mixula::gpu {

Phase::Phase(const char* name) { nvtxRangePushA(name); }
Phase::~Phase() { nvtxRangePop(); }

}  // namespace mixula::gpu
