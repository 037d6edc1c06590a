#pragma once

#include <mixula/spec.hpp>

#include <string>

#include "ranks/spread.hpp"

namespace mixula::study {

/// Where an ensemble's chains are: on which ranks, and on how many devices. Every rank makes every call.
class Placement {
 public:
  /// The spec's back end is settled. Throws InputError if the ranks outnumber the chains, or have different specs.
  Placement(const ranks::Group& group, const Spec& spec, const std::string& fingerprint, const backend::Device& device);

  [[nodiscard]] const ranks::Group& group() const { return group_; }
  /// The device's name, and how many ranks there are.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] ranks::Spread deal(const Spec& spec, int scalar_bytes) const;
  /// The memory that any rank can count on.
  [[nodiscard]] double free_bytes(const backend::Device& device) const;

 private:
  ranks::Group group_;
  std::string name_;
  int sharers_ = 1;  ///< The ranks that use this one's GPU, or its host's memory.
};

}  // namespace mixula::study
