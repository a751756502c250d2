#pragma once

#include <optional>
#include <vector>

#include "partition/protocol.hpp"

namespace trawl {

/// Tells when no lane has work and no parcel is under way, by Mattern's four counters.
///
/// One wave of answers is not enough: a lane may answer, then take a parcel and send another, and the sums
/// can still agree. If the next wave shows the same sums, no lane did anything between its two answers, so
/// all were idle at once when that wave was sent.
class Quiescence {
 public:
  /// Takes a whole wave of answers.
  bool quiet_after(const std::vector<Status>& wave) {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    bool idle = true;
    for (const Status& status : wave) {
      sent += status.sent;
      received += status.received;
      idle = idle && status.idle;
    }
    const auto before =
        std::exchange(balanced_at_, idle && sent == received ? std::optional(sent) : std::nullopt);
    return balanced_at_ && balanced_at_ == before;
  }

  /// The last wave looked quiet, so the next should follow at once.
  [[nodiscard]] bool suspected() const { return balanced_at_.has_value(); }

  /// To be called when a poll gives the lanes new orders.
  void forget() { balanced_at_.reset(); }

 private:
  std::optional<std::uint64_t> balanced_at_;
};

}  // namespace trawl
