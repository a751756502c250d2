#include "worker/search/loader.hpp"

#include <algorithm>

#include "common/node/records.hpp"
#include "worker/search/archivist.hpp"
#include "worker/search/plan.hpp"

namespace trawl {

Loader::Loader(const Start& start, Exchange& exchange, Frontier& frontier)
    : checkpoint_(*start.from),
      exchange_(exchange),
      frontier_(frontier),
      format_(record_format(start.job)),
      has_owners_(has_owners(start.job)),
      nodes_(start.folder, start.job, checkpoint_.segments),
      pending_(checkpoint_.frontier) {
  std::ranges::sort(pending_, {}, &NodeRange::first);
}

bool Loader::work() {
  const auto& segments = checkpoint_.segments;
  for (; segment_ < segments.size(); ++segment_, index_ = 0) {
    if (reader_of(segments[segment_], exchange_.lanes()) == exchange_.self() &&
        index_ < segments[segment_].nodes)
      break;
  }
  if (segment_ == segments.size()) return false;

  records_.clear();
  records_.append(nodes_.block(node_id(segment_, index_)).records.words());
  unexpanded_.clear();
  for (Word* record : Records(format_, std::span(records_.begin(), records_.end()))) {
    record[0] = static_cast<Word>(node_id(segment_, index_++));
    while (next_pending_ < pending_.size() &&
           static_cast<Word>(pending_[next_pending_].first) + pending_[next_pending_].count <= record[0]) {
      ++next_pending_;
    }
    if (next_pending_ < pending_.size() && pending_[next_pending_].first <= NodeId{record[0]}) {
      unexpanded_.append({record, format_.size(record)});
    }
  }
  frontier_.add(unexpanded_.words());
  if (has_owners_) exchange_.route(format_, records_.words());
  return true;
}

}  // namespace trawl
