#pragma once

#include "common/search/checkpoint.hpp"
#include "common/wire/message.hpp"
#include "common/wire/search.capnp.h"

namespace trawl {

// The parts of checkpoints, which also travel in other messages. Read them inside `read_message`.

void write(wire::Results::Builder out, const Results& results);
void write(wire::Segment::Builder out, const Segment& segment);
void write(wire::NodeRange::Builder out, const NodeRange& range);
void write(wire::WorkerFigures::Builder out, const WorkerFigures& figures);

Results read(wire::Results::Reader in);
Segment read(wire::Segment::Reader in);
NodeRange read(wire::NodeRange::Reader in);
WorkerFigures read(wire::WorkerFigures::Reader in);

/// Fills a list of one of the above from as many rows.
template <class List, class Rows>
void write_list(List list, const Rows& rows) {
  write_each(list, rows, [](auto out, const auto& row) { write(out, row); });
}

template <class List>
auto read_list(List list) {
  return read_each(list, [](auto in) { return read(in); });
}

}  // namespace trawl
