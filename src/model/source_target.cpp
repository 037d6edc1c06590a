// A potential in a header of the user's own.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "io/included_files.hpp"
#include "io/text_file.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

/// Whether text is letters, digits, underscores and `others`, and so can only name something.
bool is_name(std::string_view text, std::string_view others = "") {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
    return letter < 128 &&
           (std::isalnum(letter) != 0 || letter == '_' || others.find(char(letter)) != std::string_view::npos);
  });
}

/// The file's name, for the compiler's messages.
std::string label_of(const std::filesystem::path& path) {
  return is_name(path.filename().string(), ".+- ") ? path.filename().string() : "header";
}

}  // namespace

Target source(Parameters& parameters, Request& /*request*/) {
  const std::string header = io::read_text_file(parameters.text("path"), "potential.path");
  const std::string& type = parameters.text("type");
  parameters.require(is_name(type, ":"), "type", "must be the plain name of a type; give a template an alias");

  // Values reach the members at run time, so that changing one needs no new compile.
  const auto values = std::make_shared<std::vector<double>>();
  std::string assignments;
  for (const auto& [name, numbers] : parameters.unlisted()) {
    parameters.require(is_name(name), name, "must be the name of a member");
    if (parameters.numbers(name).is_list) {
      assignments += fmt::format(
          "static_assert(sizeof(potential.{0}) == {1} * sizeof(potential.{0}[0]), \"potential.{0} lists {1} "
          "numbers\");\n",
          name, numbers.size());
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::string index = parameters.numbers(name).is_list ? fmt::format("[{}]", i) : "";
      assignments += fmt::format("potential.{}{} = values[{}];\n", name, index, values->size());
      values->push_back(numbers[i]);
    }
  }
  values->push_back(0);
  const std::string code = fmt::format(R"(#line 1 "{}"
{}

#line 1 "spec"
#include <mixula/potentials/structure.hpp>
struct MixulaRecipe : mixula::Recipe {{
double values[{}];
MIXULA_HD auto make() const {{
::{} potential{{}};
{}return potential;
}}
}};
)",
                                       label_of(parameters.text("path")), header, values->size(), type, assignments);
  // Caches know the code by its text.
  const std::string includes = fmt::format("// the header{}\n", io::digest_of_includes(parameters.text("path")));
  return {.functor = {.type_name = "::MixulaRecipe", .value = {values, values->data()}, .code = code + includes},
          .gradient_is_unchecked = true};
}

}  // namespace mixula::model
