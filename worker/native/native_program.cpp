#include "worker/native/native_program.hpp"

#ifdef TRAWL_WITHOUT_ASMJIT

namespace trawl {

std::shared_ptr<const NativeProgram> NativeProgram::compile(const Model& /*model*/) { return nullptr; }
const NativeCode* NativeProgram::code(double /*interpreted_seconds*/) const { return nullptr; }

}  // namespace trawl

#else

#include <algorithm>
#include <utility>
#include <vector>

#include "common/errors.hpp"
#include "worker/native/step_compiler.hpp"

namespace trawl {
namespace {

struct ThrowingHandler : asmjit::ErrorHandler {
  void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    throw Failure(std::string("cannot generate native code: ") + message);
  }
};

/// Sizes of code, in `Rest`s: what is made without waiting, and the most. One takes about a microsecond.
constexpr std::uint32_t prompt_rests = 40'000;
constexpr std::uint32_t max_rests = 4'000'000;
constexpr double seconds_before_a_rest = 0.5e-6;
constexpr std::uint32_t growth_of_attempts = 5;

/// Throws `TooManyRests` or `NotNative`.
NativeCode generate(const Model& model, const Layout& layout, std::uint32_t most_rests) {
  const auto runtime = std::make_shared<asmjit::JitRuntime>();
  ThrowingHandler handler;
  asmjit::CodeHolder holder;
  holder.init(runtime->environment());
  holder.setErrorHandler(&handler);
  asmjit::x86::Assembler code(&holder);

  native::StepCompiler compiler(model, layout, code, most_rests);
  const asmjit::Label step = compiler.step_function();
  asmjit::Label valid_end;
  if (model.deadlock != none<SiteId> && model.valid_end != none<ExprId>) {
    valid_end = compiler.condition_function(model.valid_end);
  }
  std::vector<asmjit::Label> predicates;
  for (const Predicate& predicate : model.predicates) {
    predicates.push_back(compiler.condition_function(predicate.condition));
  }

  // A system may forbid executable memory; the evaluator serves then.
  char* base = nullptr;
  if (runtime->add(&base, &holder) != asmjit::kErrorOk) throw native::NotNative{};
  const auto function = [&](const asmjit::Label& entry) {
    return reinterpret_cast<NativeFunction>(base + holder.labelOffsetFromBase(entry));
  };
  NativeCode made{.step = function(step), .memory = runtime};
  if (valid_end.isValid()) made.valid_end = function(valid_end);
  for (const asmjit::Label& entry : predicates) made.predicates.add(function(entry));
  return made;
}

}  // namespace

NativeProgram::NativeProgram(const Model& model, Layout layout)
    : layout(std::move(layout)),
      model_(model),
      allowance_(model.stmts.size() <= prompt_rests ? prompt_rests
                                                    : std::min(2 * model.stmts.size(), max_rests)) {}

std::shared_ptr<const NativeProgram> NativeProgram::compile(const Model& model) {
  auto layout = Layout::of(model);
  if (!layout || asmjit::Environment::host().arch() != asmjit::Arch::kX64) return nullptr;
  const auto program = std::make_shared<NativeProgram>(model, std::move(*layout));
  if (program->allowance_ == prompt_rests) program->attempt();
  return program->code_ || program->allowance_ != 0 ? program : nullptr;
}

void NativeProgram::attempt() const {
  const std::uint32_t most_rests = std::exchange(allowance_, 0);
  try {
    code_ = generate(model_, layout, most_rests);
  } catch (const native::TooManyRests&) {
    if (most_rests < max_rests) allowance_ = std::min(growth_of_attempts * most_rests, max_rests);
  } catch (const native::NotNative&) {
    code_.reset();
  }
}

const NativeCode* NativeProgram::code(double interpreted_seconds) const {
  // While one thread compiles, the others go on interpreting.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return nullptr;
  if (allowance_ != 0 && interpreted_seconds >= seconds_before_a_rest * allowance_) attempt();
  return code_ ? &*code_ : nullptr;
}

}  // namespace trawl

#endif
