#include "coordinator/export/chart.hpp"

#include <algorithm>
#include <deque>

#include "coordinator/export/stories.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

using Kind = Chart::Row::Kind;

class ChartMaker {
 public:
  explicit ChartMaker(const Model& model) : model_(model) {}

  Chart make(const Story& story) {
    const auto signals = [](const Scene& scene) {
      return std::ranges::any_of(scene.actions, [](const Action& action) { return !action.signals.empty(); });
    };
    has_messages_ = std::ranges::any_of(story.scenes, signals);
    for (const Scene& scene : story.scenes) {
      if (scene.step > step_ + 1) add(Kind::gap, 0, counted(scene.step - step_ - 1, "step") + " left out");
      step_ = scene.step;
      if (step_ == story.cycle_start) add(Kind::cycle, 0, "repeats for ever");
      for (std::size_t i = 0; i < scene.actions.size(); ++i) {
        if (scene.left_out > 0 && i == scene.actions.size() / 2) {
          add(Kind::gap, 0, counted(scene.left_out, "transition") + " left out");
        }
        add_action(scene.actions[i]);
      }
      // The receiver of a rendezvous may be logged before its sender.
      for (const auto& [signal, lifeline] : std::exchange(early_, {})) {
        if (!deliver(*signal, lifeline)) add(Kind::note, lifeline, signal_text(model_, *signal, true));
      }
    }
    if (chart_.lifelines.empty()) lifeline_of(none<MachineId>);
    return std::move(chart_);
  }

 private:
  void add(Kind kind, std::size_t lifeline, const std::string& text, std::size_t sender = 0) {
    constexpr std::size_t text_limit = 48;
    chart_.rows.push_back({kind, step_, one_line(text, text_limit), lifeline, sender, chart_.rows.size()});
  }

  std::size_t lifeline_named(const std::string& name) {
    const auto [entry, is_new] = lifelines_.try_emplace(name, chart_.lifelines.size());
    if (is_new) chart_.lifelines.push_back(one_line(name, 40));
    return entry->second;
  }
  std::size_t lifeline_of(MachineId id) {
    return lifeline_named(id == none<MachineId> ? model_.name : model_.machines[id].name);
  }

  void add_action(const Action& action) {
    const bool fired = action.transition != none<TransitionId>;
    const MachineId machine = fired ? model_.transitions[action.transition].machine : none<MachineId>;
    for (const Signal& signal : action.signals) {
      const MachineId owner = model_.events[signal.event].machine;
      add_signal(signal, lifeline_of(machine == none<MachineId> ? owner : machine));
    }
    if (!action.printed.empty()) {
      add(Kind::note, lifeline_of(machine), action.printed);
    } else if (fired && action.signals.empty() && (!has_messages_ || !action.changes.empty())) {
      add(Kind::note, lifeline_of(machine), label_text(model_, action));
    }
    for (const SiteId site : action.findings)
      add(Kind::fault, lifeline_of(machine), model_.sites[site].message);
  }

  void add_signal(const Signal& signal, std::size_t lifeline) {
    const std::string text = signal_text(model_, signal, false);
    switch (model_.events[signal.event].kind) {
      case EventKind::input: return add(Kind::message, lifeline, text, lifeline_named("(environment)"));
      case EventKind::output: return add(Kind::message, lifeline_named("(environment)"), text, lifeline);
      case EventKind::send:
        in_flight_[signal.link].push_back({chart_.rows.size(), &signal});
        return add(Kind::send, lifeline, text);
      default:
        if (!deliver(signal, lifeline)) early_.emplace_back(&signal, lifeline);
    }
  }

  /// Pairs a receive with the oldest send of the same values, else with the oldest on its queue.
  bool deliver(const Signal& signal, std::size_t lifeline) {
    constexpr std::ptrdiff_t max_lookahead = 256;
    std::deque<Sent>& queue = in_flight_[signal.link];
    if (queue.empty()) return false;
    const auto last = queue.begin() + std::min(std::ssize(queue), max_lookahead);
    auto sent =
        std::find_if(queue.begin(), last, [&](const Sent& s) { return s.signal->values == signal.values; });
    if (sent == last) sent = queue.begin();
    Chart::Row message = chart_.rows[sent->row];
    chart_.rows[sent->row].received = true;
    // With nothing in between, the send needs no row of its own.
    if (sent->row + 1 == chart_.rows.size()) chart_.rows.pop_back();
    chart_.rows.push_back({Kind::message, step_, message.text, lifeline, message.lifeline, sent->row});
    queue.erase(sent);
    return true;
  }

  struct Sent {
    std::size_t row;
    const Signal* signal;
  };

  const Model& model_;
  Chart chart_;
  bool has_messages_ = false;
  std::size_t step_ = 0;
  std::map<std::string, std::size_t> lifelines_;
  std::map<std::string, std::deque<Sent>> in_flight_;
  std::vector<std::pair<const Signal*, std::size_t>> early_;
};

}  // namespace

Chart chart_of(const Model& model, const Story& story, const std::string& caption) {
  Chart chart = ChartMaker(model).make(story);
  chart.caption = one_line(caption);
  return chart;
}

}  // namespace trawl
