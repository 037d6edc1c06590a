// A potential in a header of the user's own.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "backend/cost.hpp"
#include "io/included_files.hpp"
#include "io/text_file.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

/// Whether text is letters, digits, underscores and `others`, and so can only name something.
bool is_name(std::string_view text, std::string_view others = "") {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_' || others.contains(char(letter)));
  });
}

/// The file's name, for the compiler's messages.
std::string label_of(const std::filesystem::path& path) {
  return is_name(path.filename().string(), ".+- ") ? path.filename().string() : "header";
}

}  // namespace

Target source(Parameters& parameters, Request& request) {
  const std::string header = io::read_text_file(parameters.text("path"), "potential.path");
  const std::string& type = parameters.text("type");
  parameters.require(is_name(type, ":"), "type", "must be the plain name of a type; give a template an alias");

  // Values reach the members at run time, so that changing one needs no new compile.
  const auto values = std::make_shared<std::vector<double>>();
  std::string assignments;
  for (const auto& [name, numbers] : parameters.unlisted()) {
    parameters.require(is_name(name), name, "must be the name of a member");
    assignments += fmt::format(
        fmt::runtime(parameters.numbers(name).is_list
                         ? "static_assert(sizeof(potential.{0}) == {1} * sizeof(potential.{0}[0]), \"potential.{0} "
                           "lists {1} numbers\");\nfor (int i = 0; i < {1}; ++i) potential.{0}[i] = values[{2} + i];\n"
                         : "potential.{0} = values[{2}];\n"),
        name, numbers.size(), values->size());
    values->append_range(numbers);
  }
  values->push_back(0);
  const std::string code = fmt::format(R"(#line 1 "{}"
{}

#line 1 "spec"
#include <mixula/potentials/structure.hpp>
#ifndef __CUDACC_RTC__
#include <new>
#endif
MIXULA_HD void mixula_build([[maybe_unused]] const double* values, void* storage) {{
[[maybe_unused]] auto& potential = *new (storage) ::{}{{}};
{}}}
)",
                                       label_of(parameters.text("path")), header, type, assignments);
  // Caches know the code by its text.
  const std::string includes = fmt::format("// the header{}\n", io::digest_of_includes(parameters.text("path")));
  return {.functor = {.type_name = "::" + type,
                      .value = {values, values->data()},
                      .code = code + includes,
                      .cost = backend::cost_of_unknown(request.dim, true),
                      .recipe_length = std::ssize(*values)},
          .gradient_is_unchecked = true};
}

}  // namespace mixula::model
