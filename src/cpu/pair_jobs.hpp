// Deals pairwise work out to threads. backend::Device says what is computed.
#pragma once

#include "cpu/workers.hpp"

namespace mixula::cpu {

void reduce_pairs(const Workers& workers, backend::Workspace& workspace, const backend::Matrix& a,
                  const backend::Matrix& b, const backend::PairPass& pass, const backend::Matrix& out);

void sum_products(const Workers& workers, backend::Workspace& workspace, const backend::Centred& x, double* out);

}  // namespace mixula::cpu
