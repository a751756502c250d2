#pragma once

#include <memory>

#include "common/model/model.hpp"
#include "common/node/merge.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

class NativeProgram;

/// Makes the fastest steppers that a model allows, compiling it once for all of them.
class StepperFactory {
 public:
  StepperFactory(const Model& model, Merge merge, bool native = true);

  [[nodiscard]] std::unique_ptr<Stepper> make() const;
  /// The native tier over `evaluator`, or that itself if the model is not compiled.
  [[nodiscard]] std::unique_ptr<Stepper> over(std::unique_ptr<Stepper> evaluator) const;

 private:
  const Model* model_;
  Merge merge_;
  std::shared_ptr<const NativeProgram> program_;
};

}  // namespace trawl
