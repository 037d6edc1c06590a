// Stands in for a profiler, through NVTX_INJECTION64_PATH, and prints each range that is closed.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <string>
#include <vector>

namespace {

thread_local std::vector<std::string> open_ranges;

int push(const char* name) {
  open_ranges.emplace_back(name);
  return int(open_ranges.size()) - 1;
}

int pop() {
  std::fprintf(stderr, "range %s\n", open_ranges.back().c_str());
  open_ranges.pop_back();
  return int(open_ranges.size());
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0) return 0;
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}
