#include "report/page.hpp"

#include "io/staged_file.hpp"
#include "report/figure_files.hpp"
#include "report/html.hpp"

namespace mixula::report {

namespace fs = std::filesystem;

Report write_page(const fs::path& folder, const Page& page) {
  std::vector<const Figure*> figures;
  for (const Section& section : page.sections) {
    for (const Block& block : section.blocks) {
      if (const auto* figure = std::get_if<Figure>(&block)) figures.push_back(figure);
    }
  }
  fs::create_directories(folder);
  const Drawings drawings = draw_figures(folder / figures_name, figures);
  io::write_file(folder / page_name, html_of(page, drawings));
  return {folder / page_name, drawings.problem};
}

void remove_page(const fs::path& folder) {
  if (start_of(folder / page_name, html_start.size()) == html_start) fs::remove(folder / page_name);
  remove_figures(folder / figures_name);
}

}  // namespace mixula::report
