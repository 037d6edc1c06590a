#include <mixula/ensemble.hpp>

#include <algorithm>

#include "backend/memory.hpp"
#include "input/checks.hpp"
#include "io/npy.hpp"
#include "io/staged_file.hpp"
#include "metrics/measurer.hpp"
#include "model/draws.hpp"
#include "model/preconditioned_sampler.hpp"
#include "model/schedule.hpp"
#include "study/ensemble_checkpoint.hpp"
#include "study/marginals.hpp"
#include "study/reference_source.hpp"
#include "study/setup.hpp"

namespace mixula {
namespace {

using ranks::Spread;
using study::Placement;

model::Problem checked(const Spec& given) {
  model::Problem problem = model::resolve(given);
  Spec& spec = problem.spec;
  metrics::check_metrics(spec.metrics, spec, &problem);
  if (!spec.burn_in && metrics::uses_draws(spec)) spec.burn_in = spec.steps / 2;
  return problem;
}

void share_starts(backend::Device& device, const backend::Matrix& states, Index superchain_size) {
  if (superchain_size == 1) return;
  std::vector<Index> sources(states.rows);
  for (Index row = 0; row < states.rows; ++row) sources[row] = row - row % superchain_size;
  const backend::Uploaded placed(device, sources);
  device.map(states.rows, states.columns, backend::ReplaceRows{states, placed.get()});
}

/// The options keep the count of all chains, which sets the order of sums.
std::unique_ptr<backend::Sampler> make_sampler(backend::Device& device, const Spread& all,
                                               const backend::Dynamics& dynamics, ChainOptions options,
                                               const std::optional<model::Preconditioner>& map) {
  const backend::Matrix& states = all.own;
  options.first_chain += all.first;
  if (map) return std::make_unique<model::PreconditionedSampler>(device, states, dynamics, options, *map);
  return device.stepping().make_sampler(states, dynamics, options);
}

}  // namespace

struct Ensemble::State {
  State(const Spec& spec, const ranks::Group& group, const study::SavedEnsemble* saved = nullptr,
        const Spec* earlier = nullptr)
      : problem(checked(spec)),
        settings(io::fixed_settings(spec)),
        reference(problem),
        setup(study::set_up(problem, spec, settings, reference.rows(), group, saved, earlier)),
        dealt(study::fitted_extents(problem, *device, placement, reference.rows())),
        states(*device, dealt.own),
        potential(problem.target.functor_on(*device, problem.scalar_bytes())),
        sampler(make_sampler(*device, all(), {potential, problem.scheme.functor}, problem.chain_options(),
                             tuning.preconditioner)),
        measurer(
            *device, problem.spec, metrics::Side::of(all()), [this] { return reference.make(*device, dealt.group); },
            metrics::Chains{&problem, sampler.get(), potential}) {}

  [[nodiscard]] Spread all() const { return dealt.with(states.view()); }
  [[nodiscard]] study::LiveChains live() { return {device, all(), sampler.get(), &measurer}; }

  model::Problem problem;
  io::FixedSettings settings;
  ReferenceSource reference;
  study::Setup setup;
  backend::Device* device = setup.device.get();
  const Placement& placement = *setup.placement;
  tuning::Tuning& tuning = setup.tuning;
  Spread dealt;
  backend::OwnedMatrix states;  ///< This rank's.
  backend::Functor potential;
  std::unique_ptr<backend::Sampler> sampler;
  metrics::Measurer measurer;
  std::int64_t step = 0;
  std::int64_t opening_step = 0;
};

Ensemble::Ensemble(const Spec& spec, Ranks* ranks) : state_(std::make_unique<State>(spec, ranks::Group(ranks))) {
  start();
}

Ensemble::Ensemble(const Spec& spec, const Spec& earlier, Ranks* ranks)
    : state_(std::make_unique<State>(spec, ranks::Group(ranks), nullptr, &earlier)) {
  start();
}

void Ensemble::start() {
  const Spec& spec = state_->problem.spec;
  const backend::Matrix& states = state_->states.view();
  if (std::optional<backend::OwnedMatrix>& warm = state_->tuning.warm_states) {
    state_->device->map(states.rows, states.columns, backend::CopyColumns{warm->view(), 0, states});
    warm.reset();
  } else {
    model::draw_start(*state_->device, state_->problem, states, spec.first_chain + state_->dealt.first);
  }
  share_starts(*state_->device, states, spec.superchain_size);
  if (!state_->problem.keeps_symmetry()) state_->measurer.forget_past();
  state_->sampler->restart(0);
  state_->sampler->advance(0);
}

Ensemble::Ensemble(const Spec& spec, const std::filesystem::path& checkpoint, Ranks* ranks) {
  const study::SavedEnsemble saved(checkpoint);
  state_ = std::make_unique<State>(spec, ranks::Group(ranks), &saved);
  saved.load(state_->live());
  state_->step = saved.header().step;
  state_->opening_step = saved.header().opening_step;
}

Ensemble::Ensemble(Ensemble&& other) noexcept = default;
Ensemble& Ensemble::operator=(Ensemble&& other) noexcept = default;
Ensemble::~Ensemble() = default;

void Ensemble::advance(std::int64_t steps) {
  require_between("steps", steps, 0, max_steps - state_->step);
  const std::optional<Index> burn_in = spec().burn_in;
  const Index thin = spec().thin;
  for (const Index end = state_->step + steps; state_->step < end;) {
    const Index draw = burn_in ? *burn_in + (std::max<Index>(state_->step - *burn_in, 0) / thin + 1) * thin : end + 1;
    const Index reached = std::min(draw, end);
    state_->sampler->advance(reached - state_->step);
    state_->step = reached;
    if (reached == draw) state_->measurer.record_draw();
  }
}

Divergence Ensemble::divergence() const {
  const Divergence own = state_->sampler->divergence();
  const ranks::Group& group = state_->dealt.group;
  const auto count = std::int64_t(group.sum(double(own.count)));
  if (count == 0) return {};
  return {count, std::int64_t(group.least(double(own.first_step.value_or(max_steps))))};
}

std::vector<Estimate> Ensemble::measure(const std::vector<std::string>& metrics) {
  return state_->measurer.measure(metrics, state_->step - state_->opening_step);
}

std::vector<Marginal> Ensemble::marginals() const {
  if (divergence().count > 0) return {};
  return study::marginals_of(*state_->device, state_->problem, state_->all());
}

std::vector<double> Ensemble::states() const { return states(0, spec().chains); }

std::vector<double> Ensemble::states(std::int64_t first, std::int64_t count) const {
  const Spread view = state_->all();
  require_between("first", first, 0, view.rows - 1);
  require_between("count", count, 1, view.rows - first);
  return download_range(*state_->device, view, first, count);
}

void Ensemble::restore(std::span<const double> states, std::int64_t step) {
  const Spread all = state_->all();
  const backend::Matrix view = all.whole_extents();
  require(Index(states.size()) == view.size(), "states", fmt::format("{} numbers", states.size()),
          fmt::format("{} chains of dim {} need {}", view.rows, view.columns, view.size()));
  require_between("step", step, 0, max_steps);
  upload(*state_->device, states.subspan(all.first * all.columns, all.own.size()), all.own);
  state_->sampler->restart(step);
  state_->sampler->advance(0);
  state_->measurer.forget_past();
  state_->step = step;
  state_->opening_step = step;
}

void Ensemble::save(const std::filesystem::path& file) const {
  constexpr Index bytes_at_once = Index{1} << 23;
  const Spread all = state_->all();
  const std::vector<Index> rows = rows_by_rank(all);
  const auto read = [&](std::size_t /*array*/, Index offset, std::span<char> piece) {
    state_->device->download(piece.data(), all.own.as<char>() + offset, std::ssize(piece));
  };
  all.group.collect(read, [&](const ranks::Group::Readers& readers) {
    io::StagedFile out(file);
    out.write(io::npy_header(all.rows, all.columns, all.scalar_bytes));
    std::string piece;
    for (std::size_t rank = 0; rank < rows.size(); ++rank) {
      const Index bytes = rows[rank] * all.columns * all.scalar_bytes;
      for (Index offset = 0; offset < bytes; offset += bytes_at_once) {
        piece.resize(std::min(bytes_at_once, bytes - offset));
        readers[rank](0, offset, piece);
        out.write(piece);
      }
    }
    out.commit();
  });
}

void Ensemble::checkpoint(const std::filesystem::path& file, std::span<const std::string_view> attachments) const {
  study::write_checkpoint(
      file, {state_->settings, spec(), warnings(), state_->step, state_->opening_step, divergence().first_step},
      state_->tuning, state_->live(), attachments);
}

std::string Ensemble::fingerprint() const { return io::fingerprint_of(state_->settings); }
std::int64_t Ensemble::step() const noexcept { return state_->step; }
double Ensemble::time() const { return model::time_after(spec(), step()); }
const Spec& Ensemble::spec() const noexcept { return state_->problem.spec; }
std::string Ensemble::device() const { return state_->placement.name(); }
double Ensemble::stepping_bytes() const {
  return study::bytes_for_stepping(state_->problem, *state_->device, state_->states.view());
}
const std::vector<std::string>& Ensemble::coordinate_names() const noexcept {
  return state_->problem.target.coordinate_names;
}
const std::vector<std::string>& Ensemble::warnings() const noexcept { return state_->problem.warnings; }
const std::vector<std::string>& Ensemble::notes() const noexcept { return state_->reference.notes(); }

}  // namespace mixula
