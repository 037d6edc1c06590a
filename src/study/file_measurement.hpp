// What compare and measure share: the folder, the device and one measurement.
#pragma once

#include <mixula/compare.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/folder_lock.hpp"
#include "metrics/measurer.hpp"

namespace mixula::study {

/// Gives the spec the sample's dim, its rows as chains, and its chains as superchains. Throws InputError.
void take_extents(const io::SampleTable& sample, Spec& spec);

/// Whatever cannot be done throws InputError.
class FileMeasurement {
 public:
  /// Refuses a folder in use, and a GPU that is asked for and missing, before any file is read.
  FileMeasurement(Spec spec, const SampleFile& sample, std::filesystem::path out, bool force);

  /// Settles the spec's back end. `problem` is null when files are compared.
  [[nodiscard]] backend::Device& open_device(Spec& spec, const model::Problem* problem, Index reference_rows);
  /// Writes metrics.csv, if there is a folder.
  [[nodiscard]] std::vector<Estimate> measure(metrics::Measurer& measurer, const std::vector<std::string>& metrics);

 private:
  std::filesystem::path out_;
  std::optional<io::FolderLock> lock_;
  std::unique_ptr<backend::Device> device_;
};

}  // namespace mixula::study
