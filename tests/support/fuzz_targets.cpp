#include "support/fuzz_targets.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mixula/error.hpp>
#include <mixula/random/counter.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "formula/formula.hpp"
#include "io/checkpoint_header.hpp"
#include "io/checksum.hpp"
#include "io/npy.hpp"
#include "io/sample_file.hpp"

namespace mixula::test {
namespace {

using namespace std::string_literals;

void ensure(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

/// One file in memory, written again for each input.
std::filesystem::path file_holding(std::string_view bytes) {
  static const int descriptor = memfd_create("input", MFD_CLOEXEC);
  ensure(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
         "the input is written");
  return fmt::format("/proc/self/fd/{}", descriptor);
}

/// The first byte of an input picks one of `count` ways to read the rest.
int take_choice(std::string_view& bytes, int count) {
  if (bytes.empty()) return 0;
  const int choice = static_cast<unsigned char>(bytes.front()) % count;
  bytes.remove_prefix(1);
  return choice;
}

void fuzz_formula(std::string_view text) {
  const int choice = take_choice(text, 4);
  const auto variable = formula::Variable(std::min(choice, 2));
  formula::Values parameters;
  if (text.contains('A')) parameters["A"] = {1.5};
  if (text.contains('Y')) parameters["Y"] = {2, 0, -1};
  const formula::Formula formula(text, variable, choice == 3 ? 0 : 3, parameters);
  const std::string code = formula.code();
  ensure(code.find_first_of("\"'`\\Y") == std::string::npos, "no text reaches the code");
  ensure(!code.contains("inf)") && !code.contains("nan)"), "literals are finite");
  for (const double at : {0.0, -0.7, 1e30}) {
    if (variable == formula::Variable::vector) {
      std::vector<double> gradient(formula.dim());
      formula.energy_and_gradient(std::vector(gradient.size(), at), gradient);
    } else {
      static_cast<void>(formula.energy(float(at)) + formula.derivative(at));
    }
  }
}

void fuzz_sample(int choice, std::string_view bytes) {
  const std::array<SampleFile, 4> ways{{{}, {.columns = {"1", "0"}}, {.weights = "1"}, {.columns = {"b", "a"}}}};
  SampleFile file = ways.at(choice);
  file.path = file_holding(bytes);
  io::Coordinates reversed = io::read_sample(file).coordinates;
  std::ranges::reverse(reversed.names);
  const io::SampleTable sample = io::read_sample(file, {.wanted = reversed});
  const io::Table& table = sample.points;
  ensure(table.rows > 0 && table.columns > 0 && std::ssize(table.values) == table.rows * table.columns,
         "the values fill the table");
  ensure(table.names.empty() || std::ssize(table.names) == table.columns, "each column has a name, or none has");
  ensure(std::ranges::all_of(table.values, [](double x) { return std::isfinite(x); }), "the values are finite");
  ensure(std::ranges::all_of(sample.shares, [](double x) { return x > 0 && x <= 1; }), "the shares are positive");
}

void fuzz_text(std::string_view bytes) {
  const int choice = take_choice(bytes, 4);
  fuzz_sample(choice, bytes);
}

/// After the magic string. A header that says it is empty runs to its line end, so that it can grow and shrink.
void fuzz_npy(std::string_view bytes) {
  const int choice = take_choice(bytes, 4);
  std::string file(bytes);
  if (file.starts_with("\1\0\0\0"s)) file[2] = char(file.find('\n') - 3);
  fuzz_sample(choice, std::string(io::npy_magic) + file);
}

template <class T>
std::string stored(T value) {
  return std::string(io::bytes_of(std::array{value}));
}

/// The counts of chains, sections and arrays, and all that follows them in a checkpoint.
std::string checkpoint_tail(std::string_view header, std::string_view notes) {
  std::string tail = stored<std::int64_t>(2) + stored<std::uint32_t>(4) + stored<std::uint32_t>(2);
  for (const std::size_t length : std::array<std::size_t, 6>{header.size(), 0, notes.size(), 0, 8, 4})
    tail += stored(length);
  return tail.append(header).append(notes) + std::string(32, '\1');
}

/// The input is either the count of bytes after the header and a tail, or a header and notes on two lines. The sizes
/// and checksums that would stop nearly every input are made right.
void fuzz_checkpoint(std::string_view bytes) {
  const bool is_json = take_choice(bytes, 2) == 1;
  const std::int64_t after_header = is_json ? 32 : take_choice(bytes, 256);
  const std::size_t line = std::min(bytes.find('\n'), bytes.size());
  const std::string tail = is_json ? checkpoint_tail(bytes.substr(0, line), bytes.substr(line)) : std::string(bytes);
  const std::int64_t size = 32 + std::ssize(tail);
  const std::string checked = stored(size) + stored(size - after_header) + tail;
  const std::uint32_t sum = io::checksum(checked.substr(0, std::max<std::int64_t>(size - after_header, 48) - 16));
  const std::filesystem::path path = file_holding("MIXULACP" + stored<std::uint32_t>(1) + stored(sum) + checked);
  const io::CheckpointFile file(path);
  file.write_chains(0, file.chains(),
                    [](std::size_t, std::int64_t, std::span<char> row) { std::ranges::fill(row, 7); });
  ensure(std::int64_t(file_size(path)) == size, "the chains lie within the file");
  file.read_chains(0, file.chains(), [&](std::size_t array, std::int64_t offset, std::string_view row) {
    ensure(offset + std::ssize(row) <= file.chains() * file.row_bytes().at(array), "a piece lies within its array");
    ensure(row.find_first_not_of('\7') == std::string_view::npos, "the chains come back as written");
  });
  const io::CheckpointHeader header = io::read_header(file);
  ensure(file.sections().size() > io::preconditioner_section, "an ensemble's sections are there");
  ensure(
      0 <= header.opening_step && header.opening_step <= header.step && header.step <= max_steps && header.draws >= 0,
      "the steps can be resumed from");
  ensure(header.chosen.step_size > 0 && header.chosen.precision != Precision::automatic, "the choices have been made");
  ensure(io::read_notes(file).trajectory.frames >= 0, "the trajectory can be cut back");
}

std::vector<std::string> checkpoint_samples() {
  const std::string header = io::text_of({.settings = {{"dim", "2"}},
                                          .chosen = {.step_size = 0.1, .precision = Precision::float32},
                                          .warnings = {"one"},
                                          .step = 12,
                                          .arrays = {"states", "counts"}});
  const std::string notes = io::text_of(io::RunNotes{});
  return {fmt::format("1{}\n{}", header, notes), "0\40" + checkpoint_tail(header, notes)};
}

std::vector<std::string> npy_samples() {
  const auto sample = [](char choice, std::string_view type, bool by_column, std::string_view shape, int bytes) {
    return choice + "\1\0\0\0"s +
           fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, by_column ? "True" : "False",
                       shape) +
           std::string(bytes, '\x3F');
  };
  return {sample('0', "<f8", false, "2,", 16), sample('1', ">f2", true, "2, 2, 3", 24),
          sample('2', "|u1", false, "3, 2", 6), sample('0', ">i8", true, "1L, 2L", 16),
          "0" + io::npy_header(2, 2, 4).substr(io::npy_magic.size()) + std::string(16, '\0')};
}

}  // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  constexpr const char* stan_sample =
      "0# stan_version_major = 2\n# save_warmup = true\n# num_warmup = 1\n# thin = 1\nlp__,chain,b.1,b.2\n1,1,2,3\n"
      "# Adaptation terminated\n4,1,5,6\n";
  static const std::vector<FuzzTarget> targets{
      {"formula",
       fuzz_formula,
       {"0r^A/2 + log(1 + exp(-r)) + sqrt(d)*r**4", "1abs(x)^1.5 + log(cosh(x)) - min(sin(x), atan(x), tanh(pi*x))",
        "2sum(j, 0, d - 1, (x[j] - Y[j])^2/A) + logsumexp(r, -x[0], 1e-3)",
        "3softplus(x[0]) + sigmoid(x[1])*pow(2, x[0]) + log1p(expm1(max(x[1], e))) + sign(log10(x[0]))"}},
      {"npy", fuzz_npy, npy_samples()},
      {"text",
       fuzz_text,
       {"0a,b\n1.5,2\n-3e-2,4\n", "1\xEF\xBB\xBFsep=;\r\nTitle\r\n\r\n\"x\"\"\";y\r\n1,5;TRUE\r\n2,25;0\r\n",
        "2# a b c\n1.00e+00 2.00e+00 3.00e+00\n4.00e+00 5.00e-01 6.00e+00 # note\n",
        "3\"a\"\t\"b[1,2]\"\t\"b[0,1]\"\n\"1\"\t0.5\t2\t3\n\"2\"\t7\t1\t0\n", "0,0,1\r0,0.5,1.5\r1,2.5,3.5\r",
        stan_sample}},
      {"checkpoint", fuzz_checkpoint, checkpoint_samples()},
  };
  return targets;
}

const FuzzTarget& fuzz_target(std::string_view name) {
  const auto found = std::ranges::find(fuzz_targets(), name, &FuzzTarget::name);
  if (found == fuzz_targets().end()) throw std::invalid_argument(fmt::format("there is no fuzz target '{}'", name));
  return *found;
}

}  // namespace mixula::test
