// The kernels that are built ahead. Each function queues its work on the stream and returns; backend::Device says
// what they compute.
#pragma once

#include <cuda_runtime_api.h>

#include <mixula/kernels/arguments.hpp>

#include "backend/memory.hpp"

namespace mixula::gpu {

void fill_normal(const backend::Matrix& out, Seed seed, Purpose purpose, Index first_chain, cudaStream_t stream);
void map(Index rows, Index columns, const backend::MapPass& pass, cudaStream_t stream);
void sum_rows(Index rows, Index columns, const backend::RowSumPass& pass, const backend::Matrix& out,
              backend::Workspace& workspace, cudaStream_t stream);
void sum_powers(const backend::Matrix& x, double* out, backend::Workspace& workspace, cudaStream_t stream);
void project(const backend::Matrix& x, const double* centre, const backend::Matrix& directions,
             const backend::Matrix& out, cudaStream_t stream);
void sort_rows(const backend::Matrix& keys, void* spare, backend::Workspace& workspace, cudaStream_t stream);
void map_cloud(Index rows, Index columns, const backend::CloudPass& pass, cudaStream_t stream);
void reduce_pairs(const backend::Matrix& a, const backend::Matrix& b, const backend::PairPass& pass,
                  const backend::Matrix& out, backend::Workspace& workspace, cudaStream_t stream);
void sum_products(const backend::Centred& x, const backend::RowBatches& batches, double* out,
                  backend::Workspace& workspace, cudaStream_t stream);

void open_ledger(kernels::Ledger* ledger, Index step, cudaStream_t stream);
/// Records a finished launch of `steps` steps.
void post_to_ledger(kernels::Ledger* ledger, int steps, cudaStream_t stream);

}  // namespace mixula::gpu
