#include "common/errors.hpp"
#include "coordinator/cli/run_command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/import/against/against.hpp"
#include "worker/search/swarm.hpp"

namespace trawl {
namespace {

class Check final : public RunCommand {
 public:
  void declare(Options& options) override {
    declare_model(options, request_.import);
    declare_search(options, request_);
    options.group("Properties");
    options.add({"--against", "FILE",
                 "Check these charts or sequence diagrams, not the model's properties; repeatable"},
                Options::Times::any, [this](const std::string& path) {
                  if (!against::holds_scenarios(path))
                    throw InputError("expected charts (.lsc) or sequence diagrams (.puml, .uml)");
                  request_.import.more_paths.push_back(path);
                });
    options.flag("--keep-going", "Find each distinct violation, not only the first", request_.keep_going);
    options.group("Search");
    options.flag("--quick", "Five rounds of randomly pruned search; proves only small models", quick_);
    options.flag("--swarm", "Varied bitstate searches until --time is up; proves nothing", request_.swarm);
    declare_run(options);
  }

 private:
  RunReport drive(const Session& session) override {
    if (quick_ && request_.swarm) throw InputError("trawl: error: choose one of --quick and --swarm");
    if (quick_) {
      request_.first_round = 1;
      request_.last_round = default_rounds;
    }
    if (request_.prunes() && steers_the_search()) {
      throw InputError(
          "trawl: error: --quick and --swarm choose their own orders and limits, and stop at a violation; "
          "they take no "
          "--keep-going, --shortest, --order, --depth, --max-* or condition on states");
    }
    return start_run(request_, session);
  }

  [[nodiscard]] bool steers_the_search() const {
    const Request& r = request_;
    return r.keep_going || r.shortest || r.until_covered || !r.order.empty() ||
           std::min({r.max_depth, r.max_steps, r.max_nodes, r.max_width}) != unlimited ||
           r.observe.size() + r.reach.size() + r.avoid.size() + r.prefer.size() > 0;
  }

  bool quick_ = false;
  Request request_{.command = "check"};
};

}  // namespace

NamedCommand check_command() {
  return {"check", "Decide safety and every property that the model states", std::make_unique<Check>()};
}

}  // namespace trawl
