// The boundary between the CPU back end and its kernels. No standard header belongs here: the kernels' side is compiled
// for instruction sets that the machine may lack, and must share no inline code with the rest.
#pragma once

#include <mixula/potentials/whitened.hpp>
#include <mixula/random/counter.hpp>
#include <mixula/schemes/walk.hpp>

namespace mixula::cpu {

enum class Layout {
  tile,  ///< A pack of chains, one a lane.
  row    ///< One chain, with its coordinates across the lanes.
};

/// One thread's unit of work: a tile or a row.
struct Task {
  void* states = nullptr;
  void* second = nullptr;   ///< Like the states, for a scheme that keeps its second vector, or for gradients.
  void* scratch = nullptr;  ///< Room for each vector of a tile, or for the second vector of a row.
  int rows = 0;
  int dim = 0;
  Layout layout = Layout::tile;
  Seed seed = 0;
  Purpose purpose = Purpose::step;
  Index first_chain = 0;
};

struct PotentialRef {
  int index;  ///< In potentials::Builtin.
  const void* parameters;
  const void* functions;  ///< The PackFunctions of a potential that is not built in.
  const Whitening* whitening;
};

struct WalkOrder {
  int scheme;  ///< In schemes::Builtin.
  const void* scheme_parameters;
  WalkRules rules;
  Index first_step;
  int steps;
  bool fresh;
};

/// out[l * out_stride + i] = <row i - centre, direction l>.
struct Projection {
  const double* centre;
  const void* directions;
  int count;
  void* out;
  Index out_stride;
};

inline constexpr int max_lanes = 128;
/// Columns that a projection takes at a time, and so the packs of scratch that it needs.
inline constexpr int projection_columns = 128;

/// The kernels of one instruction set and precision. Per-chain results come back one double a row.
struct Kernels {
  int lanes;
  void (*walk)(const Task&, const PotentialRef&, const WalkOrder&, double* sound_states, double* accepted);
  void (*inspect)(const Task&, const PotentialRef&, double* energies);
  void (*add_normals)(const Task&);
  void (*project)(const Task&, const Projection&);
};

struct KernelTable {
  Kernels float32;
  Kernels float64;
};

extern const KernelTable avx512_kernels;
extern const KernelTable avx2_kernels;
extern const KernelTable baseline_kernels;

}  // namespace mixula::cpu
