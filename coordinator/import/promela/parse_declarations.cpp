#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "coordinator/import/promela/parser.hpp"

namespace trawl::promela {
namespace {

constexpr std::uint32_t max_capacity = 32767;

constexpr auto basic_types = std::to_array<std::pair<std::string_view, Scalar>>({
    {"bit", {.bits = 1}},
    {"bool", {.kind = Scalar::Kind::boolean, .bits = 1}},
    {"byte", {}},
    {"pid", {}},
    {"unsigned", {}},
    {"short", {.bits = 16, .is_signed = true}},
    {"int", {.bits = 32, .is_signed = true}},
    {"mtype", {.kind = Scalar::Kind::mtype}},
    {"chan", {.kind = Scalar::Kind::channel}},
});

const Scalar* basic_type(std::string_view name) {
  for (const auto& [spelling, scalar] : basic_types) {
    if (spelling == name) return &scalar;
  }
  return nullptr;
}

}  // namespace

bool Parser::at_type(std::size_t ahead) const {
  const std::string_view word = in_.peek(ahead).text;
  return basic_type(word) != nullptr || record_names_.contains(word);
}

bool Parser::at_declaration() const {
  return at_type() || in_.is("hidden") || in_.is("show") || in_.is("local");
}

Parser::Type Parser::type() {
  if (!at_type()) in_.expected("a type");
  const std::string_view word = in_.take().text;
  const Scalar* basic = basic_type(word);
  if (basic == nullptr) return {.record = record_names_[word]};
  Type result{.scalar = *basic, .needs_width = word == "unsigned"};
  if (word == "mtype") result.scalar.mtype = mtype_kind();
  return result;
}

std::uint32_t Parser::mtype_kind() {
  if (!in_.accept(":")) return 0;
  const auto [kind, added] = mtype_kinds_.emplace(name("the name of an mtype").text, program_->mtypes.size());
  if (added) program_->mtypes.emplace_back();
  return kind->second;
}

void Parser::declaration(Sequence& steps) {
  const bool hidden = in_.accept("hidden");
  if (!hidden && !in_.accept("show")) in_.accept("local");
  const std::size_t after_type = in_.is(":", 1) ? 3 : 1;
  if (in_.is("mtype") && (in_.is("=", after_type) || in_.is("{", after_type))) return mtype_definition();
  if (process_ != none<ProcessId> && process().kind != Process::Kind::proctype) {
    fail(in_.position(), "a claim or a trace cannot declare variables");
  }
  const Type declared = type();
  do {
    const std::size_t start = in_.mark();
    Declarator variable = declarator(declared);
    for (Leaf& leaf : variable.leaves) leaf.hidden |= hidden;
    if (leading_) {
      declare(std::move(variable));
    } else {
      declaration_step(std::move(variable), in_.text_since(start), steps);
    }
  } while (in_.accept(","));
}

Parser::Declarator Parser::declarator(const Type& type) {
  Declarator result{.name = in_record_ ? name("the name of a field") : new_name("the name of a variable"),
                    .member = {.record = type.record}};
  Scalar scalar = type.scalar;
  if (type.needs_width) {
    in_.expect(":");
    const Expression width = (*program_)[primary()];
    if (width.kind != Expression::Kind::constant || width.value < 1 || width.value > 31) {
      fail(width.position, "an unsigned variable has 1 to 31 bits");
    }
    scalar.bits = width.value;
  } else if (in_.is("[")) {
    result.member.length = size("array size", 1, max_cells);
    scalar.bits = std::max(scalar.bits, 8);  // Spin keeps arrays of bits in bytes.
  }

  const std::uint32_t length = result.member.length;
  if (type.record == no_record) {
    Leaf leaf{.type = scalar, .period = std::max(length, 1U)};
    if (in_.accept("=")) initialiser(leaf);
    result.leaves = {std::move(leaf)};
  } else {
    result.leaves = records_[type.record].leaves;
  }
  for (Leaf& leaf : result.leaves) {
    const std::uint64_t slots = leaf.channel ? leaf.channel->capacity * leaf.channel->fields.size() + 1 : 1;
    // What surrounds a leaf takes room too, and typedefs can double the leaves with each line.
    cells_ += std::uint64_t{leaf.cells()} * std::max(length, 1U) * slots + leaf.dimensions.size() +
              leaf.records.size();
    check_nesting(std::ranges::count(leaf.name, '.'), max_code_nesting, "types", model_->sources,
                  result.name.position);
    if (cells_ > max_cells) {
      fail(result.name.position, fmt::format("the declarations hold more than {} values", max_cells));
    }
    leaf.name = fmt::format("{}{}{}", result.name.text, length > 0 ? "[]" : "", leaf.name);
    if (length > 0) leaf.dimensions.insert(leaf.dimensions.begin(), length);
    leaf.position = result.name.position;
  }
  return result;
}

void Parser::initialiser(Leaf& leaf) {
  const Position position = in_.position();
  if (in_.is("[")) {
    if (leaf.type.kind != Scalar::Kind::channel) fail(position, "only a 'chan' can be given a buffer");
    if (!leading_) fail(position, "a channel must be declared before the first statement of its process");
    leaf.channel = channel_type();
  } else if (in_.accept("{")) {
    do {
      leaf.initial.push_back(enclosed_expression());
    } while (in_.accept(","));
    in_.expect("}");
    if (leaf.initial.size() > leaf.period) {
      warn(position, "there are more values than elements; the rest are not used");
      leaf.initial.resize(leaf.period);
    }
  } else {
    leaf.initial = {expression()};
  }
}

ChannelType Parser::channel_type() {
  ChannelType result{.capacity = size("channel capacity", 0, max_capacity)};
  in_.expect("of");
  in_.expect("{");
  do {
    const Position position = in_.position();
    const Type field = type();
    if (field.needs_width) fail(position, "a message field cannot be 'unsigned'");
    std::vector<std::uint32_t> indices;
    for_each_cell({.record = field.record}, 0, indices, [&](std::uint32_t leaf) {
      result.fields.push_back(field.record == no_record ? field.scalar
                                                        : records_[field.record].leaves[leaf].type);
    });
    if (result.fields.size() > max_capacity) fail(position, "a message has too many fields");
  } while (in_.accept(","));
  in_.expect("}");
  result.widened = result.fields.size() == 1 && result.fields[0].bits == 1;
  if (result.widened) result.fields[0].bits = 8;  // As in Spin.
  return result;
}

Parser::Member Parser::declare(Declarator declarator) {
  declarator.member.first_leaf = program_->leaves.size();
  for (Leaf& leaf : declarator.leaves) {
    leaf.owner = process_;
    const LeafId id = program_->leaves.add(std::move(leaf));
    (process_ == none<ProcessId> ? program_->globals : process().leaves).push_back(id);
  }
  scopes_.back().variables[declarator.name.text] = declarator.member;
  if (process_ != none<ProcessId>)
    exports_[process_].variables.emplace(declarator.name.text, declarator.member);
  return declarator.member;
}

// As in Spin, the step assigns only element 0 of an array, and nothing of a record.
void Parser::declaration_step(Declarator declarator, const std::string& text, Sequence& steps) {
  const Position position = declarator.name.position;
  if (declarator.member.record != no_record) {
    declare(std::move(declarator));
    steps.push_back(implied({.subject = constant(1, position)}, text, position));
    return;
  }
  std::vector<ExpressionId>& initial = declarator.leaves[0].initial;
  const bool given = !initial.empty();
  const ExpressionId value = given ? initial[0] : constant(0, position);
  if (initial.size() == 1) {
    if (declarator.member.length > 1) warn(position, "after a statement, this sets only element 0");
    initial.clear();
  }
  Place place{.member = declare(std::move(declarator)), .position = position};
  if (std::exchange(place.member.length, 0) > 0) place.indices = {constant(0, position)};
  steps.push_back(implied(assignment(reference(place), value), text, position));
  program_->statements[steps.back()].written = given;
}

void Parser::parameters() {
  in_.expect("(");
  while (!in_.accept(")")) {
    const Type declared = type();
    do {
      Declarator parameter = declarator(declared);
      const Position position = parameter.name.position;
      if (parameter.member.length > 0) fail(position, "a parameter cannot be an array");
      for (Leaf& leaf : parameter.leaves) {
        if (declared.record == no_record && (leaf.channel || !leaf.initial.empty())) {
          fail(position, "a parameter cannot have an initial value");
        }
        leaf.initial.clear();
        leaf.channel.reset();
      }
      spread(reference({.member = declare(std::move(parameter)), .position = position}),
             process().parameters);
    } while (in_.accept(",") && !at_type());
    if (!in_.accept(";") && !in_.is(")") && !at_type()) in_.expected("';' or ')'");
  }
}

void Parser::record_definition() {
  const Token title = new_name("the name of a type");
  Record record;
  in_.expect("{");
  in_record_ = true;
  do {
    const bool hidden = in_.accept("hidden");
    if (!hidden && !in_.accept("show")) in_.accept("local");
    const Type declared = type();
    do {
      Declarator field = declarator(declared);
      check_count(record.members.size() + 1, max_list_length, "fields", model_->sources, field.name.position);
      for (const auto& member : record.members) {
        if (member.first != field.name.text) continue;
        fail(field.name.position, fmt::format("'{}' already has a field '{}'", title.text, member.first));
      }
      field.member.first_leaf = record.leaves.size();
      record.members.emplace_back(field.name.text, field.member);
      for (Leaf& leaf : field.leaves) {
        leaf.name = fmt::format(".{}", leaf.name);
        leaf.hidden |= hidden;
        leaf.records.emplace(leaf.records.begin(), title.text);
        record.leaves.push_back(std::move(leaf));
      }
    } while (in_.accept(","));
    while (in_.accept(";")) continue;
  } while (!in_.accept("}"));
  in_record_ = false;
  record_names_[title.text] = records_.size();
  records_.push_back(std::move(record));
}

void Parser::mtype_definition() {
  const Position position = in_.take().position;
  if (process_ != none<ProcessId>) fail(position, "mtype names must be declared outside processes");
  const std::uint32_t kind = mtype_kind();
  in_.accept("=");
  in_.expect("{");
  std::vector<std::string_view> listed;
  do {
    listed.push_back(new_name("a name").text);
    mtype_names_[listed.back()] = {.mtype = kind};
    while (in_.accept(",")) continue;
  } while (!in_.accept("}"));

  // Spin numbers each list backwards.
  std::vector<std::string>& names = program_->mtypes[kind];
  for (auto each = listed.rbegin(); each != listed.rend(); ++each) {
    names.emplace_back(*each);
    mtype_names_[*each].value = static_cast<std::int32_t>(names.size());
  }
  if (names.size() > 255) fail(position, "an mtype has at most 255 names");
}

// Spin also takes a variable here, for its initial value.
std::uint32_t Parser::size(std::string_view what, std::uint32_t least, std::uint32_t most) {
  in_.expect("[");
  const Position position = in_.position();
  const Constant value = evaluate(*program_, enclosed_expression(), [&](const Expression& part) -> Constant {
    if (part.kind != Expression::Kind::variable || !part.operands.empty()) return std::nullopt;
    const std::vector<ExpressionId>& initial = (*program_)[part.leaf].initial;
    if (initial.empty()) return std::nullopt;
    return evaluate(*program_, initial[0], [](const Expression&) { return Constant(); });
  });
  if (!value || std::cmp_less(*value, least) || std::cmp_greater(*value, most)) {
    fail(position, fmt::format("the {} must be a constant from {} to {}", what, least, most));
  }
  in_.expect("]");
  return *value;
}

const Parser::Member* Parser::variable_named(std::string_view name) const {
  for (const Scope& scope : scopes_) {
    const auto found = scope.variables.find(name);
    if (found != scope.variables.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace trawl::promela
