#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace mixula {

enum class Backend {
  automatic,  ///< Whichever is expected to finish sooner.
  cpu,
  cuda
};

enum class Precision {
  automatic,  ///< float32 wherever it resolves the noise, else float64.
  float32,
  float64
};

[[nodiscard]] constexpr std::string_view name_of(Backend backend) {
  return backend == Backend::automatic ? "auto" : (backend == Backend::cpu ? "cpu" : "cuda");
}

[[nodiscard]] constexpr std::string_view name_of(Precision precision) {
  return precision == Precision::automatic ? "auto" : (precision == Precision::float32 ? "float32" : "float64");
}

/// A number, a text or a flag; a list of numbers or texts; or a matrix.
struct Parameter {
  Parameter() = default;
  Parameter(double number) : values{number} {}
  Parameter(std::initializer_list<double> list) : values(list), is_list(true) {}
  Parameter(std::vector<double> list) : values(std::move(list)), is_list(true) {}
  Parameter(std::string text) : texts{std::move(text)} {}
  template <std::size_t Size>
  Parameter(const char (&text)[Size]) : texts{text} {}
  Parameter(std::vector<std::string> list) : texts(std::move(list)), is_list(true) {}
  Parameter(std::same_as<bool> auto flag) : values{flag ? 1.0 : 0.0}, is_flag(true) {}

  /// Throws InputError if the rows differ in length.
  [[nodiscard]] static Parameter matrix(const std::vector<std::vector<double>>& rows);

  std::vector<double> values;  ///< A matrix is row-major.
  std::vector<std::string> texts;
  std::int64_t columns = 0;  ///< Of a matrix; else zero.
  bool is_list = false;
  bool is_flag = false;
};

/// As a spec file has it, with a long list shortened.
[[nodiscard]] std::string to_text(const Parameter& parameter);

/// A potential, a scheme, a start or a preconditioner, by name. catalog() lists the names and their parameters.
struct Component {
  std::string name;
  std::map<std::string, Parameter> parameters{};
};

/// One run. The members are the keys of a spec file, which docs/spec.md describes.
struct Spec {
  Component potential{};
  Component scheme{"ula"};
  Component init{"gaussian"};
  Component preconditioner{"none"};
  std::int64_t dim = 0;        ///< May stay 0 where the potential implies it.
  std::int64_t chains = 4096;  ///< 0 takes every row of an init file, as a spec file does that gives none.
  std::int64_t steps = 0;
  double step_size = 0;
  bool auto_step_size = false;  ///< Chooses step_size, as step_size = "auto" does in a file.
  double step_decay = 0;
  std::optional<double> escape_radius{};
  std::uint64_t seed = 0;
  std::int64_t first_chain = 0;
  Backend backend = Backend::automatic;
  Precision precision = Precision::automatic;
  std::int64_t threads = 0;  ///< 0 takes every core.
  /// The steps to measure at, or a count of them.
  std::variant<std::int64_t, std::vector<std::int64_t>> measure_at = std::int64_t{20};
  std::vector<std::string> metrics{"r2", "kl", "w2"};
  std::filesystem::path reference{};  ///< A sample; empty means exact draws from the target, or else a mala run.
  std::vector<std::string> reference_columns{};
  std::string reference_weights{};  ///< A column of the reference.
  // These mean what SampleFile's members do.
  std::string reference_log_weights{};
  std::optional<bool> reference_header{};
  std::string reference_axes{};
  std::string reference_member{};
  bool reference_by_place = false;
  std::optional<std::int64_t> reference_steps{};  ///< The most that the mala run may take.
  std::optional<double> beta{};
  double moment_order = 2;
  std::int64_t directions = 128;
  std::vector<double> quantiles{0.05, 0.5, 0.95};
  std::optional<std::int64_t> subsample{};  ///< The most rows for an estimator whose cost is quadratic.
  double sinkhorn_epsilon = 0.05;
  std::optional<std::int64_t> burn_in{};
  std::int64_t thin = 10;
  std::int64_t superchain_size = 1;
  bool save_samples = false;
  /// Tells a plain "gaussian" that was asked for from the default, which starts warm under a learnt preconditioner.
  bool init_is_given = false;
};

/// A key, dotted for a parameter, and its value as typed on a command line: {"potential.exponents", "[2.5, 3]"}.
struct Setting {
  std::string key;
  std::string value;
};

/// Reads a TOML spec, if `file` is not empty, and applies the settings over it in order. Throws InputError.
[[nodiscard]] Spec load_spec(const std::filesystem::path& file, const std::vector<Setting>& settings = {});

}  // namespace mixula
