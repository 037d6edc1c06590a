// The table of built-in schemes.
#include "model/scheme.hpp"

#include <mixula/schemes/builtin.hpp>

#include "input/checks.hpp"
#include "model/parameters.hpp"

namespace mixula::model {
namespace {

template <class Step>
backend::Functor functor_of(const std::string& name) {
  return {index_in<Step, schemes::Builtin>, "mixula::schemes::" + name, std::make_shared<Step>()};
}

struct Row {
  CatalogEntry entry;
  Scheme scheme;
};

const std::vector<Row>& table() {
  static const std::vector<Row> rows{
      {{"ula", "x += -eta g + sqrt(2 eta) z, with g = grad U(x)"},
       {functor_of<schemes::Ula>("Ula"), /*rotations*/ true, /*by coordinate*/ true, /*tamed*/ false}},
      {{"tamed", "ula with the drift eta g / (1 + eta |g|)"},
       {functor_of<schemes::Tamed>("Tamed"), /*rotations*/ true, /*by coordinate*/ false, /*tamed*/ true}},
      {{"tamed-coordinate", "ula with the drift eta g_j / (1 + eta |g_j|)"},
       {functor_of<schemes::TamedCoordinate>("TamedCoordinate"), /*rotations*/ false, /*by coordinate*/ true,
        /*tamed*/ true}},
  };
  return rows;
}

}  // namespace

Scheme make_scheme(Component& scheme) {
  const Row& row = row_named(table(), "scheme", scheme.name);
  const Parameters checked("scheme", scheme, row.entry);
  return row.scheme;
}

std::vector<CatalogEntry> scheme_entries() { return entries_of(table()); }

}  // namespace mixula::model
