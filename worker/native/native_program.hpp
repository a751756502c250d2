#pragma once

#include <memory>
#include <vector>

#include "common/node/layout.hpp"
#include "worker/native/frame.hpp"

namespace trawl {

/// A concrete model as x86-64 code, made in memory. It uses only the base instruction set, and each worker
/// makes its own in milliseconds, so nothing is cached or sent and no compiler is needed.
class NativeProgram {
 public:
  /// Empty on other processors, in a build without AsmJit, and for models that need the evaluator.
  static std::shared_ptr<const NativeProgram> compile(const Model& model);

  Layout layout;
  NativeFunction step = nullptr;
  /// Null if deadlocks are not reported, or if every one is.
  NativeFunction valid_end = nullptr;
  Table<PredicateId, NativeFunction> predicates;

 private:
  std::shared_ptr<void> code_;
};

}  // namespace trawl
