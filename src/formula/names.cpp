#include "formula/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formula/refusal.hpp"
#include "formula/vocabulary.hpp"
#include "input/nearest.hpp"

namespace mixula::formula {
namespace {

bool is_variable(std::string_view name) { return name == "x" || name == "r" || name == "d"; }
bool is_constant(std::string_view name) { return name == "pi" || name == "e"; }

class NameChecker {
 public:
  explicit NameChecker(const Request& request) : request_(request) {}

  void check(const Syntax& tree) {
    if (tree.kind == Syntax::Kind::name) check_scalar(tree.token);
    if (tree.kind == Syntax::Kind::element) check_list(tree.token);
    if (tree.kind == Syntax::Kind::call && checked_function(tree).form == Function::Form::sum) {
      check_sum(tree.children);
    } else {
      for (const Syntax& child : tree.children) check(child);
    }
  }

  void check_all_parameters_used() const {
    for (const auto& [name, values] : request_.parameters) {
      if (seen_.contains(name)) continue;
      std::vector<std::string_view> known(seen_.begin(), seen_.end());
      known.emplace_back("energy");
      refuse(request_.text, fmt::format("it never uses the parameter '{}'; remove that key, or did you mean '{}'?",
                                        excerpt(name), excerpt(nearest(name, known))));
    }
  }

 private:
  [[noreturn]] void fail(const Token& token, std::string_view reason) const {
    refuse_at(request_.text, token.offset, reason);
  }

  const std::vector<double>* parameter(std::string_view name) const {
    const auto found = request_.parameters.find(std::string(name));
    return found == request_.parameters.end() ? nullptr : &found->second;
  }

  bool is_index(std::string_view name) const { return std::ranges::contains(indices_, name); }

  bool is_value(std::string_view name) const {
    return is_variable(name) || is_constant(name) || is_index(name) || parameter(name) != nullptr;
  }

  bool is_list(std::string_view name) const {
    if (const auto* values = parameter(name)) return values->size() != 1;
    return name == "x" && request_.variable == Variable::vector;
  }

  void check_scalar(const Token& token) {
    check_value(token);
    const std::string_view name = token.text;
    if (is_list(name)) {
      fail(token,
           fmt::format("'{0}' is a list: write {0}[0], or {0}[j] inside sum(j, first, last, term)", excerpt(name)));
    }
    if (request_.dim == 0 && (name == "d" || (name == "r" && request_.variable == Variable::vector))) {
      fail(token, fmt::format("'{}' needs the dimension: set dim", name));
    }
  }

  void check_list(const Token& token) {
    check_value(token);
    if (is_list(token.text) || parameter(token.text) != nullptr) return;
    if (token.text == "x") {
      fail(token, "a separable energy is of one coordinate: write x, or use the potential 'formula' for x[0], x[1]");
    }
    fail(token, fmt::format("'{}' is one number and takes no index", excerpt(token.text)));
  }

  void check_value(const Token& token) {
    const std::string_view name = token.text;
    if (!is_value(name)) refuse_unknown_value(token);
    if (name == "x" && request_.variable == Variable::radius) {
      fail(token, "a radial energy depends on r alone: write r, or use the potential 'separable' or 'formula'");
    }
    if (name == "r" && request_.variable == Variable::coordinate) {
      fail(token, "a separable energy depends on x alone: write abs(x), or use the potential 'radial' or 'formula'");
    }
    seen_.insert(name);
  }

  [[noreturn]] void refuse_unknown_value(const Token& token) const {
    const std::string name = excerpt(token.text);
    // x0, x_0 and y_j are attempts at an index.
    const std::size_t cut = name.contains('_') ? name.rfind('_') : name.find_first_of("0123456789");
    if (cut != std::string::npos && is_list(name.substr(0, cut))) {
      const std::string index = name.substr(name[cut] == '_' ? cut + 1 : cut);
      fail(token, fmt::format("unknown name '{}'; for an element write {}[{}]", name, name.substr(0, cut), index));
    }
    std::vector<std::string_view> known;
    for (const auto& [other, values] : request_.parameters) known.emplace_back(other);
    known.append_range(indices_);
    known.insert(known.end(), {request_.variable == Variable::radius ? "r" : "x", "d", "pi", "e"});
    fail(token, fmt::format("unknown name '{}'; did you mean '{}'? If it is a parameter, give it a value", name,
                            excerpt(nearest(name, known))));
  }

  const Function& checked_function(const Syntax& call) const {
    const std::string name = excerpt(call.token.text);
    const Function* function = function_named(name);
    if (function == nullptr) {
      if (is_list(name)) fail(call.token, fmt::format("an index takes square brackets: write {}[0]", name));
      if (is_value(name)) fail(call.token, fmt::format("'{0}' is not a function; for a product write {0}*(...)", name));
      std::vector<std::string_view> known;
      for (const Function& other : functions) known.push_back(other.name);
      fail(call.token, fmt::format("unknown function '{}'; did you mean '{}'?", name, nearest(name, known)));
    }
    const auto count = std::ssize(call.children);
    if (count < function->fewest_arguments || count > function->most_arguments) {
      fail(call.token, fmt::format("wrong number of arguments ({}): write {}({})", count, name, function->arguments));
    }
    return *function;
  }

  void check_sum(const std::vector<Syntax>& arguments) {
    const Token& index = arguments[0].token;
    if (arguments[0].kind != Syntax::Kind::name) fail(index, "name the index first: write sum(j, first, last, term)");
    if (is_value(index.text)) {
      fail(index, fmt::format("'{}' already has a meaning; give this index another name", excerpt(index.text)));
    }
    check(arguments[1]);
    check(arguments[2]);
    indices_.push_back(index.text);
    check(arguments[3]);
    indices_.pop_back();
  }

  const Request& request_;
  std::vector<std::string_view> indices_;
  std::set<std::string_view> seen_;
};

}  // namespace

void check_parameter_names(const Request& request) {
  for (const auto& [name, values] : request.parameters) {
    if (is_variable(name) || function_named(name) != nullptr) {
      refuse(request.text, fmt::format("the parameter '{}' is named like a {}; rename it", name,
                                       is_variable(name) ? "variable" : "function"));
    }
  }
}

void check_names(const Request& request, const Syntax& tree) {
  NameChecker checker(request);
  checker.check(tree);
  checker.check_all_parameters_used();
}

}  // namespace mixula::formula
