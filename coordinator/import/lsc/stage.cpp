#include "coordinator/import/lsc/stage.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::lsc {

Stage::Stage(Builder& builder, const Charts& all, Setup choices)
    : b(builder), charts(all), setup(std::move(choices)), zones(all, setup.sets) {
  Model& model = b.model();
  for (const std::vector<std::string>& names : charts.enumerations) {
    Enumeration enumeration;
    for (const std::string& name : names) enumeration.names.emplace(enumeration.names.size(), name);
    enumerations.push_back(model.enumerations.add(std::move(enumeration)));
  }
  for (const Global& global : charts.variables) {
    if (const auto own = setup.globals.find(globals.size()); own != setup.globals.end()) {
      globals.push_back(own->second);
      continue;
    }
    globals.push_back(model.variables.add(
        {.name = global.name,
         .sort = global.type.sort,
         .range = global.type.sort == Sort::boolean ? Range{0, 1} : global.type.range.join({0, 0}),
         .enumeration = enumeration(global.type),
         .position = global.position}));
  }
  const auto scratch = [&](const std::string& name, Sort sort, Range range) {
    return model.variables.add({.name = name,
                                .sort = sort,
                                .range = sort == Sort::boolean ? Range{0, 1} : range,
                                .role = Role::scratch});
  };
  if (charts.timed()) {
    now = model.variables.add({.name = "Time", .sort = Sort::rational});
    earlier = scratch("earlier time", Sort::rational, {});
  }
  for (const Message& message : charts.messages) {
    Registers& own = registers.emplace_back();
    while (own.sets.size() < message.dimensions.size())
      own.sets.push_back(scratch(message.name + " instances", Sort::integer, zones.range()));
    for (const Type& type : message.parameters)
      own.arguments.push_back(scratch(message.name + " argument", type.sort, {}));
  }
}

EnumId Stage::enumeration(const Type& type) const {
  return type.enumeration == absent ? none<EnumId> : enumerations[type.enumeration];
}

std::size_t Stage::times_outgrown(std::size_t key) const {
  return std::ranges::count(setup.outgrown, setup.first_key + key);
}

StmtId Stage::outgrow(std::size_t key) const {
  return b.fault(b.site(SiteKind::outgrown, "the model needs more room", setup.first_key + key));
}

Slots Stage::slots(const std::string& name, std::size_t key, std::uint32_t most, Position position) const {
  // One more than `most`, since an event makes its new copy before it ends old ones.
  std::uint32_t room = 2;
  for (std::size_t times = times_outgrown(key); times > 0; --times) {
    if (room > most && setup.crowded == none<StmtId>)
      b.model().sources.fail(position, fmt::format("more than {} copies of {} are live at once", most, name));
    room = std::min(room + (room + 1) / 2, most + 1);
  }
  b.at(position);
  return {b, name, room, room > most && setup.crowded != none<StmtId> ? setup.crowded : outgrow(key)};
}

StmtId Stage::tick() const {
  if (now == none<VarId>) return b.skip();
  return b.sequence({b.assign(earlier, b.load(now)), b.fresh(now),
                     b.assume(b.binary(Op::less_equal, b.load(earlier), b.load(now)))});
}

ExprId Stage::value(const Expression& expression) const {
  return lower(b, expression, [&](const Expression& leaf) {
    return b.load(leaf.kind == Expression::Kind::time ? now : globals[leaf.id]);
  });
}

ExprId Stage::within(ExprId value, const Type& type) const {
  if (!type.range.bounded()) return b.boolean(true);
  return b.all({b.binary(Op::less_equal, b.constant(type.range.low), value),
                b.binary(Op::less_equal, value, b.constant(type.range.high))});
}

}  // namespace trawl::lsc
