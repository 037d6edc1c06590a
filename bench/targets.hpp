// A spec for each kind of target, on made-up numbers.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "workload.hpp"

namespace mixula::bench {

/// Owns the data file that its regression reads.
class Targets {
 public:
  Targets();
  Targets(const Targets&) = delete;
  Targets& operator=(const Targets&) = delete;
  ~Targets();

  [[nodiscard]] const std::map<std::string, Spec>& all() const { return specs_; }
  [[nodiscard]] Spec spec_of(const std::string& name, Backend backend, std::int64_t chains) const;

 private:
  std::filesystem::path data_;
  std::map<std::string, Spec> specs_;
};

}  // namespace mixula::bench
