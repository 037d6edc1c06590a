#include "report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/axes.hpp"
#include "report/text.hpp"

namespace mixula::report {
namespace {

constexpr std::string_view head = R"(<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 72rem; color: #1b1b1b; background: #fff;
       font: 16px/1.5 system-ui, Helvetica, Arial, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.6rem; line-height: 1.25; margin: 0 0 .75rem; }
h2 { font-size: 1.2rem; margin: 2rem 0 .75rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc; }
h3, summary { font-size: 1rem; font-weight: 600; margin: 1.25rem 0 .4rem; }
summary { cursor: pointer; }
p { max-width: 52rem; margin: .5rem 0; }
a { color: #0b5d94; }
.warning { padding: .5rem .75rem; border-left: 4px solid #d55e00; background: #fdf1e7; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 21rem), 1fr)); gap: 1.5rem;
           margin: 1rem 0; }
figure { margin: 0; min-width: 0; max-width: 34rem; break-inside: avoid; }
figure svg { display: block; width: 100%; height: auto; }
figure text, figure tspan { font-family: Helvetica, Arial, sans-serif; }
figcaption { font-size: .85rem; line-height: 1.4; color: #444; margin-top: .3rem; }
.blank { padding: 3rem 1rem; border: 1px dashed #bbb; color: #555; text-align: center; }
.files { white-space: nowrap; }
.table { overflow-x: auto; margin: .75rem 0; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; border-block: 1.5px solid #333; }
th, td { padding: .2rem .65rem; text-align: left; vertical-align: top; }
th { border-bottom: 1px solid #333; }
tbody tr:nth-child(even) { background: #f5f5f5; }
.number { text-align: right; white-space: nowrap; }
.prose { min-width: 14rem; }
pre { padding: .75rem; background: #f5f5f5; font-size: .85rem; white-space: pre-wrap; overflow-wrap: anywhere; }
@media print {
  body { font-size: 10pt; max-width: none; padding: 0; }
  h2, h3 { break-after: avoid; }
  table, tr, pre { break-inside: avoid; }
  table, pre, figcaption { font-size: 8.5pt; }
  .figures { grid-template-columns: 1fr 1fr; }
  .table { overflow: visible; }
  .files, details:not([open]) { display: none; }
}
</style>
)";

/// gnuplot names the same things alike in every figure, and gives each a tooltip.
std::string inline_svg(std::string_view svg, const std::string& prefix, const std::string& title) {
  constexpr std::string_view box = "viewBox=\"";
  const std::size_t box_start = svg.find(box);
  std::string html = fmt::format(R"(<svg role="img" aria-label="{}" {}")", html_text(title),
                                 svg.substr(box_start, svg.find('"', box_start + box.size()) - box_start));
  std::size_t done = svg.find('>', box_start);
  for (std::size_t start = svg.find('<', done); start != std::string_view::npos; start = svg.find('<', done)) {
    html += svg.substr(done, start - done);
    const bool is_dropped = svg.substr(start).starts_with("<title>") || svg.substr(start).starts_with("<desc>");
    done = std::min(svg.find('>', is_dropped ? svg.find("</", start) : start), svg.size() - 1) + 1;
    if (is_dropped) continue;
    std::string tag(svg.substr(start, done - start));
    for (const std::string_view name : {"id=\"", "id='", "href=\"#", "href='#", "url(#"}) {
      if (const std::size_t at = tag.find(name); at != std::string::npos) tag.insert(at + name.size(), prefix);
    }
    html += tag;
  }
  return html;
}

std::string note_on_undrawn(const Figure& figure) {
  std::size_t count = 0;
  bool skips_zero = false;
  for (const Series& series : figure.series) {
    if (series.style != Style::curve && series.style != Style::points && series.style != Style::left_out) continue;
    for (std::size_t i = 0; i < series.y.size(); ++i) {
      if (std::isnan(series.x[i]) || std::isnan(series.y[i]) || is_drawn(figure, series, i)) continue;
      const bool is_at_zero = series.x[i] == 0 && figure.x.scale == Scale::log;
      skips_zero |= is_at_zero;
      count += is_at_zero ? 0 : 1;
    }
  }
  std::string note = skips_zero ? fmt::format(" The log axis leaves out {} 0.", html_text(figure.x.label)) : "";
  if (count == 0) return note;
  return note + fmt::format(" Not drawn: {} point{} infinite, or not positive on a log axis.", count,
                            count == 1 ? " that is" : "s that are");
}

std::string html_of(const Figure& figure, const Drawing& drawing) {
  std::string picture = drawing.is_blank ? R"(<div class="blank">No value can be drawn.</div>)"
                                         : R"(<div class="blank">Not drawn yet.</div>)";
  if (!drawing.svg.empty()) picture = inline_svg(drawing.svg, drawing.stem + '.', figure.title);
  std::string links;
  const auto link = [&](const char* extension, const char* name) {
    links += fmt::format(R"( <a href="{}/{}.{}">{}</a>)", figures_name, drawing.stem, extension, name);
  };
  if (!drawing.svg.empty()) link("svg", "SVG");
  if (drawing.has_pdf) link("pdf", "PDF");
  link("csv", "data");
  link("gp", "script");
  return fmt::format(
      "<figure>\n{}\n<figcaption><b>{}{}</b> {}{} <span class=\"files\">{}</span></figcaption>\n</figure>\n", picture,
      html_text(figure.title), figure.title.empty() || figure.title.ends_with('.') ? "" : ".",
      html_text(figure.caption), note_on_undrawn(figure), links);
}

/// Numbers are set to the right, and long text gets room to wrap in.
std::string class_of(const Table& table, std::size_t column) {
  bool has_number = false;
  bool has_words = false;
  for (const std::vector<std::string>& row : table.rows) {
    if (column >= row.size() || row[column].empty()) continue;
    if (row[column].size() > 32) return R"( class="prose")";
    const bool is_word =
        std::ranges::count_if(row[column], [](char c) { return c >= 'A' && c <= 'z' && c != 'e'; }) > 0;
    has_words |= is_word && row[column] != "inf";
    has_number |= !is_word;
  }
  return has_number && !has_words ? R"( class="number")" : "";
}

std::string html_of(const Table& table) {
  std::vector<std::string> classes;
  const auto row_of = [&](const std::vector<std::string>& cells, const char* element) {
    std::string row = "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i == classes.size()) classes.push_back(class_of(table, i));
      row += fmt::format("<{0}{1}>{2}</{0}>", element, classes[i], html_text(cells[i]));
    }
    return row + "</tr>\n";
  };
  std::string html = "<div class=\"table\"><table>\n";
  if (!table.header.empty()) html += "<thead>" + row_of(table.header, "th") + "</thead>\n";
  html += "<tbody>\n";
  for (const std::vector<std::string>& row : table.rows) html += row_of(row, "td");
  html += "</tbody></table></div>\n";
  if (table.folded) return fmt::format("<details><summary>{}</summary>\n{}</details>\n", html_text(table.title), html);
  return table.title.empty() ? html : fmt::format("<h3>{}</h3>\n{}", html_text(table.title), html);
}

std::string html_of(const Paragraph& paragraph) {
  return fmt::format("<p{}>{}</p>\n", paragraph.is_warning ? R"( class="warning")" : "", html_text(paragraph.text));
}

std::string html_of(const Preformatted& block) { return fmt::format("<pre>\n{}</pre>\n", html_text(block.text)); }

}  // namespace

std::string html_of(const Page& page, const Drawings& drawings) {
  std::string html =
      fmt::format("{0}{1}<title>{2}</title>\n</head>\n<body>\n<h1>{2}</h1>\n", html_start, head, html_text(page.title));
  if (!drawings.problem.empty()) {
    html += html_of(Paragraph{
        fmt::format("Figures are missing: {}. To draw them, run mixula report on this folder.", drawings.problem),
        true});
  }
  auto drawing = drawings.each.begin();
  for (const Section& section : page.sections) {
    if (!section.title.empty()) html += fmt::format("<h2>{}</h2>\n", html_text(section.title));
    bool among_figures = false;
    for (const Block& block : section.blocks) {
      const auto* figure = std::get_if<Figure>(&block);
      if (among_figures != (figure != nullptr)) html += among_figures ? "</div>\n" : "<div class=\"figures\">\n";
      among_figures = figure != nullptr;
      if (among_figures) html += html_of(*figure, *drawing++);
      if (const auto* table = std::get_if<Table>(&block)) html += html_of(*table);
      if (const auto* paragraph = std::get_if<Paragraph>(&block)) html += html_of(*paragraph);
      if (const auto* text = std::get_if<Preformatted>(&block)) html += html_of(*text);
    }
    if (among_figures) html += "</div>\n";
  }
  return html + "</body>\n</html>\n";
}

}  // namespace mixula::report
