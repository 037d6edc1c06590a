// Which rows of a sampler's table are draws, and of which chain.
#pragma once

#include <vector>

#include "io/conventions.hpp"
#include "io/table.hpp"

namespace mixula::io {

/// Leaves out the warm-up, and puts the other rows chain after chain, each in the order of the file. `roles` are those
/// of the labels. Afterwards a part is a chain, and the only label left is any weight. Throws InputError, without the
/// file's name, if a draw has several rows.
void arrange_by_chain(Table& table, const std::vector<Role>& roles);

/// Keeps these rows, in this order, with the values of their labels.
void keep_rows(Table& table, const std::vector<std::int64_t>& rows);

}  // namespace mixula::io
