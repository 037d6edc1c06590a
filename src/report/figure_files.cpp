#include "report/figure_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <list>
#include <system_error>
#include <thread>

#include "io/process.hpp"
#include "io/staged_file.hpp"
#include "io/text_number.hpp"
#include "report/axes.hpp"
#include "report/script.hpp"
#include "report/text.hpp"

namespace mixula::report {
namespace {

namespace fs = std::filesystem;

/// The script is last to go, since it vouches for the others.
constexpr std::array<const char*, 4> extensions{".svg", ".pdf", ".csv", ".gp"};

std::string free_stem(const fs::path& folder, const std::string& name) {
  constexpr std::size_t longest = 80;
  std::string stem;
  for (const char c : io::lower_case(name)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_') {
      stem += c;
    } else if (!stem.empty() && !stem.ends_with('-')) {
      stem += '-';
    }
  }
  stem.resize(std::min(stem.size(), longest));
  if (stem.ends_with('-')) stem.pop_back();
  if (stem.empty()) stem = "figure";
  std::string candidate = stem;
  const auto is_taken = [&](const char* extension) { return exists(symlink_status(folder / (candidate + extension))); };
  for (int number = 2; std::ranges::any_of(extensions, is_taken); ++number)
    candidate = fmt::format("{}-{}", stem, number);
  return candidate;
}

/// Returns what went wrong, if anything did.
std::string run_gnuplot(const fs::path& folder, const std::vector<std::string>& scripts) {
  // Starting gnuplot and finding its fonts costs as much as a few figures.
  constexpr std::size_t least_each = 4;
  const std::size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::vector<std::vector<std::string>> commands(std::clamp<std::size_t>(scripts.size() / least_each, 1, most),
                                                 {"gnuplot", "--default-settings"});
  for (std::size_t i = 0; i < scripts.size(); ++i) commands[i % commands.size()].push_back(scripts[i]);
  std::list<io::Process> processes;
  try {
    for (const std::vector<std::string>& command : commands) processes.emplace_back(command, folder);
  } catch (const std::system_error& error) {
    return fmt::format("gnuplot cannot be run ({}); install it (on Debian, gnuplot-nox)", error.code().message());
  }
  for (io::Process& process : processes) {
    auto [succeeded, output] = process.wait();
    if (succeeded) continue;
    output.erase(output.find_last_not_of(" \n") + 1);
    return fmt::format("gnuplot failed ({})",
                       output.empty() ? "it gave no reason" : fitted_to(100, output.substr(output.rfind('\n') + 1)));
  }
  return {};
}

/// Takes what gnuplot finished, and removes what it did not.
void collect(const fs::path& folder, Drawing& drawing) {
  const auto whole = [&](const char* extension, std::string_view end) {
    const fs::path file = folder / (drawing.stem + extension);
    std::string bytes = start_of(file, std::string::npos);
    if (bytes.rfind(end) != std::string::npos) return bytes;
    fs::remove(file);
    return std::string();
  };
  drawing.svg = whole(".svg", "</svg>");
  drawing.has_pdf = !whole(".pdf", "%%EOF").empty();
}

}  // namespace

std::string start_of(const fs::path& file, std::size_t most_bytes) {
  std::error_code error;
  const std::size_t size = fs::file_size(file, error);
  std::string bytes(error ? 0 : std::min(size, most_bytes), '\0');
  if (!bytes.empty() && !std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) bytes.clear();
  return bytes;
}

void remove_figures(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::string> stems;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".gp") continue;
    const std::string signature = signature_of(entry.path().stem().string());
    if (start_of(entry.path(), signature.size()) == signature) stems.push_back(entry.path().stem());
  }
  for (const std::string& stem : stems) {
    for (const char* extension : extensions) fs::remove(folder / (stem + extension));
  }
  if (!stems.empty() && !fs::is_symlink(folder)) fs::remove(folder, ignored);
}

Drawings draw_figures(const fs::path& folder, const std::vector<const Figure*>& figures) {
  remove_figures(folder);
  if (!figures.empty()) fs::create_directories(folder);
  Drawings drawings;
  std::vector<std::string> scripts;
  for (const Figure* figure : figures) {
    const std::string data = data_of(*figure);
    const std::string stem = free_stem(folder, figure->name);
    io::write_file(folder / (stem + ".gp"), script_of(*figure, stem));
    io::write_file(folder / (stem + ".csv"), data);
    drawings.each.push_back({stem, !axes_for(*figure)});
    if (!drawings.each.back().is_blank) scripts.push_back(stem + ".gp");
  }
  if (!scripts.empty()) drawings.problem = run_gnuplot(folder, scripts);
  for (Drawing& drawing : drawings.each) {
    if (drawing.is_blank) continue;
    collect(folder, drawing);
    if (drawings.problem.empty() && (drawing.svg.empty() || !drawing.has_pdf)) {
      drawings.problem = "gnuplot left a figure undrawn; install one that has the svg and pdfcairo terminals";
    }
  }
  return drawings;
}

}  // namespace mixula::report
