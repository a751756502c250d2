#include "worker/search/make_stepper.hpp"

#include "worker/eval/evaluating_stepper.hpp"
#include "worker/native/native_stepper.hpp"

namespace trawl {

StepperFactory::StepperFactory(const Model& model, Merge merge, bool native)
    : model_(&model), merge_(merge), program_(native ? NativeProgram::compile(model) : nullptr) {}

std::unique_ptr<Stepper> StepperFactory::make() const {
  return over(make_evaluating_stepper(*model_, merge_));
}

std::unique_ptr<Stepper> StepperFactory::over(std::unique_ptr<Stepper> evaluator) const {
  return program_ ? make_native_stepper(*model_, program_, std::move(evaluator)) : std::move(evaluator);
}

}  // namespace trawl
