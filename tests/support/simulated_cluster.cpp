#include "tests/support/simulated_cluster.hpp"

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "coordinator/run/conductor.hpp"
#include "storage/search_folder.hpp"
#include "worker/search/lane.hpp"

namespace trawl::testing {
namespace {

constexpr double turn_seconds = 1e-4;
constexpr double never = 1e30;

/// The network, and the agenda of who acts next.
class Network final : public Transport {
 public:
  explicit Network(const Simulation& simulation)
      : random_(simulation.seed), mail_(simulation.workers + 1), due_(simulation.workers + 1, never) {
    topology_.first_lane.resize(simulation.workers + 1);
    std::iota(topology_.first_lane.begin(), topology_.first_lane.end(), 0);
  }

  [[nodiscard]] const Topology& topology() const override { return topology_; }
  [[nodiscard]] std::uint32_t worker() const override { return 0; }
  [[nodiscard]] std::string name() const override { return "simulated"; }
  void wait(Address /*self*/, std::chrono::microseconds /*most*/) override {}

  void send(Address to, WordBuffer message) override {
    if (to == topology_.coordinator() || acting_ == topology_.coordinator())
      coordinator_bytes += message.size() * 8;
    const double delay =
        std::exponential_distribution(1 / turn_seconds)(random_) * (random_() % 50 == 0 ? 20 : 1);
    mail_[to].emplace(now + delay, std::move(message));
    wake(to, now + delay);
  }

  std::optional<WordBuffer> receive(Address self) override {
    auto& mail = mail_[self];
    if (mail.empty() || mail.begin()->first > now) return std::nullopt;
    return std::move(mail.extract(mail.begin()).mapped());
  }

  Address next() {
    std::tie(now, acting_) = agenda_.extract(agenda_.begin()).value();
    due_[acting_] = never;
    return acting_;
  }

  /// The one acting is busy for `seconds`, and then sleeps until `alarm` or its next message.
  void end_turn(double seconds, double alarm) {
    busy_until_[acting_] = now + seconds;
    wake(acting_, std::min(alarm, mail_[acting_].empty() ? never : mail_[acting_].begin()->first));
  }

  void wake(Address address, double time) {
    time = std::max(time, busy_until_[address]);
    if (time >= due_[address]) return;
    agenda_.erase({due_[address], address});
    agenda_.emplace(due_[address] = time, address);
  }

  double now = 0;
  std::uint64_t coordinator_bytes = 0;

 private:
  Topology topology_;
  std::mt19937_64 random_;
  std::vector<std::multimap<double, WordBuffer>> mail_;
  std::vector<double> due_;
  std::map<Address, double> busy_until_;
  std::set<std::pair<double, Address>> agenda_;
  Address acting_ = 0;
};

}  // namespace

SimulationResult simulate(const Start& start, const Simulation& simulation) {
  // One database stands for those of all workers: hundreds would take longer to make than the search.
  const auto store = create_node_database(std::filesystem::path(start.folder) / database_name(start, 0),
                                          record_format(start.job));
  const auto shared_store = [&](Checkpoint checkpoint) {
    for (Segment& segment : std::span(checkpoint.segments).last(simulation.workers)) {
      segment.database = database_name(start, 0);
    }
    return checkpoint;
  };
  Network network(simulation);
  const StepperFactory steppers(start.job.model, start.job.options.merge);
  std::vector<std::unique_ptr<Lane>> lanes;
  lanes.reserve(simulation.workers);
  for (Address lane = 0; lane < simulation.workers; ++lane) {
    lanes.push_back(
        std::make_unique<Lane>(Workshop{start, network, steppers, *store, simulation.bytes_per_lane}, lane));
  }
  Conductor conductor(start, network, [&](const Checkpoint& checkpoint) {
    SearchFolder(start.folder).commit(shared_store(checkpoint));
  });

  SimulationResult result;
  network.wake(simulation.workers, 0);
  for (; result.turns < simulation.crash_after && !conductor.result(); ++result.turns) {
    const Address actor = network.next();
    if (actor == simulation.workers) {
      network.end_turn(turn_seconds / 10, conductor.work(network.now));
    } else {
      const bool busy = lanes[actor]->work();
      network.end_turn(turn_seconds * (actor % 7 == 1 ? simulation.slowness : 1), busy ? network.now : never);
    }
  }
  if (conductor.result()) result.end = SearchFolder(start.folder).latest();
  result.seconds = network.now;
  result.coordinator_bytes = network.coordinator_bytes;
  return result;
}

}  // namespace trawl::testing
