#include "formula/emit_parts.hpp"

#include <fmt/core.h>

#include "formula/statement.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace mixula::formula {
namespace {

constexpr int part_length = 256;

bool is_transcendental(const Instruction& step) {
  constexpr std::array short_ones{Op::add, Op::multiply, Op::abs,      Op::sign,        Op::reciprocal, Op::sqrt,
                                  Op::min, Op::max,      Op::copysign, Op::unless_tiny, Op::gap};
  return step.a != none && !std::ranges::contains(short_ones, step.op);
}

class Cutter {
 public:
  Cutter(const Tape& tape, int inputs)
      : tape_(&tape), last_use_(tape.instructions.size(), none), slot_of_(last_use_), slots_(inputs) {
    for (const int place : tape.outputs) output_slots_.emplace(place, slots_++);
    for (int place = 0; place < std::ssize(tape.instructions); ++place) {
      for (const int used : {tape.instructions[place].a, tape.instructions[place].b}) {
        if (used != none) last_use_[used] = place;
      }
    }
  }

  [[nodiscard]] int slots() const { return slots_; }

  /// The parts are asked for in order.
  std::string body(int first, int end) {
    std::string text;
    std::set<int> loaded;
    for (int place = first; place < end; ++place) {
      const Instruction& step = tape_->instructions[place];
      for (const int used : std::set{step.a, step.b}) {
        if (used == none || slot_of_[used] == none) continue;
        if (used < first && loaded.insert(used).second) text += definition(used, kept(slot_of_[used]));
        if (last_use_[used] == place) free_slots_.push_back(slot_of_[used]);
      }
      if (!is_number(step)) {
        const std::string_view prefix = is_transcendental(step) ? "shared_" : "mixula::";
        text += definition(place, step.op == Op::input ? kept(step.index) : operation(*tape_, step, prefix));
        if (last_use_[place] >= end) text += store(slot_of_[place] = take_slot(), place);
      }
      for (auto [output, last] = output_slots_.equal_range(place); output != last; ++output) {
        text += store(output->second, place);
      }
    }
    return text;
  }

 private:
  static std::string kept(int slot) { return fmt::format("kept[{}]", slot); }

  [[nodiscard]] std::string store(int slot, int place) const {
    return fmt::format("    {} = {};\n", kept(slot), operand(*tape_, place));
  }

  int take_slot() {
    if (free_slots_.empty()) return slots_++;
    const int slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  const Tape* tape_;
  std::vector<int> last_use_;
  std::vector<int> slot_of_;
  int slots_;
  std::vector<int> free_slots_;
  std::multimap<int, int> output_slots_;
};

}  // namespace

bool is_long(const Program& program) {
  // In plain operations. Up to here, compiling the whole takes a few seconds.
  constexpr int longest_whole = 1500;
  constexpr int transcendental = 25;
  int length = 0;
  for (const Tape* tape : {&program.energy, &program.derivatives}) {
    for (const Instruction& step : tape->instructions) length += is_transcendental(step) ? transcendental : 1;
  }
  return length > longest_whole;
}

std::string shared_functions(const Program& program) {
  std::set<Op> called;
  for (const Tape* tape : {&program.energy, &program.derivatives}) {
    for (const Instruction& step : tape->instructions) {
      if (is_transcendental(step)) called.insert(step.op);
    }
  }
  std::string text;
  for (const Op op : called) {
    text += fmt::format(
        "\n  template <class... Reals>\n  [[gnu::noinline, gnu::flatten]] static auto shared_{0}(Reals... operands) "
        "{{\n"
        "    return mixula::{0}(operands...);\n  }}\n",
        function_name(op));
  }
  return text;
}

Parts cut_into_parts(const Tape& tape, std::string_view name, int inputs) {
  Cutter cutter(tape, inputs);
  Parts parts;
  const auto length = int(tape.instructions.size());
  for (int first = 0; first < length; first += part_length) {
    parts.definitions += fmt::format(
        "\n  template <class Real>\n  [[gnu::noinline, gnu::flatten]] void {}_{}(Real* __restrict kept) const {{\n{}  "
        "}}\n",
        name, first, cutter.body(first, std::min(first + part_length, length)));
    parts.calls += fmt::format("    {}_{}(kept);\n", name, first);
  }
  parts.slots = cutter.slots();
  return parts;
}

}  // namespace mixula::formula
