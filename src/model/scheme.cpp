// The table of built-in schemes.
#include "model/scheme.hpp"

#include <mixula/schemes/builtin.hpp>

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "model/parameters.hpp"

namespace mixula::model {
namespace {

namespace s = schemes;

struct Extents {
  Index dim;
  Index data_rows;
};

template <class Step>
backend::Functor functor_of(const Step& step, const std::string& name) {
  return {index_in<Step, s::Builtin>, "mixula::schemes::" + name, std::make_shared<Step>(step), Step::needs};
}

Scheme ula(Parameters& /*parameters*/, const Extents& /*extents*/) {
  return {.functor = functor_of(s::Ula{}, "Ula"), .is_plain_ula = true};
}

Scheme tamed(Parameters& /*parameters*/, const Extents& /*extents*/) {
  return {.functor = functor_of(s::Tamed{}, "Tamed"), .acts_by_coordinate = false, .overshoot = Overshoot::is_tamed};
}

Scheme tamed_coordinate(Parameters& /*parameters*/, const Extents& /*extents*/) {
  return {.functor = functor_of(s::TamedCoordinate{}, "TamedCoordinate"),
          .commutes_with_rotations = false,
          .overshoot = Overshoot::is_tamed};
}

s::Smoothing read_smoothing(Parameters& parameters) {
  const double p = parameters.number("p", 2);
  parameters.require(p >= 1 && p <= 1000, "p", "must be from 1 to 1000");
  return {p, parameters.has("mu") ? parameters.positive("mu", 0) : 0};
}

Scheme smoothed(Parameters& parameters, const Extents& /*extents*/) {
  const s::Smoothing smoothing = read_smoothing(parameters);
  return {.functor = functor_of(s::Smoothed{smoothing}, "Smoothed"),
          .commutes_with_rotations = smoothing.p == 2,
          .smoothing = smoothing};
}

Scheme zeroth_order(Parameters& parameters, const Extents& extents) {
  const s::Smoothing smoothing = read_smoothing(parameters);
  const double p = smoothing.p;
  const auto moment = [p](double order) {
    return std::pow(p, order / p) * std::tgamma((order + 1) / p) / std::tgamma(1 / p);
  };
  return {.functor = functor_of(s::ZerothOrder{smoothing}, "ZerothOrder"),
          .commutes_with_rotations = p == 2,
          .acts_by_coordinate = false,
          // The mean square of the estimate over that of the gradient.
          .strain = double(extents.dim - 1) * moment(2) * moment(2 * p - 2) + moment(2 * p),
          .subtracts_energies = true,
          .smoothing = smoothing};
}

Scheme mala(Parameters& /*parameters*/, const Extents& /*extents*/) {
  return {.functor = functor_of(s::Mala{}, "Mala"),
          .acts_by_coordinate = false,
          .overshoot = Overshoot::is_rejected,
          .subtracts_energies = true};
}

Scheme leimkuhler_matthews(Parameters& /*parameters*/, const Extents& /*extents*/) {
  return {functor_of(s::LeimkuhlerMatthews{}, "LeimkuhlerMatthews")};
}

Scheme baoab(Parameters& parameters, const Extents& /*extents*/) {
  return {.functor = functor_of(s::Baoab{parameters.positive("friction", 1)}, "Baoab"), .strain = 0.5, .power = 2};
}

Scheme sgld(Parameters& parameters, const Extents& extents) {
  require(extents.data_rows > 0, "scheme", "sgld", "draws batches of data, which only the potential regression has");
  const Index batch = parameters.whole("batch_size", std::min<Index>(32, extents.data_rows), 1, extents.data_rows);
  // The variance of a batch's gradient is about rows / batch times the curvature, and adds to the bias as that does.
  return {.functor = functor_of(s::Sgld{int(batch)}, "Sgld"), .strain = 1 + double(extents.data_rows) / double(batch)};
}

struct SchemeRow {
  CatalogEntry entry;
  Scheme (*make)(Parameters&, const Extents&);
};

const std::vector<SchemeRow>& scheme_table() {
  static const std::vector<SchemeRow> rows{
      {{"ula", "x += -eta g + sqrt(2 eta) z, with g = grad U(x)"}, ula},
      {{"tamed", "ula with the drift eta g / (1 + eta |g|)"}, tamed},
      {{"tamed-coordinate", "ula with the drift eta g_j / (1 + eta |g_j|)"}, tamed_coordinate},
      {{"smoothed", "ula with g taken at x + mu xi, xi p-generalised normal", {"p", "mu"}}, smoothed},
      {{"zeroth-order", "smoothed, with g from two energies", {"p", "mu"}}, zeroth_order},
      {{"mala", "ula with a Metropolis test, and so no step bias"}, mala},
      {{"leimkuhler-matthews", "ula with the mean of this step's noise and the next's"}, leimkuhler_matthews},
      {{"baoab", "underdamped Langevin with time step eta", {"friction"}}, baoab},
      {{"sgld", "ula with g estimated from a random batch of the data", {"batch_size"}}, sgld},
  };
  return rows;
}

}  // namespace

Scheme make_scheme(Component& scheme, Index dim, Index data_rows) {
  const SchemeRow& row = row_named(scheme_table(), "scheme", scheme.name);
  Parameters parameters("scheme", scheme, row.entry);
  return row.make(parameters, {dim, data_rows});
}

std::vector<CatalogEntry> scheme_entries() { return entries_of(scheme_table()); }

}  // namespace mixula::model
