#include "worker/native/native_program.hpp"

#ifdef TRAWL_WITHOUT_ASMJIT

std::shared_ptr<const trawl::NativeProgram> trawl::NativeProgram::compile(const Model& /*model*/) {
  return nullptr;
}

#else

#include "common/errors.hpp"
#include "worker/native/step_compiler.hpp"

namespace trawl {
namespace {

struct ThrowingHandler : asmjit::ErrorHandler {
  void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    throw Failure(std::string("cannot generate native code: ") + message);
  }
};

}  // namespace

std::shared_ptr<const NativeProgram> NativeProgram::compile(const Model& model) {
  auto layout = Layout::of(model);
  if (!layout || asmjit::Environment::host().arch() != asmjit::Arch::kX64) return nullptr;

  const auto runtime = std::make_shared<asmjit::JitRuntime>();
  ThrowingHandler handler;
  asmjit::CodeHolder holder;
  holder.init(runtime->environment());
  holder.setErrorHandler(&handler);
  asmjit::x86::Assembler code(&holder);

  asmjit::Label step;
  asmjit::Label valid_end;
  std::vector<asmjit::Label> predicates;
  try {
    native::StepCompiler compiler(model, *layout, code);
    step = compiler.step_function();
    if (model.deadlock != none<SiteId> && model.valid_end != none<ExprId>) {
      valid_end = compiler.condition_function(model.valid_end);
    }
    for (const Predicate& predicate : model.predicates) {
      predicates.push_back(compiler.condition_function(predicate.condition));
    }
  } catch (const native::NotNative&) {
    return nullptr;
  }

  // A system may forbid executable memory; the evaluator serves then.
  char* base = nullptr;
  if (runtime->add(&base, &holder) != asmjit::kErrorOk) return nullptr;
  const auto function = [&](const asmjit::Label& entry) {
    return reinterpret_cast<NativeFunction>(base + holder.labelOffsetFromBase(entry));
  };
  auto program = std::make_shared<NativeProgram>();
  program->code_ = runtime;
  program->layout = std::move(*layout);
  program->step = function(step);
  if (valid_end.isValid()) program->valid_end = function(valid_end);
  for (const asmjit::Label& entry : predicates) program->predicates.add(function(entry));
  return program;
}

}  // namespace trawl

#endif
