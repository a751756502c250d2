#include "worker/solver/z3_solver.hpp"

#include <z3.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <type_traits>

#include "common/errors.hpp"
#include "worker/solver/watchdog.hpp"
#include "worker/solver/z3_encoder.hpp"

namespace trawl {
namespace {

/// Steps make an answer repeatable. Some non-linear procedures do not count them, hence the clock.
///
/// The clock is ours. The timers of Z3 4.8.12 share threads, and can deadlock once one has run out. For that
/// reason no tactic is used that sets a timer itself, as "default", "qfnia" and "qfnra" do.
struct Limits {
  unsigned steps;
  std::chrono::milliseconds time;
};
constexpr Limits linear_limits{20'000'000, std::chrono::seconds(10)};
constexpr Limits hard_limits{1'000'000, std::chrono::seconds(1)};
/// Past this, Z3 may be lost in arithmetic that no interrupt reaches.
constexpr unsigned max_degree = 16;
/// How often the times may be halved.
constexpr unsigned max_haste = 4;

/// Z3 failed or was interrupted, and its context is of no further use.
struct Z3Error : std::exception {};

/// What Z3 leaves open in one way, it may settle in the other.
enum class Attempt : std::uint8_t { first, second };

using Context = std::unique_ptr<std::remove_pointer_t<Z3_context>, decltype(&Z3_del_context)>;

Context make_context() {
  Z3_config config = Z3_mk_config();
  Context context(Z3_mk_context_rc(config), Z3_del_context);
  Z3_del_config(config);
  if (!context) throw Failure("Z3 could not start");
  Z3_set_error_handler(context.get(), [](Z3_context, Z3_error_code) { throw Z3Error(); });
  return context;
}

/// One count on an object of Z3.
template <class Pointer, void (*acquire)(Z3_context, Pointer), void (*release)(Z3_context, Pointer)>
class Counted {
 public:
  Counted(Z3_context z3, Pointer pointer) : z3_(z3), pointer_(pointer) { acquire(z3_, pointer_); }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { release(z3_, pointer_); }
  operator Pointer() const { return pointer_; }

 private:
  Z3_context z3_;
  Pointer pointer_;
};
using CountedSolver = Counted<Z3_solver, Z3_solver_inc_ref, Z3_solver_dec_ref>;
using CountedTactic = Counted<Z3_tactic, Z3_tactic_inc_ref, Z3_tactic_dec_ref>;
using CountedParams = Counted<Z3_params, Z3_params_inc_ref, Z3_params_dec_ref>;
using CountedModel = Counted<Z3_model, Z3_model_inc_ref, Z3_model_dec_ref>;

struct Question {
  Z3Encoder& encoder;
  std::vector<Z3_ast> formulas;
  std::span<const Value> symbols;
  Valuation* solution;
  Attempt attempt;
};

}  // namespace

class Z3Solver::Session {
 public:
  explicit Session(const unsigned& haste)
      : haste_(haste),
        context_(make_context()),
        z3_(context_.get()),
        kept_(z3_, Z3_mk_simple_solver(z3_)),
        watchdog_([this] { Z3_interrupt(z3_); }) {
    limit(kept_, linear_limits);
  }

  Answer decide(Terms& terms, std::span<const Value> formulas, Valuation* solution, Attempt attempt) {
    std::vector<Value> symbols;
    terms.collect_symbols(formulas, symbols);
    for (const unsigned bits : {8, 16, 32, 64}) {
      Z3Encoder encoder(z3_, terms, bits);
      Question question{encoder, {}, symbols, solution, attempt};
      for (const Value formula : formulas)
        question.formulas.push_back(encoder.encode(formula, Sort::boolean));
      if (encoder.degree() > max_degree) break;
      if (encoder.narrow().empty()) return ask(question);
      // The lemmas and conditions of bit operators say nothing about bound variables.
      if (encoder.quantified()) return ask(question) == Answer::no ? Answer::no : Answer::unknown;

      question.formulas.insert(question.formulas.end(), encoder.lemmas().begin(), encoder.lemmas().end());
      if (const Answer wide = ask(question); wide != Answer::yes) return wide;
      question.formulas.insert(question.formulas.end(), encoder.narrow().begin(), encoder.narrow().end());
      if (const Answer narrow = ask(question); narrow != Answer::no) return narrow;
    }
    return Answer::unknown;
  }

 private:
  void limit(Z3_solver solver, Limits limits) {
    const CountedParams params(z3_, Z3_mk_params(z3_));
    Z3_params_set_uint(z3_, params, Z3_mk_string_symbol(z3_, "rlimit"), limits.steps);
    // Z3 would otherwise take over the handler of SIGINT during each check.
    Z3_params_set_bool(z3_, params, Z3_mk_string_symbol(z3_, "ctrl_c"), false);
    Z3_solver_set_params(z3_, solver, params);
  }

  Answer ask(const Question& question) {
    const Z3Encoder& encoder = question.encoder;
    const bool first = question.attempt == Attempt::first;
    if (encoder.quantified()) {
      return !first ? ask_afresh("qe", "smt", question)
                    : ask_afresh("simplify", encoder.non_linear() ? "smt" : "qsat", question);
    }
    if (encoder.non_linear()) return ask_afresh("simplify", first ? "smt" : "qfnra-nlsat", question);
    if (!first) return Answer::unknown;
    if (!encoder.narrow().empty()) return ask_afresh("simplify", "smt", question);
    Z3_solver_push(z3_, kept_);
    const Answer answer = check(kept_, linear_limits, question);
    Z3_solver_pop(z3_, kept_, 1);
    return answer;
  }

  /// Hard questions get a solver of their own, so that the answer does not depend on earlier ones.
  Answer ask_afresh(const char* preparation, const char* procedure, const Question& question) {
    const CountedTactic before(z3_, Z3_mk_tactic(z3_, preparation));
    const CountedTactic after(z3_, Z3_mk_tactic(z3_, procedure));
    const CountedTactic both(z3_, Z3_tactic_and_then(z3_, before, after));
    const CountedSolver solver(z3_, Z3_mk_solver_from_tactic(z3_, both));
    limit(solver, hard_limits);
    return check(solver, hard_limits, question);
  }

  Answer check(Z3_solver solver, Limits limits, const Question& question) {
    watchdog_.start(limits.time / (1U << haste_));
    for (Z3_ast formula : question.formulas) Z3_solver_assert(z3_, solver, formula);
    const Z3_lbool result = Z3_solver_check(z3_, solver);
    if (watchdog_.stop()) throw Z3Error();
    if (result != Z3_L_TRUE) return result == Z3_L_FALSE ? Answer::no : Answer::unknown;
    // Z3 solves over the reals: only a look at the model shows that a non-linear solution is rational.
    if (question.solution == nullptr && !question.encoder.non_linear()) return Answer::yes;
    const CountedModel model(z3_, Z3_solver_get_model(z3_, solver));
    for (const Value symbol : question.symbols) {
      const std::optional<Value> value = question.encoder.value_in(model, symbol);
      if (!value) return Answer::unknown;
      if (question.solution != nullptr) (*question.solution)[symbol.number()] = *value;
    }
    return Answer::yes;
  }

  const unsigned& haste_;
  Context context_;
  Z3_context z3_;
  CountedSolver kept_;
  Watchdog watchdog_;
};

Z3Solver::Z3Solver(Terms& terms) : terms_(terms) {}
Z3Solver::~Z3Solver() = default;

void Z3Solver::hurry() { haste_ = std::min(haste_ + 1, max_haste); }

Answer Z3Solver::decide(std::span<const Value> formulas, Valuation* solution) {
  const auto start = std::chrono::steady_clock::now();
  Answer answer = Answer::unknown;
  for (const Attempt attempt : {Attempt::first, Attempt::second}) {
    try {
      if (!session_) session_ = std::make_unique<Session>(haste_);
      answer = session_->decide(terms_, formulas, solution, attempt);
    } catch (const Z3Error&) {
      session_.reset();
    }
    if (answer != Answer::unknown) break;
  }
  ++questions_;
  microseconds_ += (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
  return answer;
}

}  // namespace trawl
