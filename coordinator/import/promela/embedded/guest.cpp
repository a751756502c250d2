#include "coordinator/import/promela/embedded/guest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::promela {
namespace {

/// Where one way into a node goes backwards, a loop may close.
std::vector<bool> loop_heads(const c::Flow& flow) {
  enum class Colour : std::uint8_t { unseen, open, done };
  std::vector<bool> heads(flow.nodes.size());
  std::vector<Colour> colours(flow.nodes.size(), Colour::unseen);
  colours[c::Flow::entry] = Colour::open;
  for (std::vector<std::pair<std::uint32_t, std::size_t>> path{{c::Flow::entry, 0}}; !path.empty();) {
    auto& [node, next] = path.back();
    if (next == flow.nodes[node].edges.size()) {
      colours[node] = Colour::done;
      path.pop_back();
      continue;
    }
    const std::uint32_t to = flow.nodes[node].edges[next++].to;
    if (colours[to] == Colour::open) heads[to] = true;
    if (colours[to] != Colour::unseen) continue;
    colours[to] = Colour::open;
    path.emplace_back(to, 0);
  }
  return heads;
}

bool is_private(const c::Flow::Edge& edge) { return !edge.shared && !edge.foreign && edge.nesting <= 0; }

/// A step that does nothing would still double the states of a process that waits to begin.
std::uint32_t first_busy_node(const c::Flow& flow, const Builder& builder) {
  const std::vector<c::Flow::Edge>& edges = flow.nodes[c::Flow::entry].edges;
  const bool is_idle = edges.size() == 1 && edges[0].quiet && is_private(edges[0]) &&
                       edges[0].guard == none<ExprId> && builder.is_skip(edges[0].effect) &&
                       edges[0].forgets.empty() && edges[0].to != c::Flow::exit;
  return is_idle ? edges[0].to : c::Flow::entry;
}

}  // namespace

struct Guest::Rehearsal {
  explicit Rehearsal(const Guest& guest)
      : model{.sources = guest.model_.sources},
        lowering(guest.c_program_, guest.settings(builder), builder) {}

  Model model;
  Builder builder{model};
  c::Lowering lowering;
  c::ContextId context = lowering.context("", builder.constant(1));
  std::map<c::FunctionId, c::Flow> flows;
};

Guest::Guest(const ImportOptions& options, Hosting hosting, Model& model)
    : options_(options), hosting_(std::move(hosting)), model_(model), lexer_(model.sources) {}

Guest::~Guest() = default;

std::string StateField::name() const {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  // The name of a pointer to a function comes before its parameters.
  const std::string head = declaration.substr(0, declaration.find_first_of("[):"));
  const auto last = std::find_if(head.rbegin(), head.rend(), in_name);
  return {std::find_if_not(last, head.rend(), in_name).base(), last.base()};
}

void Guest::restart() {
  fragments_.clear();
  fields_.clear();
  pieces_ = {};
  bodies_.clear();
  leaves_.clear();
  homes_.clear();
  rehearsal_.reset();
  for (const Text& text : hosting_.functions) {
    std::vector<Token> tokens = lexer_.scan(text);
    tokens.pop_back();
    fragments_.push_back({.kind = Fragment::Kind::functions, .tokens = std::move(tokens)});
  }
}

ForeignId Guest::add(Fragment fragment) {
  fragments_.push_back(std::move(fragment));
  return pieces_.add({.number = static_cast<std::uint32_t>(fragments_.size() - 1)});
}

void Guest::track(const Text& address) {
  for (const Token& token : lexer_.scan(address)) tracked_.emplace(token.text);
}

c::Settings Guest::settings(Builder& builder) const {
  c::Settings settings{.outgrown = options_.outgrown, .concurrent = true, .observed = true};
  // A function that is linked into Spin's verifier may change any of its state.
  settings.unmodelled = [this](const c::Subject& /*subject*/, Position position, const std::string& cause) {
    model_.sources.fail(position, "trawl cannot model " + cause);
  };
  if (hosting_.configure) hosting_.configure(c_program_, builder, settings);
  return settings;
}

const c::Flow& Guest::shape(c::FunctionId function) {
  if (!rehearsal_) rehearsal_ = std::make_unique<Rehearsal>(*this);
  const auto [entry, added] = rehearsal_->flows.try_emplace(function);
  if (added) entry->second = rehearsal_->lowering.flow(rehearsal_->context, function);
  return entry->second;
}

Outline Guest::outline(const Token& function, ProcessId process) {
  const c::FunctionId id = c_program_.function_named(function.text);
  if (id == none<c::FunctionId> || c_program_[id].body == none<c::StatementId>) {
    model_.sources.fail(function.position, fmt::format("the C files define no function '{}'", function.text));
  }
  bodies_[process].push_back(id);
  const c::Flow& flow = shape(id);
  const std::vector<bool> heads = loop_heads(flow);
  Outline result{.nodes = std::vector<Outline::Node>(flow.nodes.size())};
  const auto is_integer = [&](c::ObjectId each) { return c_program_[c_program_[each].type].is_integer(); };
  if (std::ranges::any_of(c_program_[id].parameters, is_integer)) {
    result.start = pieces_.add({.kind = Piece::Kind::parameters, .function = id});
  }

  // Generated code takes the place of the statement that called it.
  const std::uint32_t entry = first_busy_node(flow, rehearsal_->builder);
  std::map<std::uint32_t, Statement> callers{{entry, {.position = function.position}}};
  for (std::deque<std::uint32_t> open{entry}; !open.empty(); open.pop_front()) {
    const std::uint32_t at = open.front();
    if (at != c::Flow::exit) result.order.push_back(at);
    const c::Flow::Node& node = flow.nodes[at];
    Outline::Node& outlined = result.nodes[at];
    outlined.label = node.label;
    outlined.in_turn =
        node.atomic || (!heads[at] && node.label.empty() && std::ranges::all_of(node.edges, is_private));
    for (std::uint32_t i = 0; i < node.edges.size(); ++i) {
      const Outline::Edge& added = outlined.edges.emplace_back(edge(id, at, i, callers[at]));
      if (callers.emplace(added.to, added.statement).second) open.push_back(added.to);
    }
    if (at != c::Flow::ended && at != c::Flow::discarded) continue;
    const ForeignId halts =
        pieces_.add({.kind = at == c::Flow::ended ? Piece::Kind::exit : Piece::Kind::discard});
    outlined.edges.push_back({at,
                              {.kind = Statement::Kind::foreign,
                               .foreign = halts,
                               .position = callers[at].position,
                               .written = false}});
    outlined.in_turn = false;
  }
  return result;
}

Outline::Edge Guest::edge(c::FunctionId function, std::uint32_t node, std::uint32_t number,
                          const Statement& caller) {
  const c::Flow::Edge& edge = shape(function).nodes[node].edges[number];
  const bool generated = edge.position.file == none<FileId> || hosting_.support.contains(edge.position.file);
  Outline::Edge result{edge.to,
                       {.kind = Statement::Kind::foreign,
                        .text = generated ? caller.text : edge.label,
                        .position = generated ? caller.position : edge.position,
                        .written = !generated && !edge.quiet}};
  if (!edge.foreign) {
    const std::vector<c::Flow::Node>& nodes = shape(function).nodes;
    result.statement.foreign =
        pieces_.add({Piece::Kind::edge, node, number, function, nodes[node].atomic, nodes[edge.to].atomic});
    return result;
  }
  result.insertion = &(*hosting_.insertions)[*edge.foreign];
  result.otherwise = !edge.truth;
  if (result.insertion->leaves) result.to = c::Flow::exit;
  const c::FunctionId within = c_program_.function_named(result.insertion->function);
  if (edge.frame != rehearsal_->lowering.frame(rehearsal_->context, within)) {
    model_.sources.fail(edge.position, "Promela text cannot replace a statement of a recursive function");
  }
  return result;
}

Constant Guest::constant(std::string_view name) const {
  const auto found = c_program_.constants.find(std::string(name));
  return found == c_program_.constants.end() ? Constant()
                                             : Constant(static_cast<std::int32_t>(found->second));
}

c::ObjectId Guest::object(std::string_view name, const std::string& function, ProcessId process) const {
  if (!is_hosted()) return none<c::ObjectId>;
  if (!function.empty()) return c_program_.object_named(name, c_program_.function_named(function));
  if (const auto bodies = bodies_.find(process); bodies != bodies_.end()) {
    for (const c::FunctionId body : bodies->second) {
      const c::ObjectId found = c_program_.object_named(name, body);
      if (found != none<c::ObjectId> && c_program_[found].function == body) return found;
    }
  }
  return c_program_.object_named(name);
}

LeafId Guest::leaf(c::ObjectId object, const std::string& path, ProcessId process, Position position,
                   Program& program) {
  const c::Object& whole = c_program_[object];
  const ProcessId owner = whole.storage == c::Object::Storage::global ? none<ProcessId> : process;
  if (const auto known = leaves_.find({owner, object, path}); known != leaves_.end()) return known->second;

  Leaf leaf{.name = whole.name + path,
            .owner = owner,
            .foreign = true,
            .writers = {none<ProcessId>},
            .position = position};
  const auto refuse = [&] {
    model_.sources.fail(position, fmt::format("'{}' is no integer of the C program; Promela can use the rest "
                                              "of C in c_expr and c_code",
                                              leaf.name));
  };
  if (whole.storage != c::Object::Storage::global && process == none<ProcessId>) refuse();
  const c::Type* type = &c_program_[whole.type];
  std::uint32_t width = 0;
  for (std::size_t at = 0, end = 0; at < path.size(); at = end) {
    end = std::min(path.find_first_of("[.", at + 1), path.size());
    if (path[at] == '[') {
      if (type->kind != c::Type::Kind::array) refuse();
      leaf.dimensions.push_back(type->count);
      type = &c_program_[type->target];
      continue;
    }
    const auto field = std::ranges::find(type->fields, path.substr(at + 1, end - at - 1), &c::Field::name);
    if (field == type->fields.end()) refuse();
    width = field->width;
    type = &c_program_[field->type];
  }
  if (!type->is_integer()) refuse();
  leaf.type = scalar_of(*type);
  if (width > 0) leaf.type.bits = static_cast<int>(width);

  const LeafId id = program.leaves.add(std::move(leaf));
  (owner == none<ProcessId> ? program.globals : program.processes[owner].leaves).push_back(id);
  homes_[id] = {object, path};
  return leaves_[{owner, object, path}] = id;
}

Scalar scalar_of(const c::Type& type) {
  if (type.kind == c::Type::Kind::boolean) return {.kind = Scalar::Kind::boolean, .bits = 1};
  return {.bits = static_cast<int>(8 * type.size), .is_signed = type.is_signed};
}

}  // namespace trawl::promela
