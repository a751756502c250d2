#include "coordinator/testing/verdict_judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <list>

#include "common/deep_stack.hpp"
#include "common/errors.hpp"
#include "coordinator/import/reservations.hpp"
#include "coordinator/run/stopwatch.hpp"
#include "coordinator/testing/log_reader.hpp"
#include "coordinator/testing/log_values.hpp"
#include "coordinator/testing/model_doubts.hpp"
#include "coordinator/testing/projection.hpp"
#include "coordinator/testing/verdict_words.hpp"
#include "partition/cores.hpp"
#include "worker/conformance/watched_model.hpp"

namespace trawl::testing {
namespace {

using conformance::Judgement;
using conformance::LogFollower;

/// One way through the model is enough to pass, so a log is first read with few states. Only if that leaves
/// it open is it read again, with more.
constexpr std::uint32_t first_states = 100;
constexpr std::uint32_t growth = 16;
/// How many states a later reading may spend on places where its limit is too low.
constexpr std::uint64_t patience = 400'000;
constexpr int most_imports = 6;

std::vector<EventId> hidden_events(const VerdictRequest& request, const Model& model,
                                   const PortNames& names) {
  std::set<EventId> hidden;
  try {
    for (const EventId id : model.events.ids()) {
      const EventKind kind = model.events[id].kind;
      if (!request.observed.empty() && (kind == EventKind::input || kind == EventKind::output))
        hidden.insert(id);
    }
    for (const std::string& name : request.observed) {
      for (const EventId event : names.events_of(name)) hidden.erase(event);
    }
    for (const std::string& name : request.hidden) {
      for (const EventId event : names.events_of(name)) hidden.insert(event);
    }
  } catch (const BadLog& error) {
    throw InputError(fmt::format("{}: error: {}", model.sources[FileId{0}].path, error.cause));
  }
  return {hidden.begin(), hidden.end()};
}

/// A Promela channel that is named as a port is one, though no statement may use it.
Model& with_ports(Model& model, const std::vector<std::string>& ports) {
  for (const std::string& name : ports) {
    if (model.language != "promela" || std::ranges::count(model.events, name, &Event::name) > 0) continue;
    model.events.add({.kind = EventKind::input, .name = name});
    model.events.add({.kind = EventKind::output, .name = name});
  }
  return model;
}

std::vector<EventId> hide(PortNames& names, std::vector<EventId> hidden, const std::vector<EventId>& unseen) {
  names.hide(hidden);
  hidden.insert(hidden.end(), unseen.begin(), unseen.end());
  return hidden;
}

}  // namespace

struct LogJudge::Prepared {
  Prepared(const VerdictRequest& request, Model model)
      : others_inputs(project_onto(with_ports(model, request.import.ports), request.component)),
        interface(interface_of(model)),
        names(model, interface),
        unseen(hide(names, hidden_events(request, model, names), others_inputs)),
        watched(with_doubts(std::move(model)), unseen) {}

  std::vector<EventId> others_inputs;
  Interface interface;
  PortNames names;
  std::vector<EventId> unseen;
  conformance::WatchedModel watched;
};

/// The judging of one log.
class LogJudge::Reading {
 public:
  Reading(const LogJudge& judge, LogFollower& follower, const std::string& path)
      : judge_(judge),
        request_(judge.request_),
        path_(path),
        prepared_(judge.prepared_.get()),
        follower_(&follower),
        import_(request_.import),
        rules_{.complete = request_.complete,
               .most_states = request_.most_states,
               .deadline = conformance::deadline_in(request_.seconds)} {
    read_number(request_.tolerance, rules_.tolerance);
    std::error_code error;
    can_reread_ = path != "-" && std::filesystem::is_regular_file(path, error);
    if (can_reread_) rules_.most_states = std::min(first_states, request_.most_states);
  }

  LogVerdict run() {
    const Stopwatch stopwatch;
    LogVerdict verdict;
    try {
      verdict = best_reading();
      const std::optional<std::string> guess = guess_in(prepared_->watched.model);
      if (guess && verdict.verdict == TestVerdict::pass) {
        verdict.verdict = TestVerdict::inconclusive;
        verdict.reason = "undecided";
        verdict.message = "the model has this run, but " + *guess;
      }
    } catch (const BadLog& error) {
      const std::string remark = reader_ ? remark_on_characters(reader_->text()) : "";
      verdict = {.verdict = TestVerdict::bad_log,
                 .reason = "bad-log",
                 .message = error.cause + (remark.empty() ? "" : " (" + remark + ")"),
                 .line = reader_ ? reader_->line() : 0};
    }
    verdict.path = path_;
    verdict.seconds = stopwatch.seconds();
    return verdict;
  }

 private:
  LogVerdict best_reading() {
    std::optional<LogVerdict> best;
    for (;;) {
      reader_.emplace(path_, prepared_->names, request_.reading, prepared_->interface.timed);
      const Judgement judgement = follower_->follow(*reader_, rules_);
      if (!best) reader_->skip_rest();
      LogVerdict verdict = put_verdict(judgement, prepared_->interface);
      if (verdict.verdict == TestVerdict::pass || judgement.doubt.empty()) return verdict;
      if (!best || verdict.events >= best->events) best = std::move(verdict);
      const bool gave_up = judgement.kind == Judgement::Kind::given_up;
      if (!can_reread_ || ((gave_up || !make_room(judgement)) && !stop_splitting(judgement))) return *best;
    }
  }

  /// One state with unknowns may stand for more cases than there is room for.
  bool stop_splitting(const Judgement& judgement) {
    if (!judgement.has_cases || !judgement.too_many_states) return false;
    rules_.splits = false;
    return true;
  }

  bool make_room(const Judgement& judgement) {
    const bool more_states = judgement.too_many_states && rules_.most_states < request_.most_states;
    if (more_states) {
      rules_.most_states =
          std::min<std::uint64_t>(std::uint64_t{growth} * rules_.most_states, request_.most_states);
      rules_.most_overflows = std::max<std::uint64_t>(patience / rules_.most_states, 20);
    }
    return (!judgement.outgrown.empty() && import_again(judgement.outgrown)) || more_states;
  }

  bool import_again(const std::set<std::uint32_t>& outgrown) {
    if (++imports_ == most_imports) return false;
    import_.outgrown.insert(import_.outgrown.end(), outgrown.begin(), outgrown.end());
    std::unique_ptr<const Prepared> larger;
    try {
      larger = std::make_unique<Prepared>(request_, import_model(import_, judge_.sources_.sealed()));
    } catch (const InputError&) {
      return false;  // The importer has no more room to give, and the doubt stands.
    }
    own_follower_ = std::make_unique<LogFollower>(larger->watched);
    own_prepared_ = std::move(larger);
    prepared_ = own_prepared_.get();
    follower_ = own_follower_.get();
    return true;
  }

  const LogJudge& judge_;
  const VerdictRequest& request_;
  const std::string& path_;
  const Prepared* prepared_;
  LogFollower* follower_;
  ImportOptions import_;
  conformance::Rules rules_;
  bool can_reread_;
  int imports_ = 0;
  std::unique_ptr<const Prepared> own_prepared_;
  std::unique_ptr<LogFollower> own_follower_;
  std::optional<LogReader> reader_;
};

LogJudge::LogJudge(const VerdictRequest& request, Model model)
    : request_(request),
      sources_(RecordedSources::of(model)),
      prepared_(std::make_unique<Prepared>(request, std::move(model))) {}

LogJudge::~LogJudge() = default;

std::vector<LogVerdict> LogJudge::judge(std::span<const std::string> paths, std::uint32_t threads) const {
  std::vector<LogVerdict> verdicts(paths.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    LogFollower follower(prepared_->watched);
    for (std::size_t index = next++; index < paths.size(); index = next++)
      verdicts[index] = Reading(*this, follower, paths[index]).run();
  };
  const cpu_set_t cores = allowed_cores();
  const std::size_t wanted = threads != 0 ? threads : share_of_cores(cores, {&cores, 1});
  std::list<DeepThread> others;
  while (others.size() + 1 < std::min(wanted, paths.size())) others.emplace_back(work);
  if (!paths.empty()) work();
  for (DeepThread& other : others) other.finish();
  return verdicts;
}

}  // namespace trawl::testing
