#include "io/stan_csv.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>

#include "io/text_number.hpp"

namespace mixula::io {
namespace {

/// The comments `# key = value (Default)` of CmdStan and `# key=value` of RStan.
class StanSettings {
 public:
  explicit StanSettings(std::string_view comments) {
    while (!comments.empty()) {
      std::string_view line = comments.substr(0, line_length(comments));
      comments.remove_prefix(std::min(line.size() + 1, comments.size()));
      if (!line.contains('#') || !line.contains('=')) continue;
      line.remove_prefix(line.find('#'));
      const std::string_view key = take_word(line);
      values_.emplace(key, take_word(line));
    }
  }

  [[nodiscard]] std::string_view text(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? "" : found->second;
  }

  [[nodiscard]] double number(std::string_view key, double otherwise) const {
    return parse_number(text(key)).value_or(otherwise);
  }

 private:
  static std::string_view take_word(std::string_view& line) {
    constexpr std::string_view between = "#= \t,;";
    line.remove_prefix(std::min(line.find_first_not_of(between), line.size()));
    const std::string_view word = line.substr(0, line.find_first_of(between));
    line.remove_prefix(word.size());
    return word;
  }

  std::map<std::string_view, std::string_view> values_;
};

double rows_before_draws(const StanSettings& settings) {
  if (settings.text("method") == "variational") return 1;  // The mean of the approximation.
  if (settings.number("save_warmup", 0) == 0 || settings.text("algorithm") == "fixed_param") return 0;
  return std::ceil(settings.number("num_warmup", settings.number("warmup", 0)) / settings.number("thin", 1));
}

}  // namespace

std::string_view rows_to_read(std::string_view above, std::string_view rows, Dialect dialect) {
  if (!above.contains(stan_signature)) return rows;

  // The mark is trusted over the settings: RStan's can be wrong, and so is the count once rows are added or deleted.
  constexpr std::string_view end_of_warm_up = "# Adaptation terminated";
  const std::size_t mark = above.contains(end_of_warm_up) ? 0 : rows.find(end_of_warm_up);
  const bool is_marked = mark != std::string_view::npos && !rows.substr(0, mark).contains(stan_signature);
  const double early_rows = is_marked ? 0 : rows_before_draws(StanSettings(above));
  if (is_marked && mark > 0) {
    const std::size_t second = rows.find(end_of_warm_up, mark + 1);
    if (second != std::string_view::npos && !rows.substr(0, second).contains(stan_signature)) {
      throw TextError(&rows[second],
                      "a second warm-up ends here, and no comment shows where it began; name the chains' own files");
    }
  }
  TextCursor cursor(rows.substr(is_marked ? mark : 0), dialect);
  for (std::int64_t passed = 0; double(passed) < early_rows && cursor.start_row(); ++passed) cursor.skip_row();
  if (!cursor.start_row()) throw InputError("it has warm-up rows but no draws; let Stan finish sampling");

  const std::string_view last_line = rows.substr(rows.find_last_of("\r\n") + 1);
  if (TextCursor(last_line, dialect).start_row()) {
    throw TextError(last_line.data(), "Stan stopped while writing this row; delete it, or end the line if it is whole");
  }
  return {cursor.position(), rows.end()};
}

}  // namespace mixula::io
