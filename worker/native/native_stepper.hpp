#pragma once

#include <memory>

#include "worker/native/native_program.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// Runs `program`, and hands initialisation and unusual steps to `evaluator`.
std::unique_ptr<Stepper> make_native_stepper(const Model& model, std::shared_ptr<const NativeProgram> program,
                                             std::unique_ptr<Stepper> evaluator);

}  // namespace trawl
