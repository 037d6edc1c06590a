#include "formula/program.hpp"

#include <limits>

namespace mixula::formula {
namespace {

/// nvcc objects to a literal that a float cannot hold, so such a one travels as a constant.
bool fits_in_float(double value) {
  const double size = std::abs(value);
  return size == 0 || (size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max());
}

}  // namespace

Program schedule(const Graph& graph, Variable variable, std::int64_t dim, Id energy,
                 const std::vector<Id>& derivatives) {
  std::vector<double> constants;
  std::map<Id, int> constant_places;
  const auto tape_of = [&](const std::vector<Id>& outputs) {
    Tape tape;
    std::vector<int> places(graph.size(), none);
    const auto place_of = [&](Id id) { return id == none ? none : places[id]; };
    for (const Id id : graph.needed_by(outputs)) {
      const Node node = graph[id];
      places[id] = static_cast<int>(tape.instructions.size());
      if (node.stage == Stage::varying) {
        tape.instructions.push_back({node.op, place_of(node.a), place_of(node.b), node.coordinate});
      } else if (node.stage == Stage::literal && fits_in_float(node.value)) {
        tape.instructions.push_back({.op = Op::literal, .value = node.value});
      } else {
        const auto [entry, is_new] = constant_places.try_emplace(id, static_cast<int>(constants.size()));
        if (is_new) constants.push_back(node.value);
        tape.instructions.push_back({.op = Op::parameter, .index = entry->second, .value = node.value});
      }
    }
    for (const Id id : outputs) tape.outputs.push_back(places[id]);
    return tape;
  };
  Tape energy_tape = tape_of({energy});
  Tape derivatives_tape = tape_of(derivatives);
  return {variable, dim, std::move(constants), std::move(energy_tape), std::move(derivatives_tape)};
}

}  // namespace mixula::formula
