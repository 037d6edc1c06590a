#pragma once

#include <memory>

#include "backend/stepping.hpp"
#include "cpu/dispatch.hpp"

namespace mixula::cpu {

/// A potential as the kernels of one instruction set and precision call it. Code that is not built in is compiled by
/// the host compiler, or read from the disk cache, and stays loaded as long as this lives.
class PotentialCode {
 public:
  /// Throws InputError if there is no compiler, or if the code does not compile.
  PotentialCode(backend::Functor potential, const InstructionSet& set, int scalar_bytes);

  [[nodiscard]] Structure structure() const;
  [[nodiscard]] PotentialRef reference(const Whitening* whitening) const {
    return {potential_.index, potential_.value.get(), functions_, whitening};
  }

 private:
  backend::Functor potential_;
  std::shared_ptr<void> library_;
  const void* functions_ = nullptr;
};

}  // namespace mixula::cpu
