#include "sweep/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/csv_text.hpp"
#include "io/result_files.hpp"
#include "io/staged_file.hpp"
#include "sweep/analysis.hpp"

namespace mixula::sweeping {
namespace {

using io::csv_field;
using io::csv_number;

/// A file whose rows end with the swept keys, except those that it has a column for already.
class Table {
 public:
  Table(const std::filesystem::path& file, const std::string& header, const std::vector<std::string>& keys)
      : file_(file) {
    file_.write(header);
    for (std::size_t a = 0; a < keys.size(); ++a) {
      const bool is_taken = fmt::format(",{},", header).contains(fmt::format(",{},", keys[a]));
      if (is_taken && keys[a] == "dim") continue;
      columns_.push_back(a);
      file_.write(',' + csv_field(is_taken ? "sweep." + keys[a] : keys[a]));
    }
    file_.write("\n");
  }

  [[nodiscard]] std::string labels_of(const Cell& cell) const {
    std::string labels;
    for (const std::size_t a : columns_) labels += ',' + csv_field(cell.labels[a]);
    return labels;
  }

  template <class... Fields>
  void row(fmt::format_string<Fields...> format, Fields&&... fields) {
    file_.write(fmt::format(format, std::forward<Fields>(fields)...) + '\n');
  }

  void commit() { file_.commit(); }

 private:
  io::StagedFile file_;
  std::vector<std::size_t> columns_;
};

std::string count_of(const std::optional<std::int64_t>& count) { return count ? std::to_string(*count) : ""; }

void write_metrics(const std::filesystem::path& folder, const SweepResult& result) {
  const bool is_tuned = std::ranges::any_of(result.cells, [](const Cell& cell) { return cell.tuned_for.has_value(); });
  Table table(folder / io::metrics_name,
              std::string(io::metrics_header) + ",cell,replicate" + (is_tuned ? ",epsilon" : ""), result.keys);
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const Cell& cell = result.cells[index];
    const std::string labels = (is_tuned ? ',' + csv_number(cell.tuned_for) : "") + table.labels_of(cell);
    for (const auto& [number, replicate] : cell.replicates) {
      for (const Measurement& measurement : replicate.measurements) {
        for (const Estimate& estimate : measurement.estimates) {
          table.row("{},{},{}{}", io::metrics_row(measurement, estimate), index, number, labels);
        }
      }
    }
  }
  table.commit();
}

void write_cells(const std::filesystem::path& folder, const SweepResult& result) {
  Table table(folder / io::cells_name,
              "cell,replicate,id,seed,dim,chains,step_size,steps,settled,diverged,precision,device,seconds_advancing,"
              "seconds_measuring,warnings",
              result.keys);
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const Cell& cell = result.cells[index];
    for (const auto& [number, replicate] : cell.replicates) {
      const Spec& spec = replicate.spec;
      table.row("{},{},{},{},{},{},{},{},{},{},{},{},{:.4g},{:.4g},{}{}", index, number, cell.id, spec.seed, spec.dim,
                spec.chains, spec.step_size, spec.steps, replicate.stopped_on_settling, replicate.divergence.count,
                name_of(spec.precision), csv_field(replicate.device), replicate.seconds_advancing,
                replicate.seconds_measuring, csv_field(fmt::format("{}", fmt::join(replicate.warnings, "; "))),
                table.labels_of(cell));
    }
  }
  table.commit();
}

void write_steps(const std::filesystem::path& folder, const SweepResult& result) {
  Table table(folder / io::steps_name, "dim,epsilon,step_size,steps,status,low,high,metric,kind,cell,note,acceptance",
              result.keys);
  for (const StepsNeeded& needed : result.steps) {
    const Cell& cell = result.cells[needed.cell];
    table.row("{},{},{},{},{},{},{},{},{},{},{},{}{}", spec_of(cell).dim, needed.epsilon, spec_of(cell).step_size,
              count_of(needed.steps), name_of(needed.status), count_of(needed.low), count_of(needed.high),
              result.metric, name_of(needed.kind), needed.cell, csv_field(needed.note), csv_number(needed.acceptance),
              table.labels_of(cell));
  }
  table.commit();
}

void write_fits(const std::filesystem::path& folder, const SweepResult& result) {
  const std::string shared = "against,exponent,low,high,from,to,fit,metric,kind,epsilon,series";
  Table fits(folder / io::fits_name, shared + ",points,step_rule,start,theorem,theorem_exponent,left_out", {});
  Table slopes(folder / io::slopes_name, shared, {});
  for (std::size_t index = 0; index < result.fits.size(); ++index) {
    const Fit& fit = result.fits[index];
    const auto fields_of = [&](const std::optional<Slope>& slope) {
      const std::string numbers =
          slope ? fmt::format("{},{},{},{},{}", slope->exponent, slope->low, slope->high, slope->from, slope->to)
                : ",,,,";
      return fmt::format("{},{},{},{},{},{},{}", name_of(fit.against), numbers, index, fit.metric, name_of(fit.kind),
                         csv_number(fit.epsilon), csv_field(fit.series));
    };
    const std::vector<std::string> left_out = left_out_of(fit);
    fits.row("{},{},{},{},{},{},{}", fields_of(fit.slope), fit.points.size() - left_out.size(),
             csv_field(fit.step_rule), csv_field(fit.start), csv_field(fit.theorem), csv_number(fit.theorem_exponent),
             csv_field(fmt::format("{}", fmt::join(left_out, " | "))));
    for (const Slope& slope : fit.local_slopes) slopes.row("{}", fields_of(slope));
  }
  fits.commit();
  slopes.commit();
}

}  // namespace

void write_tables(const std::filesystem::path& folder, const SweepResult& result) {
  write_metrics(folder, result);
  write_cells(folder, result);
  write_steps(folder, result);
  write_fits(folder, result);
}

}  // namespace mixula::sweeping
