#include "ranks/spread.hpp"

#include <algorithm>
#include <stdexcept>

namespace mixula::ranks {

using backend::Device;
using backend::extents;
using backend::Matrix;
using backend::OwnedMatrix;

std::string bytes_of(Device& device, const Matrix& x) {
  std::string bytes(x.bytes(), '\0');
  if (!bytes.empty()) device.download(bytes.data(), x.data, x.bytes());
  return bytes;
}

void upload_side_by_side(Device& device, const std::vector<std::string>& parts, const Matrix& all) {
  std::string joined;
  joined.reserve(all.bytes());
  for (Index row = 0; row < all.rows; ++row) {
    for (const std::string& part : parts) joined.append(part, row * (part.size() / all.rows), part.size() / all.rows);
  }
  if (std::ssize(joined) != all.bytes()) throw std::logic_error("the ranks' parts do not make up the whole");
  if (!joined.empty()) device.upload(all.data, joined.data(), all.bytes());
}

Spread Spread::deal(const Group& group, const Matrix& whole, Index unit) {
  const auto first_of = [&](int rank) { return whole.rows / unit * rank / group.size() * unit; };
  Spread spread(whole);
  spread.group = group;
  spread.first = first_of(group.rank());
  spread.own.rows = (group.rank() + 1 == group.size() ? whole.rows : first_of(group.rank() + 1)) - spread.first;
  return spread;
}

Spread Spread::with(const Matrix& values) const {
  Spread spread(values);
  if (!is_split()) return spread;
  const Index run = own.rows / values.rows;
  spread.group = group;
  spread.first = first / run;
  spread.rows = rows / run;
  return spread;
}

Matrix Spread::own_among(Index from, Index count) const {
  const auto within = [&](Index row) { return std::clamp<Index>(row - first, 0, own.rows); };
  return own.row_range(within(from), within(from + count) - within(from));
}

std::vector<double> download_range(Device& device, const Spread& x, Index first, Index count) {
  if (!x.is_split()) return download(device, x.own_among(first, count));
  const Matrix own = x.own_among(first, count);
  return x.group.joined(own.rows > 0 ? download(device, own) : std::vector<double>());
}

std::vector<Index> rows_by_rank(const Spread& x) {
  const auto own = double(x.own.rows);
  const std::vector<double> counts = x.group.joined({&own, 1});
  return {counts.begin(), counts.end()};
}

void pick_rows(Device& device, const Spread& x, std::span<const double> chosen, const Matrix& to) {
  std::vector<double> held;
  for (const double row : chosen) {
    if (Index(row) >= x.first && Index(row) < x.first + x.own.rows) held.push_back(row - double(x.first));
  }
  const Matrix own = to.row_range(0, std::ssize(held));
  if (own.rows > 0) {
    const backend::Uploaded numbers(device, held);
    const backend::Uploaded origin(device, std::vector<double>(x.columns));
    device.map_cloud(own.rows, own.columns, backend::GatherRows{x.own, numbers.get(), origin.get(), 1, own, 0, 1});
  }
  join(device, x.group, own, to);
}

Gathered Gathered::head(Device& device, const Spread& x, Index rows) {
  Gathered gathered;
  gathered.view_ = x.own_among(0, rows);
  if (!x.is_split()) return gathered;
  gathered.view_ = gathered.storage_.emplace(device, extents(std::min(rows, x.rows), x.columns, x.scalar_bytes)).view();
  join(device, x.group, x.own_among(0, rows), gathered.view_);
  return gathered;
}

Gathered Gathered::subsample(Device& device, const Spread& x, Index most_rows) {
  if (!x.is_split() || x.rows <= most_rows) return head(device, x, x.rows);
  const OwnedMatrix chosen(device, extents(most_rows));
  device.map_cloud(most_rows, 1, backend::SpreadRows{nullptr, x.rows, most_rows, chosen.view().as<double>()});
  Gathered gathered;
  gathered.view_ = gathered.storage_.emplace(device, extents(most_rows, x.columns, x.scalar_bytes)).view();
  pick_rows(device, x, download(device, chosen.view()), gathered.view_);
  return gathered;
}

void join(Device& device, const Group& group, const Matrix& own, const Matrix& all) {
  if (group.is_alone() && own.data == all.data) return;
  upload_side_by_side(device, group.gather(bytes_of(device, own)), all.with_columns(all.size()));
}

void replace_rows(Device& device, const Spread& x, const std::vector<Index>& sources) {
  if (!x.is_split()) {
    const backend::Uploaded placed(device, sources);
    return device.map(x.rows, x.columns, backend::ReplaceRows{x.own, placed.get()});
  }
  std::vector<Index> replaced;
  for (Index row = 0; row < x.rows; ++row) {
    if (sources[row] != row) replaced.push_back(row);
  }
  std::ranges::sort(replaced, {}, [&](Index row) { return sources[row]; });
  const Index rows_at_once = std::max<Index>(1, (Index{1} << 22) / x.columns);
  for (Index done = 0; done < std::ssize(replaced); done += rows_at_once) {
    const auto rows = std::span(replaced).subspan(done, std::min(rows_at_once, std::ssize(replaced) - done));
    std::vector<double> chosen;
    for (const Index row : rows) chosen.push_back(double(sources[row]));
    const OwnedMatrix copies(device, extents(std::ssize(rows), x.columns, x.scalar_bytes));
    pick_rows(device, x, chosen, copies.view());
    for (Index i = 0; i < std::ssize(rows); ++i) {
      const Matrix own = x.own_among(rows[i], 1);
      if (own.rows > 0) device.map(1, x.columns, backend::CopyColumns{copies.view().row_range(i, 1), 0, own});
    }
  }
}

}  // namespace mixula::ranks
