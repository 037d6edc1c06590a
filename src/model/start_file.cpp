#include "model/start_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <span>
#include <utility>

#include "backend/memory.hpp"
#include "io/sample_rows.hpp"

namespace mixula::model {
namespace {

/// Rejection sampling, which unlike resampling gives no two chains one start.
io::SampleTable with_equal_weights(io::SampleTable sample) {
  if (sample.shares.empty()) return sample;
  const double largest = std::ranges::max(sample.shares);
  std::mt19937_64 random(sample.points.rows);
  std::vector<std::int64_t> kept;
  for (Index row = 0; row < sample.points.rows; ++row) {
    if (double(random() >> 11U) * 0x1p-53 * largest < sample.shares[row]) kept.push_back(row);
  }
  sample.note += fmt::format("{}; rows thinned by weight to {} of {}", sample.note.empty() ? sample.path.string() : "",
                             kept.size(), sample.points.rows);
  io::keep_rows(sample.points, kept);
  sample.points.draws_per_chain = 1;
  sample.shares.clear();
  return sample;
}

}  // namespace

StartFile::StartFile(io::SampleTable sample)
    : table(with_equal_weights(std::move(sample))), rows(table.points.rows), mean(table.points.columns) {
  const std::size_t dim = mean.size();
  std::vector<double> least(dim, HUGE_VAL);
  std::vector<double> most(dim, -HUGE_VAL);
  const auto add = [&](const std::vector<double>& block) {
    for (std::size_t start = 0; start < block.size(); start += dim) {
      for (std::size_t j = 0; j < dim; ++j) {
        mean[j] += block[start + j];
        least[j] = std::min(least[j], block[start + j]);
        most[j] = std::max(most[j], block[start + j]);
      }
    }
  };
  table.array ? table.array->for_each_block(add) : add(table.points.values);
  for (std::size_t j = 0; j < dim; ++j) {
    mean[j] /= double(rows);
    reach = std::max({reach, most[j] - mean[j], mean[j] - least[j]});
  }
}

void StartFile::copy_rows(backend::Device& device, Index first, const backend::Matrix& out) const {
  const Index rows_at_once = std::max<Index>(1, (Index{1} << 20) / out.columns);
  for (Index done = 0; done < out.rows; done += rows_at_once) {
    const backend::Matrix piece = out.row_range(done, std::min(rows_at_once, out.rows - done));
    if (!table.array) {
      upload(device, std::span(table.points.values).subspan((first + done) * out.columns, piece.size()), piece);
    } else if (const std::string_view stored = table.array->stored_rows(first + done, piece.rows, out.scalar_bytes);
               !stored.empty()) {
      device.upload(piece.data, stored.data(), piece.bytes());
      table.array->release(stored);
    } else {
      upload(device, table.array->read_rows(first + done, piece.rows, std::numeric_limits<double>::max()), piece);
    }
  }
}

}  // namespace mixula::model
