#pragma once

#include <vector>

#include "partition/mailbox.hpp"
#include "partition/transport.hpp"

namespace trawl {

/// The network of a search that has one worker: its lanes and the coordinator, in this process.
class LocalTransport : public Transport {
 public:
  explicit LocalTransport(std::uint32_t lanes) : topology_{{0, lanes}}, mailboxes_(lanes + 1) {}

  [[nodiscard]] const Topology& topology() const override { return topology_; }
  [[nodiscard]] std::uint32_t worker() const override { return 0; }
  [[nodiscard]] std::string name() const override { return "in process"; }

  void send(Address to, WordBuffer message) override { mailboxes_[to].put(std::move(message)); }
  std::optional<WordBuffer> receive(Address self) override { return mailboxes_[self].take(); }
  void wait(Address self, std::chrono::microseconds most) override;

 private:
  Topology topology_;
  std::vector<Mailbox> mailboxes_;
};

}  // namespace trawl
