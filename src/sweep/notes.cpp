#include "sweep/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mixula::sweeping {

void announce(const Plan& plan, const Selection& wanted, const SweepOptions& options) {
  std::vector<const PlannedCell*> noted;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const PlannedCell& planned = plan.cells[i];
    const auto is_kept = [&](std::int64_t number) { return planned.cell.replicates.contains(number); };
    if (!planned.notes.empty() && !std::ranges::all_of(wanted[i], is_kept)) noted.push_back(&planned);
  }
  if (noted.empty() || !options.on_note) return;
  const std::string name = describe(plan.keys, noted.front()->cell);
  const std::string others = noted.size() > 1 ? fmt::format(", and likewise in {} more", noted.size() - 1) : "";
  for (const std::string& note : noted.front()->notes) {
    options.on_note(name.empty() ? note : fmt::format("{} (in the cell {}{})", note, name, others));
  }
}

}  // namespace mixula::sweeping
