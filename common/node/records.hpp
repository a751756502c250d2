#pragma once

#include <span>

#include "common/node/node.hpp"

namespace trawl {

/// Walks records that lie end to end, giving a pointer to each.
template <class MaybeConstWord>
class Records {
 public:
  Records(RecordFormat format, std::span<MaybeConstWord> words) : format_(format), words_(words) {}

  struct Cursor {
    RecordFormat format;
    MaybeConstWord* at;
    MaybeConstWord* operator*() const { return at; }
    void operator++() { at += format.size(at); }
    bool operator!=(const Cursor& other) const { return at < other.at; }
  };
  [[nodiscard]] Cursor begin() const { return {format_, words_.data()}; }
  [[nodiscard]] Cursor end() const { return {format_, words_.data() + words_.size()}; }

 private:
  RecordFormat format_;
  std::span<MaybeConstWord> words_;
};

inline const Word* skip_records(RecordFormat format, const Word* record, std::uint64_t count) {
  if (!format.node.symbolic()) return record + count * (format.header_words + format.node.fixed_words);
  for (; count > 0; --count) record += format.size(record);
  return record;
}

inline std::uint64_t count_records(RecordFormat format, std::span<const Word> records) {
  if (!format.node.symbolic()) return records.size() / (format.header_words + format.node.fixed_words);
  std::uint64_t count = 0;
  for ([[maybe_unused]] const Word* record : Records(format, records)) ++count;
  return count;
}

}  // namespace trawl
