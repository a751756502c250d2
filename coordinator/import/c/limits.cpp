#include "coordinator/import/c/limits.hpp"

#include <algorithm>
#include <utility>

#include "coordinator/import/doubts.hpp"

namespace trawl::c {
namespace {

std::uint32_t number_of(Limits::Key key) { return (1U << 30) + 8 * key.subject + index_of(key.kind); }

}  // namespace

Limits::Limits(Builder& builder, std::vector<std::uint32_t> outgrown)
    : build_(builder), outgrown_(std::move(outgrown)) {}

std::uint32_t Limits::times(Key key) const { return std::ranges::count(outgrown_, number_of(key)); }

std::uint64_t Limits::size(Key key, std::uint64_t first, std::uint64_t most) const {
  return std::min(first << std::min(times(key), 20U), most);
}

StmtId Limits::outgrow(Key key, const std::string& what) {
  return build_.fault(build_.site(SiteKind::outgrown, what, number_of(key)));
}

StmtId Limits::exceed(Key key, std::uint64_t size, std::uint64_t most, const std::string& what,
                      Position position) {
  const std::string reason = "more than " + std::to_string(size) + ' ' + what;
  return size < most ? outgrow(key, reason) : cut(reason, position);
}

// A cut writes to all threads, which would keep partial order from reducing the runs that never get there.
StmtId Limits::give_up(const std::string& reason, Position position) {
  return times({Kind::cuts}) == 0 ? outgrow({Kind::cuts}, reason) : cut(reason, position);
}

StmtId Limits::cut(std::string reason, Position position) {
  Model& model = build_.model();
  if (cut_ == none<VarId>) {
    cut_ = model.variables.add({.name = "cut", .range = {0, INT32_MAX}, .role = Role::internal});
    halt_ = build_.routine("halt");
  }
  if (position.file != none<FileId>) reason += " at " + model.sources.where(position);
  const std::int64_t number = std::ranges::find(reasons_, reason) - reasons_.begin();
  if (std::cmp_equal(number, reasons_.size())) reasons_.push_back(std::move(reason));
  return build_.sequence({build_.assign(cut_, build_.constant(number + 1)), build_.call(halt_),
                          build_.add({.kind = StmtKind::stop})});
}

StmtId Limits::doubt(const std::string& reason) {
  const auto [flag, added] = doubts_.try_emplace(reason);
  if (added) {
    flag->second = build_.model().variables.add({.name = "doubt", .range = {0, 1}, .role = Role::internal});
    add_doubt(build_.model(), reason, build_.convert(build_.load(flag->second), Sort::boolean));
  }
  return build_.assign(flag->second, build_.constant(1));
}

void Limits::finish(StmtId halt) {
  if (cut_ == none<VarId>) return;
  build_.model().routines[halt_].body = halt;
  for (std::int64_t number = 0; const std::string& reason : reasons_) {
    add_doubt(build_.model(), reason, build_.binary(Op::equal, build_.load(cut_), build_.constant(++number)));
  }
}

}  // namespace trawl::c
