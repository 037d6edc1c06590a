#pragma once

#include <mixula/estimate.hpp>
#include <mixula/spec.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mixula {

/// A file that docs/files.md describes, with one point a row.
struct SampleFile {
  std::filesystem::path path{};        ///< Several files are one sample: `chain_*.csv`, or `a.csv,b.csv`.
  std::vector<std::string> columns{};  ///< Empty takes every coordinate.
  std::string weights{};         ///< A column, or `none`. Empty takes one that is named as weights, if there is one.
  std::string log_weights{};     ///< A column of their logarithms.
  std::optional<bool> header{};  ///< Whether the first row of a text names the columns.
  std::string axes{};            ///< Of an array, as in `draws,chains,dim`.
  std::string member{};          ///< The array of a .npz file, or the file of an archive.
  bool by_place = false;         ///< Matches the columns with coordinates in order, whatever their names.
};

/// Members that a Spec has too mean the same here.
struct CompareOptions {
  std::vector<std::string> metrics{"kl", "w2", "sliced_w2"};
  Backend backend = Backend::automatic;
  Precision precision = Precision::automatic;  ///< Which is float64.
  std::int64_t threads = 0;
  std::uint64_t seed = 0;
  double beta = 2;
  double moment_order = Spec{}.moment_order;
  std::int64_t directions = Spec{}.directions;
  std::vector<double> quantiles = Spec{}.quantiles;
  std::optional<std::int64_t> subsample{};
  double sinkhorn_epsilon = Spec{}.sinkhorn_epsilon;
  std::int64_t superchain_size = 1;
  std::filesystem::path out{};  ///< Where to write metrics.csv; empty writes nothing.
  bool force = false;           ///< Replaces results that `out` already holds.
};

struct Comparison {
  std::vector<Estimate> estimates;
  std::int64_t rows = 0;
  std::int64_t reference_rows = 0;
  std::int64_t dim = 0;
  std::vector<std::string> coordinate_names{};  ///< From the sample's header, if it has one.
  std::string device{};
  std::vector<std::string> notes{};  ///< Which columns and rows of each file were used, and which left out.
};

/// Measures `sample` as a run measures its chains, so `kl` is KL(sample | reference). Standard errors cover both files.
/// Throws InputError, and std::runtime_error if `sinkhorn` does not converge.
[[nodiscard]] Comparison compare(const SampleFile& sample, const SampleFile& reference,
                                 const CompareOptions& options = {});

}  // namespace mixula
