#include "partition/protocol.hpp"

#include "common/wire/protocol.capnp.h"
#include "common/wire/results_codec.hpp"

namespace trawl {
namespace {

Poll read_poll(wire::Poll::Reader in) {
  return {in.getEpoch(),    read_enum(in.getPhase(), Phase::exit),
          in.getArgument(), in.getPaused(),
          in.getSave(),     in.getBestRank(),
          in.getSaveGraph()};
}

Status read_status(wire::Status::Reader in) {
  Status status{.sent = in.getSent(),
                .received = in.getReceived(),
                .idle = in.getIdle(),
                .outgrown = in.getOutgrown(),
                .limited = in.getLimited(),
                .best_rank = in.getBestRank(),
                .states = in.getStates(),
                .edges = in.getEdges(),
                .frontier = in.getFrontier(),
                .unsettled = in.getUnsettled(),
                .alive = in.getAlive(),
                .figures = read(in.getFigures()),
                .fired = read_numbers<std::uint8_t>(in.getFired()),
                .error = from_text(in.getError())};
  if (in.hasSnapshot()) {
    const auto snapshot = in.getSnapshot();
    status.snapshot = {read(snapshot.getResults()), snapshot.getStored(), read_list(snapshot.getFrontier())};
  }
  return status;
}

Parcel read_parcel(wire::Parcel::Reader in) {
  const auto bytes = in.getWords();
  return {read_enum(in.getKind(), Parcel::Kind::steal),
          in.getEpoch(),
          in.getWantsReceipt(),
          {reinterpret_cast<const Word*>(bytes.begin()), bytes.size() / sizeof(Word)}};
}

}  // namespace

WordBuffer encode(Address from, const Poll& poll) {
  return write_message<wire::Message>([&](wire::Message::Builder message) {
    message.setSender(from);
    auto out = message.initPoll();
    out.setEpoch(poll.epoch);
    out.setPhase(static_cast<std::uint8_t>(poll.phase));
    out.setArgument(poll.argument);
    out.setPaused(poll.paused);
    out.setSave(poll.save);
    out.setBestRank(poll.best_rank);
    out.setSaveGraph(poll.save_graph);
  });
}

WordBuffer encode(Address from, const Status& status) {
  return write_message<wire::Message>([&](wire::Message::Builder message) {
    message.setSender(from);
    auto out = message.initStatus();
    out.setSent(status.sent);
    out.setReceived(status.received);
    out.setIdle(status.idle);
    out.setOutgrown(status.outgrown);
    out.setLimited(status.limited);
    out.setBestRank(status.best_rank);
    out.setStates(status.states);
    out.setEdges(status.edges);
    out.setFrontier(status.frontier);
    out.setUnsettled(status.unsettled);
    out.setAlive(status.alive);
    write(out.initFigures(), status.figures);
    write_numbers(out.initFired(status.fired.size()), status.fired);
    out.setError(to_text(status.error));
    if (!status.snapshot) return;
    auto snapshot = out.initSnapshot();
    write(snapshot.initResults(), status.snapshot->results);
    snapshot.setStored(status.snapshot->stored);
    write_list(snapshot.initFrontier(status.snapshot->frontier.size()), status.snapshot->frontier);
  });
}

WordBuffer encode(Address from, const Parcel& parcel) {
  return write_message<wire::Message>([&](wire::Message::Builder message) {
    message.setSender(from);
    auto out = message.initParcel();
    out.setKind(static_cast<std::uint8_t>(parcel.kind));
    out.setEpoch(parcel.epoch);
    out.setWantsReceipt(parcel.wants_receipt);
    if (parcel.words.empty()) return;
    // A segment of its own, so that the words are copied only once.
    const capnp::Data::Reader bytes(reinterpret_cast<const kj::byte*>(parcel.words.data()),
                                    parcel.words.size_bytes());
    out.adoptWords(capnp::Orphanage::getForMessageContaining(out).referenceExternalData(bytes));
  });
}

void Recipient::deliver(std::span<const Word> message) {
  read_message<wire::Message>(message, [&](wire::Message::Reader in) {
    if (in.isPoll()) on_poll(read_poll(in.getPoll()));
    if (in.isStatus()) on_status(in.getSender(), read_status(in.getStatus()));
    if (in.isParcel()) on_parcel(in.getSender(), read_parcel(in.getParcel()));
  });
}

}  // namespace trawl
