#pragma once

#include "common/model/model.hpp"
#include "common/wire/message.hpp"
#include "common/wire/model.capnp.h"

namespace trawl {

void write(wire::Model::Builder out, const Model& model);
/// Throws Failure if an id lies outside its table.
Model read(wire::Model::Reader in);

void write_counts(capnp::List<wire::Count>::Builder out, const std::map<std::string, std::uint64_t>& counts);
std::map<std::string, std::uint64_t> read_counts(capnp::List<wire::Count>::Reader in);

/// The id of one of `rows` rows, or none.
template <class Id>
Id read_id(std::uint32_t raw, std::uint32_t rows) {
  if (raw >= rows && Id{raw} != none<Id>) fail_to_decode("an id lies outside its table");
  return Id{raw};
}

template <class Id>
std::vector<Id> read_ids(capnp::List<std::uint32_t>::Reader list, std::uint32_t rows) {
  return read_each(list, [rows](std::uint32_t raw) { return read_id<Id>(raw, rows); });
}

}  // namespace trawl
