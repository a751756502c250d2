#include <cstring>

#include "common/node/records.hpp"
#include "worker/filters/built_in.hpp"

namespace trawl {
namespace {

/// Counts the nodes at each depth, and expands none that is too deep for the limit or for a shorter witness.
class DepthFilter final : public Filter {
 public:
  explicit DepthFilter(FilterContext& context) : context_(context) {}

  void admitted(std::span<const Word> records, bool /*again*/) override {
    auto& counts = context_.results.per_depth;
    for (const Word* record : Records(context_.format, records)) {
      if (counts.size() <= record[1]) counts.resize(record[1] + 1);
      ++counts[record[1]];
    }
  }

  void select(std::vector<Parent>& parents) override {
    const SearchOptions& options = context_.job.options;
    const std::uint64_t bound =
        std::min(options.max_depth, options.shortest ? context_.best_rank : unlimited);
    std::erase_if(parents, [&](const Parent& parent) { return record_of(parent.label)[1] >= bound; });
  }

 private:
  FilterContext& context_;
};

class WidthFilter final : public Filter {
 public:
  WidthFilter(FilterContext& context, std::uint64_t width) : context_(context), width_(width) {}

  void inspect(Expansion& expansion) override {
    const RecordFormat labelled{context_.format.node};
    Word* kept = expansion.children.begin();
    Word parent = 0;
    std::uint64_t siblings = 0;
    for (const Word* child = kept; child != expansion.children.end();) {
      const std::uint32_t size = labelled.size(child);
      siblings = std::exchange(parent, child[0]) == child[0] ? siblings + 1 : 1;
      if (siblings <= width_) {
        std::memmove(kept, child, size * sizeof(Word));
        kept += size;
      } else {
        --expansion.child_count;
        ++context_.results.counters["open.the width limit"];
      }
      child += size;
    }
    expansion.children.end_at(kept);
  }

 private:
  FilterContext& context_;
  std::uint64_t width_;
};

}  // namespace

std::unique_ptr<Filter> make_depth_filter(FilterContext& context) {
  return std::make_unique<DepthFilter>(context);
}

std::unique_ptr<Filter> make_width_filter(FilterContext& context,
                                          const std::vector<std::int64_t>& arguments) {
  return std::make_unique<WidthFilter>(context, arguments.at(0));
}

}  // namespace trawl
