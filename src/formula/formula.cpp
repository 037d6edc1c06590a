#include "formula/formula.hpp"

#include <fmt/core.h>

#include "formula/differentiate.hpp"
#include "formula/emit.hpp"
#include "formula/expand.hpp"
#include "formula/interpret.hpp"
#include "formula/names.hpp"
#include "formula/narrow_features.hpp"
#include "formula/refusal.hpp"
#include "formula/unroll.hpp"
#include "input/checks.hpp"

#include <set>
#include <stdexcept>

namespace mixula::formula {
namespace {

/// How many inputs the energy has. Refuses one that it ignores, along which the density would be flat.
int count_inputs(const Graph& graph, const Request& request, Id energy) {
  std::set<int> used;
  for (const Id id : graph.needed_by({energy})) {
    if (graph[id].op == Op::input) used.insert(graph[id].coordinate);
  }
  int first_unused = 0;
  while (used.contains(first_unused)) ++first_unused;
  const bool is_vector = request.variable == Variable::vector;
  if (used.empty() || (is_vector && (first_unused < std::ssize(used) || first_unused < request.dim))) {
    const std::string_view scalar = request.variable == Variable::radius ? "r" : "x";
    const std::string name = is_vector ? fmt::format("x[{}]", first_unused) : std::string(scalar);
    refuse(request.text, fmt::format("it does not depend on {}, so its density cannot be normalised{}", name,
                                     is_vector ? "; use every coordinate from x[0] to x[d - 1]" : ""));
  }
  return first_unused;
}

Program compile(const Request& request) {
  require_between("dim", request.dim, 0, max_dim);
  check_parameter_names(request);
  const Syntax tree = parse(request.text);
  check_names(request, tree);

  Graph graph;
  const Id energy = unroll(graph, request, tree);
  const int inputs = count_inputs(graph, request, energy);
  const bool is_radial = request.variable == Variable::radius;
  // U'(r) / r is twice the derivative by r^2.
  const std::vector<Id> derivatives = differentiate(graph, energy, is_radial ? 2 : 1, inputs);
  const Id cheap_energy = expand(graph, {energy}, Inputs::any)[0];
  const auto cheap_derivatives = expand(graph, derivatives, is_radial ? Inputs::positive_and_normal : Inputs::any);
  if (!graph.constants_are_finite()) refuse(request.text, "its derivative has a constant that is not finite");
  const std::int64_t dim = request.variable == Variable::vector ? inputs : request.dim;
  return schedule(graph, request.variable, dim, cheap_energy, cheap_derivatives);
}

template <class Real>
Real profile(const Program& program, const Tape& tape, Real input) {
  if (program.variable == Variable::vector) throw std::logic_error("a vector formula has no profile");
  Real output = 0;
  interpret<Real>(tape, {&input, 1}, {&output, 1});
  return output;
}

}  // namespace

double value_of(std::string_view text, std::int64_t dim) {
  const Values no_parameters;
  const Request request{text, Variable::radius, dim, no_parameters};
  const Syntax tree = parse(text);
  check_names(request, tree);
  Graph graph;
  const Id value = expand(graph, {unroll(graph, request, tree)}, Inputs::any)[0];
  for (const Id id : graph.needed_by({value})) {
    if (graph[id].op == Op::input) refuse(text, "it may depend on d alone");
  }
  const Program program = schedule(graph, request.variable, dim, value, {});
  return profile(program, program.energy, 0.0);
}

Formula::Formula(std::string_view text, Variable variable, std::int64_t dim, const Values& parameters)
    : program_(std::make_shared<const Program>(compile({text, variable, dim, parameters}))) {}

std::int64_t Formula::dim() const { return program_->dim; }

std::string Formula::code() const { return emit(*program_); }

std::vector<double> Formula::constants() const { return program_->constants; }

std::vector<double> Formula::narrow_features() const { return formula::narrow_features(*program_); }

double Formula::cost() const { return 4 * double(program_->derivatives.instructions.size()); }

template <class Real>
Real Formula::energy(Real at) const {
  return profile(*program_, program_->energy, program_->variable == Variable::radius ? at * at : at);
}

template <class Real>
Real Formula::derivative(Real at) const {
  if (program_->variable != Variable::radius) return profile(*program_, program_->derivatives, at);
  return mixula::unless_tiny(at * at, at * profile(*program_, program_->derivatives, at * at));
}

template float Formula::energy(float) const;
template double Formula::energy(double) const;
template float Formula::derivative(float) const;
template double Formula::derivative(double) const;

double Formula::energy_and_gradient(std::span<const double> x, std::span<double> gradient) const {
  if (program_->variable != Variable::vector || std::ssize(x) != dim() || std::ssize(gradient) != dim()) {
    throw std::logic_error("energy_and_gradient needs a vector formula and two spans of its dimension");
  }
  double value = 0;
  interpret<double>(program_->energy, x, {&value, 1});
  interpret<double>(program_->derivatives, x, gradient);
  return value;
}

}  // namespace mixula::formula
