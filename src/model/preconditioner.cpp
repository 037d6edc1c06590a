#include "model/preconditioner.hpp"

#include <cmath>
#include <utility>

#include "input/checks.hpp"
#include "model/covariance.hpp"

namespace mixula::model {
namespace {

struct Row {
  CatalogEntry entry;
};

const std::vector<Row>& table() {
  static const std::vector<Row> rows{
      {{"none", "steps of one size in every direction"}},
      {{"diagonal", "a variance for each coordinate: given, or else learnt", {"covariance", "warm_up"}}},
      {{"dense", "a covariance matrix: given, or else learnt", {"covariance", "warm_up"}}},
  };
  return rows;
}

template <class Change>
Dense by_column(Dense a, const Change& change) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) a(i, j) = change(a(i, j), j);
  }
  return a;
}

/// The root, or a diagonal of ones.
Dense mixing_of(const Preconditioner& map) {
  const auto dim = Index(map.scale.size());
  return map.is_dense() ? map.root : Dense{1, dim, std::vector<double>(dim, 1)};
}

}  // namespace

Preconditioner Preconditioner::of(const Dense& covariance, std::vector<double> centre) {
  const Index dim = covariance.columns;
  Preconditioner map{std::move(centre), std::vector<double>(dim)};
  for (Index j = 0; j < dim; ++j) map.scale[j] = std::sqrt(covariance(covariance.rows == 1 ? 0 : j, j));
  if (covariance.rows == 1) return map;
  Dense correlation = covariance;
  for (Index i = 0; i < dim; ++i) {
    for (Index j = 0; j < dim; ++j) correlation(i, j) /= map.scale[i] * map.scale[j];
  }
  map.root = symmetric_power(correlation, 0.5, 1e-15);
  return map;
}

Preconditioner Preconditioner::identity(Index dim, bool dense) {
  Dense covariance{dense ? dim : 1, dim};
  for (Index j = 0; j < dim; ++j) covariance(dense ? j : 0, j) = 1;
  return of(covariance, std::vector<double>(dim));
}

Affine Preconditioner::to_user() const {
  const Dense factors = by_column(mixing_of(*this), [&](double entry, Index j) { return entry * scale[j]; });
  return {std::vector<double>(scale.size()), is_dense() ? transposed(factors) : factors, centre};
}

Affine Preconditioner::to_whitened() const {
  const Dense unmixing = is_dense() ? inverse(root).value() : mixing_of(*this);
  return {centre, by_column(unmixing, [&](double entry, Index j) { return entry / scale[j]; }),
          std::vector<double>(scale.size())};
}

Dense Preconditioner::whiten_points(Dense points) const {
  points = by_column(std::move(points), [&](double x, Index j) { return (x - centre[j]) / scale[j]; });
  return is_dense() ? product(points, inverse(root).value()) : points;
}

Dense Preconditioner::whiten_gradients(Dense gradients) const {
  gradients = by_column(std::move(gradients), [&](double g, Index j) { return g * scale[j]; });
  return is_dense() ? product(gradients, root) : gradients;
}

Dense Preconditioner::displacements_in_user(Dense whitened) const {
  return by_column(is_dense() ? product(whitened, root) : std::move(whitened),
                   [&](double u, Index j) { return u * scale[j]; });
}

Preconditioning read_preconditioning(Component& preconditioner, Index dim) {
  Parameters parameters("preconditioner", preconditioner,
                        row_named(table(), "preconditioner", preconditioner.name).entry);
  if (preconditioner.name == "none") return {};
  const bool dense = preconditioner.name == "dense";
  if (!parameters.has("covariance")) {
    constexpr Index widest_learnt = 512;
    require(!dense || dim <= widest_learnt, "preconditioner", "dense",
            fmt::format("is learnt only up to dim = {}; give its covariance, or use diagonal", widest_learnt));
    return {.dense = dense, .warm_up = parameters.whole("warm_up", 200, 20, 1'000'000)};
  }
  parameters.forbid("warm_up", "a covariance is given, so there is nothing to learn");
  Dense covariance = read_covariance(parameters, "covariance", dim);
  parameters.require(dense == (parameters.numbers("covariance").columns > 0), "covariance",
                     dense ? "dense takes a matrix, as a list of rows" : "diagonal takes a list of variances");
  if (covariance.columns < dim) covariance = {1, dim, std::vector(dim, covariance(0, 0))};
  return {.dense = dense, .covariance = std::move(covariance)};
}

std::vector<CatalogEntry> preconditioner_entries() { return entries_of(table()); }

}  // namespace mixula::model
