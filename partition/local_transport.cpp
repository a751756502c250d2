#include "partition/local_transport.hpp"

#include <thread>

namespace trawl {

void LocalTransport::wait(Address self, std::chrono::microseconds most) {
  Mailbox& mailbox = mailboxes_[self];
  // The coordinator has no core of its own: what it spins, a lane loses.
  const auto spin =
      std::min(most, self == topology_.coordinator() ? std::chrono::microseconds(0) : spin_time);
  const auto spin_end = std::chrono::steady_clock::now() + spin;
  while (mailbox.empty() && std::chrono::steady_clock::now() < spin_end) std::this_thread::yield();
  if (mailbox.empty() && most > spin) mailbox.sleep(most - spin);
}

}  // namespace trawl
