#pragma once

#include <mixula/spec.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace mixula {

namespace theory {
class Law;
}

/// The law of a spec's chains with no sampling noise: in closed form for ULA on a Gaussian, and otherwise by quadrature
/// of the radius or of one coordinate. Move-only; separate objects can be used on separate threads at once.
///
/// The metrics are "r2", "energy", "m_s", "kl", "tv", "w1", "w2" and "w_beta", defined as the estimates of those names
/// are; "renyi2", "chi2" and "fisher"; and "r", which is E |x|. A value is empty where the law does not give it, where
/// it is infinite, where it could not be had accurately in about a second, or once 1e-6 of the mass has escaped.
class ExactLaw {
 public:
  /// Nothing where no exact law is known for the spec's potential, scheme, start and step schedule. Throws InputError.
  [[nodiscard]] static std::optional<ExactLaw> of(const Spec& spec);

  ExactLaw(ExactLaw&& other) noexcept;
  ExactLaw& operator=(ExactLaw&& other) noexcept;
  ~ExactLaw();

  /// The metric after each of the steps. Later calls reuse the work of earlier ones.
  [[nodiscard]] std::vector<std::optional<double>> after(std::string_view metric, std::span<const std::int64_t> steps);
  /// Empty also where the step is unstable, or loses more than 1e-9 of the mass each time.
  [[nodiscard]] std::optional<double> stationary(std::string_view metric);
  /// The least step after which the metric stays at or below epsilon; nothing if it never does.
  [[nodiscard]] std::optional<std::int64_t> steps_to(std::string_view metric, double epsilon);

 private:
  explicit ExactLaw(std::unique_ptr<theory::Law> law);

  std::unique_ptr<theory::Law> law_;
};

}  // namespace mixula
