#include <fmt/core.h>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/query_report.hpp"

namespace trawl {
namespace {

class Query final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"RUN", "", "The name or folder of a run (default: the latest in the store)"}, name_);
    options.group("Questions, each repeatable");
    ask(options, Question::Kind::observe, "Count the stored states where it can hold, with a trace to one");
    ask(options, Question::Kind::reach, "Show a trace to a state where it can hold");
    ask(options, Question::Kind::invariant, "Decide whether it holds in every state");
    options.group("Store and output");
    declare_store(options, store_);
    declare_json(options, json_);
  }

  ExitStatus run() override {
    if (questions_.empty()) throw InputError("trawl: error: query needs --observe, --reach or --invariant");
    const QueryReport report = query_run(StoredRun::open(store_, name_), questions_, !json_);
    fmt::print("{}", json_ ? query_json(report) : query_text(report));
    if (std::ranges::count(report.replies, "violated", verdict_of) > 0) return ExitStatus::violated;
    return std::ranges::all_of(report.replies, &Reply::settled) ? ExitStatus::done : ExitStatus::unknown;
  }

 private:
  void ask(Options& options, Question::Kind kind, const std::string& help) {
    options.add({"--" + name_of(kind), "EXPR", help}, Options::Times::any,
                [this, kind](const std::string& text) {
                  questions_.push_back({kind, text});
                });
  }

  std::string name_;
  std::string store_ = default_store;
  std::vector<Question> questions_;
  bool json_ = false;
};

}  // namespace

NamedCommand query_command() {
  return {"query", "Ask new questions of the states that a run has stored", std::make_unique<Query>()};
}

}  // namespace trawl
