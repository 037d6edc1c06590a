#include "study/reference_source.hpp"

#include <fmt/format.h>

#include <utility>

#include "input/checks.hpp"
#include "model/draws.hpp"
#include "study/reference_run.hpp"

namespace mixula {

io::SampleTable read_reference(const Spec& spec, const io::Coordinates& wanted) {
  io::SampleTable file =
      io::read_sample({spec.reference, spec.reference_columns, spec.reference_weights, spec.reference_log_weights,
                       spec.reference_header, spec.reference_axes, spec.reference_member, spec.reference_by_place},
                      {"reference_", wanted});
  require(file.points.columns == spec.dim, "reference", spec.reference.string(),
          fmt::format("it has {} rows of {} coordinates, but dim = {}; choose among them with reference_columns{}",
                      file.points.rows, file.points.columns, spec.dim, file.if_transposed));
  return file;
}

std::vector<std::string> reference_notes(const model::Problem& problem) {
  if (!problem.spec.reference.empty() || problem.target.has_draws()) return {};
  const ReferencePlan plan = plan_reference_run(problem);
  const std::vector<std::string> users = metrics::users_of_reference(problem.spec, &problem);
  if (users.empty() || plan.most_steps == 0) return {};
  return {fmt::format(
      "for {}, the first measurement makes a reference of {} mala chains in at most {} steps, unless it is in the "
      "cache; give a file as reference, or set reference_steps = 0 to do without",
      fmt::join(users, ", "), plan.chains, plan.most_steps)};
}

ReferenceSource::ReferenceSource(const model::Problem& problem, io::Coordinates measured)
    : problem_(&problem), rows_(problem.spec.chains), notes_{problem.target.note} {
  const Spec& spec = problem.spec;
  if (const auto& start = problem.start.sample) {
    notes_.push_back(start->table.note);
    if (measured.names.empty()) measured = start->table.coordinates;
  }
  if (!problem.target.coordinate_names.empty()) measured = {problem.target.coordinate_names};
  if (!spec.reference.empty()) {
    file_ = read_reference(spec, measured);
    rows_ = file_->points.rows;
    notes_.push_back(file_->note);
  } else if (!problem.target.has_draws()) {
    const ReferencePlan plan = plan_reference_run(problem);
    rows_ = plan.most_steps > 0 ? plan.chains : 0;
  }
  std::erase(notes_, "");
  notes_.append_range(reference_notes(problem));
}

metrics::HeldSide ReferenceSource::make(backend::Device& device, const ranks::Group& group) {
  const int bytes = problem_->scalar_bytes();
  if (const std::optional<io::SampleTable> file = std::exchange(file_, std::nullopt)) {
    return {device, *file, bytes, "the reference file", false};
  }
  const backend::Matrix extents = backend::extents(rows_, problem_->spec.dim, bytes);
  if (problem_->target.has_draws()) {
    metrics::HeldSide draws(device, ranks::Spread::deal(group, extents, problem_->spec.superchain_size),
                            fmt::format("{} exact draws", rows_));
    model::draw_reference(device, *problem_, draws.side().even.own, draws.side().even.first);
    return draws;
  }
  // Hosts may differ in what their caches hold.
  ReferenceRun run = group.is_first() ? run_reference(device, *problem_) : ReferenceRun{};
  run = {group.from_first([&] { return run.account; }), group.joined(run.states)};
  if (run.states.empty()) throw metrics::Unavailable(run.account);
  metrics::HeldSide chains(device, extents, run.account);
  upload(device, run.states, chains.side().even.own);
  return chains;
}

}  // namespace mixula
