#include "study/ensemble_checkpoint.hpp"

#include <algorithm>
#include <string>

namespace mixula::study {
namespace {

std::string flattened(const std::optional<model::Preconditioner>& map) {
  if (!map) return {};
  return std::string(io::bytes_of(map->centre)).append(io::bytes_of(map->scale)).append(io::bytes_of(map->root.values));
}

model::Preconditioner preconditioner_in(const io::CheckpointFile& file, Index dim) {
  std::string_view bytes = file.sections().at(io::preconditioner_section);
  const Index side = bytes.size() > 2 * dim * sizeof(double) ? dim : 0;
  if (bytes.size() != (2 * dim + side * side) * sizeof(double)) file.refuse("its preconditioner has another size");
  model::Preconditioner map{std::vector<double>(dim), std::vector<double>(dim), {side, side}};
  for (std::vector<double>* part : {&map.centre, &map.scale, &map.root.values}) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(part->data()), part->size() * sizeof(double)));
  }
  return map;
}

}  // namespace

std::vector<backend::ChainArray> LiveChains::arrays() const {
  std::vector<backend::ChainArray> all{{"states", states.own}};
  all.append_range(dynamic_cast<backend::Resumable&>(*sampler).carried());
  all.append_range(measurer->carried());
  return all;
}

void write_checkpoint(const std::filesystem::path& path, io::CheckpointHeader header, const tuning::Tuning& tuning,
                      const LiveChains& chains, std::span<const std::string_view> attachments) {
  const std::vector<backend::ChainArray> arrays = chains.arrays();
  for (const backend::ChainArray& array : arrays) header.arrays.emplace_back(array.name);
  const metrics::Past past = chains.measurer->past();
  header.draws = past.draws;
  header.start_is_forgotten = past.start_is_forgotten;

  const std::string text = io::text_of(header);
  const std::string map = flattened(tuning.preconditioner);
  std::vector<std::string_view> sections{text, map};
  sections.append_range(attachments);
  const std::vector<Index> rows = rows_by_rank(chains.states);
  // Rank 0 writes it all, since some network file systems mix up what two hosts write to one page.
  chains.states.group.collect(reader_of(*chains.device, arrays), [&](const ranks::Group::Readers& readers) {
    io::StagedFile staged(path);
    io::CheckpointFile::begin(staged, sections, chains.states.rows, row_bytes_of(arrays));
    const io::CheckpointFile file(staged.staged_path());
    Index first = 0;
    for (std::size_t rank = 0; rank < rows.size(); first += rows[rank++])
      file.write_chains(first, rows[rank], readers[rank]);
    staged.commit_durably();
  });
}

tuning::Tuning SavedEnsemble::adopt(const io::FixedSettings& settings, model::Problem& problem) const {
  io::require_unchanged(settings, header_.settings);
  const Spec& spec = problem.spec;
  const Spec& chosen = header_.chosen;
  problem.warnings = header_.warnings;
  const std::string too_coarse = "these steps would call for float64, but the checkpoint is in float32";
  if (spec.precision == Precision::float64 && chosen.precision == Precision::float32 &&
      !std::ranges::contains(problem.warnings, too_coarse)) {
    problem.warnings.push_back(too_coarse);
  }
  if (!problem.preconditioning.is_wanted()) return {};
  return {preconditioner_in(file_, spec.dim)};
}

void SavedEnsemble::load(const LiveChains& chains) const {
  chains.measurer->resume({header_.draws, header_.start_is_forgotten});
  load_chains(*chains.device, chains.arrays(), file_, chains.states.first);
  dynamic_cast<backend::Resumable&>(*chains.sampler)
      .resume({header_.step, header_.opening_step, header_.first_diverged_step});
  chains.sampler->advance(0);
}

}  // namespace mixula::study
