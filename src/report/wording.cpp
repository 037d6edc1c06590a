#include "report/wording.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

namespace mixula::report {

std::string rounded(std::optional<double> value, int digits) {
  return value && !std::isnan(*value) ? fmt::format("{:.{}g}", *value, digits) : std::string();
}

std::string bytes_text(double bytes) {
  constexpr std::array<const char*, 5> units{"B", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string describe(const Component& component) {
  std::vector<std::string> parameters;
  parameters.reserve(component.parameters.size());
  for (const auto& [name, value] : component.parameters) parameters.push_back(name + " " + to_text(value));
  return parameters.empty() ? component.name : fmt::format("{} ({})", component.name, fmt::join(parameters, ", "));
}

std::string quantity_of(std::string_view metric, const Spec& spec) {
  static const std::map<std::string_view, std::string_view> quantities{{"r2", "E |x|²"},
                                                                       {"energy", "E U(x)"},
                                                                       {"kl", "KL divergence"},
                                                                       {"tv", "total variation"},
                                                                       {"w1", "W₁ distance"},
                                                                       {"w2", "W₂ distance"},
                                                                       {"sliced_w2", "sliced W₂ distance"},
                                                                       {"acceptance", "share accepted"}};
  if (metric == "m_s") return fmt::format("moment of order {:g}", spec.moment_order);
  if (metric == "w_beta" && spec.beta) return fmt::format("Wasserstein distance of order {:.3g}", *spec.beta);
  const auto found = quantities.find(metric);
  return std::string(found == quantities.end() ? metric : found->second);
}

}  // namespace mixula::report
