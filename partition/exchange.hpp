#pragma once

#include <vector>

#include "partition/protocol.hpp"

namespace trawl {

/// One lane's traffic with the others: batching, back-pressure, the counts behind termination, and stealing.
class Exchange {
 public:
  /// What a lane sends itself goes straight to `self_recipient`.
  Exchange(Transport& transport, Address self, Recipient& self_recipient);

  [[nodiscard]] Address self() const { return self_; }
  [[nodiscard]] std::uint32_t lanes() const { return outboxes_.size(); }

  /// Later parcels carry `epoch`, and those from the outboxes are of `kind`. The outboxes must be empty.
  void begin(std::uint32_t epoch, Parcel::Kind kind);
  WordBuffer& outbox(Address to) { return outboxes_[to]; }
  /// Puts each record in the outbox of its node's owner.
  void route(RecordFormat format, std::span<const Word> records);
  /// From now on the bits `mask` of word `word` of a concrete node alone decide its owner.
  void own_by(std::uint32_t word, Word mask) { owning_ = {word, mask}; }
  /// Delivers this lane's own outbox, and sends the others that are large enough to be worth it.
  void send_full() { send_from(batch_words_); }
  void flush() { send_from(1); }
  void send(Address to, Parcel::Kind kind, std::span<const Word> words);

  /// Does the bookkeeping for an arrival. False if nothing else is to be done with it.
  bool accept(Address from, const Parcel& parcel);

  /// Some lane is far behind with this one's parcels: make no more for now.
  [[nodiscard]] bool congested() const { return congested_lanes_ > 0; }
  [[nodiscard]] std::uint64_t sent() const { return sent_; }
  [[nodiscard]] std::uint64_t received() const { return received_; }
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }

  /// Asks for work along lifelines (Saraswat et al. 2011): the lanes at distances 1, 2, 4 and so on each
  /// remember the request until they have nodes to spare. Nobody refuses, so idle lanes make no traffic.
  void ask_for_work();
  [[nodiscard]] bool has_thief() const { return !thieves_.empty(); }
  void lend(std::span<const Word> records);

 private:
  struct Peer {
    std::uint32_t parcels = 0;
    std::uint32_t receipts_due = 0;
    bool asked = false;
  };
  void send_from(std::size_t least_words);
  void post(Address to, const Parcel& parcel);

  Transport& transport_;
  Address self_;
  Recipient& self_recipient_;
  std::size_t batch_words_;
  std::uint32_t epoch_ = 0;
  Parcel::Kind kind_ = Parcel::Kind::candidates;
  std::vector<WordBuffer> outboxes_;
  WordBuffer own_;
  struct {
    std::uint32_t word = 0;
    Word mask = 0;
  } owning_;
  std::vector<Peer> peers_;
  std::vector<Address> thieves_;
  std::uint32_t congested_lanes_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
  std::uint64_t bytes_sent_ = 0;
};

}  // namespace trawl
