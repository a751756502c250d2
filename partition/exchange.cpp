#include "partition/exchange.hpp"

#include <algorithm>
#include <cstring>

#include "common/node/records.hpp"
#include "partition/ownership.hpp"

namespace trawl {
namespace {

constexpr std::uint32_t parcels_per_receipt = 16;
constexpr std::uint32_t max_receipts_due = 8;

}  // namespace

Exchange::Exchange(Transport& transport, Address self, Recipient& self_recipient)
    : transport_(transport),
      self_(self),
      self_recipient_(self_recipient),
      batch_words_(std::clamp<std::size_t>((1 << 17) / transport.topology().lanes(), 256, 4096)),
      outboxes_(transport.topology().lanes()),
      peers_(transport.topology().lanes()) {}

void Exchange::begin(std::uint32_t epoch, Parcel::Kind kind) {
  epoch_ = epoch;
  kind_ = kind;
}

void Exchange::route(RecordFormat format, std::span<const Word> records) {
  const std::uint32_t count = lanes();
  if (count == 1) return outboxes_[0].append(records);
  WordBuffer* const outboxes = outboxes_.data();
  if (owning_.mask != 0) {
    for (const Word* record : Records(format, records)) {
      const Word part = record[format.header_words + owning_.word] & owning_.mask;
      outboxes[owner_of(hash_words(&part, 1), count)].append({record, format.size(record)});
    }
    return;
  }
  with_width(format.has_depth() ? 0 : format.node.fixed_words, [&](auto width) {
    if constexpr (width() == 0) {
      for (const Word* record : Records(format, records)) {
        const Word hash = hash_words(format.node.key(record + format.header_words));
        outboxes[owner_of(hash, count)].append({record, format.size(record)});
      }
    } else {
      constexpr std::size_t size = width() + 1;
      for (const Word *record = records.data(), *end = record + records.size(); record != end;
           record += size) {
        WordBuffer& outbox = outboxes[owner_of(hash_words(record + 1, width()), count)];
        Word* const copy = outbox.room(size);
        std::memcpy(copy, record, size * sizeof(Word));
        outbox.end_at(copy + size);
      }
    }
  });
}

void Exchange::send_from(std::size_t least_words) {
  // Taking in a parcel may fill the outboxes again, this one included.
  while (!outboxes_[self_].empty()) {
    std::swap(own_, outboxes_[self_]);
    self_recipient_.on_parcel(self_, {kind_, epoch_, false, own_.words()});
    own_.clear();
  }
  for (Address to = 0; to < lanes(); ++to) {
    if (outboxes_[to].size() < least_words) continue;
    send(to, kind_, outboxes_[to].words());
    outboxes_[to].clear();
  }
}

void Exchange::post(Address to, const Parcel& parcel) {
  WordBuffer message = encode(self_, parcel);
  bytes_sent_ += message.size() * sizeof(Word);
  transport_.send(to, std::move(message));
}

void Exchange::send(Address to, Parcel::Kind kind, std::span<const Word> words) {
  if (to == self_) return self_recipient_.on_parcel(self_, {kind, epoch_, false, words});
  Peer& peer = peers_[to];
  const bool wants_receipt = ++peer.parcels % parcels_per_receipt == 0;
  if (wants_receipt && ++peer.receipts_due == max_receipts_due) ++congested_lanes_;
  ++sent_;
  post(to, {kind, epoch_, wants_receipt, words});
}

bool Exchange::accept(Address from, const Parcel& parcel) {
  if (from == self_) return true;
  if (parcel.kind == Parcel::Kind::receipt) {
    if (peers_[from].receipts_due-- == max_receipts_due) --congested_lanes_;
    return false;
  }
  if (parcel.kind == Parcel::Kind::steal) {
    thieves_.push_back(from);
    return false;
  }
  ++received_;
  if (parcel.kind == Parcel::Kind::loan) peers_[from].asked = false;
  if (parcel.wants_receipt) post(from, {Parcel::Kind::receipt});
  return true;
}

void Exchange::ask_for_work() {
  for (std::uint32_t distance = 1; distance < lanes(); distance *= 2) {
    const Address victim = (self_ + distance) % lanes();
    if (!std::exchange(peers_[victim].asked, true)) post(victim, {Parcel::Kind::steal});
  }
}

void Exchange::lend(std::span<const Word> records) {
  send(thieves_.front(), Parcel::Kind::loan, records);
  thieves_.erase(thieves_.begin());
}

}  // namespace trawl
