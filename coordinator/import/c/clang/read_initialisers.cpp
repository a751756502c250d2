// libclang shows initialiser lists as they are written, so designators and missing braces are resolved here.
#include <algorithm>
#include <utility>

#include "coordinator/import/c/clang/reader.hpp"

namespace trawl::c {
namespace {

bool is_aggregate(const Type& type) {
  return type.kind == Type::Kind::array || type.kind == Type::Kind::record;
}

void refuse(Expression& list, const char* what) {
  list.kind = Expression::Kind::unmodelled;
  list.text = what;
}

}  // namespace

ExpressionId Reader::initialiser(CXCursor cursor, TypeId type) {
  if (cursor.kind != CXCursor_InitListExpr) return expression(cursor);
  Expression list{
      .kind = Expression::Kind::list, .type = type, .position = start_of(cursor), .end = end_of(cursor)};
  fill_list(list, cursor, {.type = type});
  return add(std::move(list));
}

void Reader::fill_list(Expression& list, CXCursor cursor, const Field& whole) {
  const Nesting nesting = nest(list.position);
  const std::vector<CXCursor> items = children(cursor);
  if (program_[whole.type].kind == Type::Kind::handle) {
    for (const CXCursor item : items) {
      if (item.kind == CXCursor_InitListExpr) {
        fill_list(list, item, whole);
      } else if (evaluated(item).value_or(0) == 0) {
        continue;
      } else if (program_[whole.type].name == "pthread_mutex_t") {
        // Its kind is the only member that does not start as zero.
        list.operands.push_back(expression(item));
        list.parts.push_back(whole);
      } else {
        refuse(list, "a lock of a special kind");
      }
    }
    return;
  }
  std::vector<Level> levels{{whole.type, whole.offset}};
  for (const CXCursor item : items) {
    const bool is_designated =
        item.kind == CXCursor_UnexposedExpr && CLANG(getCursorType)(item).kind == CXType_Void;
    if (!is_designated) {
      place(list, item, levels);
      continue;
    }
    const std::vector<CXCursor> parts = children(item);
    const bool is_range = parts.size() > 2 && names_a_range(item, parts.back());
    levels.resize(1);
    if (is_range && parts.size() == 3) {
      const std::int64_t first = evaluated(parts[0]).value_or(0);
      const std::int64_t last = std::min<std::int64_t>(evaluated(parts[1]).value_or(-1), first + (1 << 16));
      for (std::int64_t index = first; index <= last; ++index) {
        levels = {{whole.type, whole.offset, static_cast<std::uint64_t>(index)}};
        place(list, parts.back(), levels);
      }
    } else if (!is_range && designate(std::span(parts).first(parts.size() - 1), levels)) {
      place(list, parts.back(), levels);
    } else {
      refuse(list, "this designator");
    }
  }
}

bool Reader::names_a_range(CXCursor designated, CXCursor value) const {
  const CXSourceRange range = CLANG(getRange)(CLANG(getRangeStart)(CLANG(getCursorExtent)(designated)),
                                              CLANG(getRangeStart)(CLANG(getCursorExtent)(value)));
  CXToken* tokens = nullptr;
  unsigned count = 0;
  CLANG(tokenize)(unit_, range, &tokens, &count);
  const bool found = std::ranges::any_of(std::span(tokens, count), [&](CXToken token) {
    return text_of(CLANG(getTokenSpelling)(unit_, token)) == "...";
  });
  CLANG(disposeTokens)(unit_, tokens, count);
  return found;
}

bool Reader::designate(std::span<const CXCursor> designators, std::vector<Level>& levels) {
  bool first = true;
  const auto choose = [&](std::uint64_t number) { levels.back().next = number; };
  const auto descend = [&] {
    if (std::exchange(first, false)) return true;
    const auto part = next_part(levels.back());
    if (part) levels.push_back({part->type, part->offset});
    return part.has_value();
  };
  for (const CXCursor designator : designators) {
    const std::string name = designator.kind == CXCursor_MemberRef ? spelling(designator) : "";
    if (designator.kind == CXCursor_MemberRef && (name.empty() || name.find('(') != std::string::npos))
      continue;
    if (!descend()) return false;
    if (name.empty()) {
      const auto index = evaluated(designator);
      if (!index || program_[levels.back().type].kind != Type::Kind::array) return false;
      choose(*index);
      continue;
    }
    const std::vector<std::size_t> path = path_to(levels.back().type, name);
    if (path.empty()) return false;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (i > 0) descend();
      choose(path[i]);
    }
  }
  return true;
}

std::optional<Field> Reader::next_part(Level& level) const {
  const Type& type = program_[level.type];
  const std::uint64_t number = level.next++;
  if (type.kind == Type::Kind::array) {
    if (number >= type.count) return std::nullopt;
    return Field{.type = type.target, .offset = level.offset + number * program_[type.target].size * 8};
  }
  if (type.kind != Type::Kind::record) {
    return number == 0 ? std::optional(Field{.type = level.type, .offset = level.offset}) : std::nullopt;
  }
  if (number >= type.fields.size()) return std::nullopt;
  if (type.is_union) level.next = type.fields.size();
  Field part = type.fields[number];
  part.offset += level.offset;
  return part;
}

void Reader::place(Expression& list, CXCursor value, std::vector<Level>& levels) {
  const ExpressionId id = value.kind == CXCursor_InitListExpr ? none<ExpressionId> : expression(value);
  const auto fills = [&](TypeId type) {
    if (program_[type].kind != Type::Kind::array) {
      return !is_aggregate(program_[type]) || program_[id].type == type;
    }
    return program_[program_.uncast(id)].kind == Expression::Kind::string &&
           program_[program_[type].target].is_integer();
  };
  std::optional<Field> part;
  if (id != none<ExpressionId> && levels.size() == 1 && program_[levels[0].type].kind == Type::Kind::array &&
      fills(levels[0].type)) {
    part = Field{.type = levels[0].type, .offset = levels[0].offset};  // A string in braces.
  }
  while (!part) {
    part = next_part(levels.back());
    if (!part && levels.size() == 1) return;  // One too many, which compilers ignore.
    if (!part) {
      levels.pop_back();
    } else if (id != none<ExpressionId> && !fills(part->type)) {
      levels.push_back({part->type, part->offset});
      part.reset();
    }
  }
  if (id == none<ExpressionId>) return fill_list(list, value, *part);
  list.operands.push_back(id);
  list.parts.push_back(*part);
}

}  // namespace trawl::c
