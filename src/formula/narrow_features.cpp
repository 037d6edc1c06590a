#include "formula/narrow_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "formula/interpret.hpp"

namespace mixula::formula {
namespace {

/// The values of the instructions that can vanish or turn while their operands do neither.
class Terms {
 public:
  explicit Terms(const Program& program) : tape_(program.energy), is_radial_(program.variable == Variable::radius) {
    constexpr std::array watched{Op::add, Op::log, Op::log2, Op::log2_of_normal, Op::sin, Op::cos};
    for (const auto& [place, step] : std::views::enumerate(tape_.instructions)) {
      if (std::ranges::contains(watched, step.op)) tape_.outputs.push_back(int(place));
    }
  }

  /// The energy, and then each term.
  [[nodiscard]] std::vector<double> at(double x) const {
    const double input = is_radial_ ? x * x : x;
    std::vector<double> values(tape_.outputs.size());
    interpret<double>(tape_, {&input, 1}, values);
    return values;
  }

 private:
  Tape tape_;
  bool is_radial_;
};

template <class Test>
double where_it_changes(const Test& test, double from, double to) {
  const bool first = test(from);
  for (int halving = 0; halving < 46; ++halving) {
    const double middle = (from + to) / 2;
    (test(middle) == first ? from : to) = middle;
  }
  return from;
}

/// Adds the zeros and turning points on one side of the origin, from the inside out.
void add_landmarks(const Terms& terms, double side, std::vector<double>& found) {
  constexpr int cells_an_octave = 32;
  constexpr int octaves = 40;
  constexpr std::size_t most = 8192;
  const auto place = [&](int i) { return side * std::exp2((i + 0.37) / cells_an_octave); };
  std::vector<double> before = terms.at(place(-octaves * cells_an_octave - 1));
  std::vector<double> here = terms.at(place(-octaves * cells_an_octave));
  const std::size_t first = found.size();
  for (int i = -octaves * cells_an_octave; i < octaves * cells_an_octave && found.size() < first + most; ++i) {
    std::vector<double> after = terms.at(place(i + 1));
    for (std::size_t k = 1; k < here.size(); ++k) {
      if (here[k] * after[k] < 0) {
        found.push_back(where_it_changes([&](double x) { return terms.at(x)[k] < 0; }, place(i), place(i + 1)));
      }
      if ((here[k] - before[k]) * (after[k] - here[k]) < -1e-24 * here[k] * here[k]) {
        const auto rises = [&](double x) { return terms.at(x * (1 + 1e-7))[k] > terms.at(x * (1 - 1e-7))[k]; };
        found.push_back(where_it_changes(rises, place(i - 1), place(i + 1)));
      }
    }
    before = std::exchange(here, std::move(after));
  }
}

/// Halving the width of a second difference quarters it where the energy is smooth, and halves it at a kink.
bool is_narrow(const Terms& terms, double x) {
  constexpr double scanned_spacing = 0.005;
  const auto bend = [&](double width) {
    return std::abs(terms.at(x * (1 + width))[0] + terms.at(x * (1 - width))[0] - 2 * terms.at(x)[0]);
  };
  const double wide = bend(scanned_spacing);
  return wide > 0.01 + 1e-12 * std::abs(terms.at(x)[0]) && bend(scanned_spacing / 2) > 0.6 * wide;
}

}  // namespace

std::vector<double> narrow_features(const Program& program) {
  const Terms terms(program);
  std::vector<double> found;
  add_landmarks(terms, 1, found);
  if (program.variable == Variable::coordinate) add_landmarks(terms, -1, found);
  std::ranges::sort(found);
  for (std::size_t i = found.size(); i-- > 1;) found.push_back((found[i - 1] + found[i]) / 2);
  std::erase_if(found, [&](double x) { return !is_narrow(terms, x); });
  return found;
}

}  // namespace mixula::formula
