#include "coordinator/import/c/survey.hpp"

#include <algorithm>
#include <numeric>

#include "common/model/graph.hpp"

namespace trawl::c {
namespace {

using Kind = Expression::Kind;

/// In statements. A function that is shared between atomic and other callers blurs which of them go on.
constexpr std::uint64_t small_function = 40;
constexpr std::uint64_t small_function_near_atomics = 1000;

/// Whether the built-in function only accesses what this operand of its call points to.
bool keeps_no_pointer(const std::string& name, std::size_t operand) {
  return name.starts_with("pthread_mutex") || name.starts_with("pthread_cond") ||
         name.starts_with("pthread_attr") || name == "pthread_join" ||
         ((name == "pthread_create" || name.starts_with("__trawl_")) && operand == 1);
}

}  // namespace

Survey::Survey(const Program& program, bool has_atomic_functions)
    : program_(program),
      used_(program.objects.size()),
      addressed_(program.objects.size()),
      functions_(program.functions.size()),
      atomic_sections_(has_atomic_functions) {
  for (const FunctionId id : program.functions.ids()) {
    if (program[id].body == none<StatementId>) continue;
    visit(program[id].body, functions_[index_of(id)]);
    settle_gotos(functions_[index_of(id)]);
  }
  Facts outside;
  for (const ObjectId id : program.objects.ids()) {
    const Object& object = program[id];
    const bool automatic = object.storage == Object::Storage::automatic;
    if (!automatic && object.initial != none<ExpressionId>) visit(object.initial, outside);
  }
  for (const ObjectId id : program.objects.ids()) {
    const Object& object = program[id];
    if (!is_addressed(id)) continue;
    releases_ |= object.storage == Object::Storage::thread ||
                 (object.storage == Object::Storage::automatic && program[object.function].name != "main");
  }
  choose_copies(atomic_sections_ ? small_function_near_atomics : small_function);
}

bool Survey::recurses(FunctionId caller, FunctionId callee) const {
  return caller != none<FunctionId> &&
         functions_[index_of(caller)].component == functions_[index_of(callee)].component;
}

void Survey::visit(StatementId id, Facts& facts) {
  const Statement& statement = program_[id];
  facts.size += statement.kind != Statement::Kind::block;
  facts.jumps |= statement.kind == Statement::Kind::jump || statement.kind == Statement::Kind::selection;
  const std::size_t depth = facts.around.size();
  if (statement.kind == Statement::Kind::declaration) note_object(statement.object, facts);
  if (statement.expression != none<ExpressionId>) visit(statement.expression, facts);
  note_scope(id, facts);
  for (const StatementId child : statement.children) visit(child, facts);
  facts.around.resize(depth);
}

void Survey::note_scope(StatementId id, Facts& facts) {
  using enum Statement::Kind;
  const Statement& it = program_[id];
  const auto is_target = [&](StatementId outer) {
    const Statement::Kind kind = program_[outer].kind;
    return kind != block && (kind != selection || it.kind == break_out);
  };
  if (it.kind == label) {
    facts.labels[it.text] = facts.around;
  } else if (it.kind == jump) {
    facts.gotos.push_back(id);
    left_[id] = facts.around;
  } else if (it.kind == break_out || it.kind == go_round) {
    left_[id].assign(facts.around.rbegin(),
                     std::find_if(facts.around.rbegin(), facts.around.rend(), is_target));
  } else if ((it.kind == block && it.text.empty()) || it.kind == loop || it.kind == do_loop ||
             it.kind == selection) {
    facts.around.push_back(id);
  }
}

void Survey::note_object(ObjectId id, const Facts& facts) {
  if (!facts.around.empty() && program_[id].storage == Object::Storage::automatic)
    declared_[facts.around.back()].push_back(id);
}

void Survey::settle_gotos(Facts& facts) {
  for (const StatementId id : facts.gotos) {
    std::vector<StatementId>& left = left_[id];
    left.erase(left.begin(), std::ranges::mismatch(left, facts.labels[program_[id].text]).in1);
  }
}

std::vector<ObjectId> Survey::ended_by(StatementId id) const {
  std::vector<ObjectId> objects;
  for (const StatementId block : left_.contains(id) ? left_.at(id) : std::vector{id}) {
    if (const auto own = declared_.find(block); own != declared_.end())
      std::ranges::copy_if(own->second, std::back_inserter(objects),
                           [&](ObjectId object) { return is_addressed(object); });
  }
  return objects;
}

void Survey::mark_addressed(ExpressionId lvalue) {
  const Expression& it = program_[program_.uncast(lvalue)];
  if (it.object != none<ObjectId>) addressed_[index_of(it.object)] = true;
  if (it.kind != Kind::member && it.kind != Kind::index) return;
  if (program_.type_of(program_.uncast(it.operands[0])).kind != Type::Kind::pointer)
    mark_addressed(it.operands[0]);
}

void Survey::visit(ExpressionId id, Facts& facts) {
  const Expression& it = program_[id];
  if (it.kind == Kind::call) return visit_call(it, facts);
  if (it.kind == Kind::block) visit(it.statement, facts);
  if (it.kind == Kind::address) mark_addressed(it.operands[0]);
  if (it.kind == Kind::function && std::ranges::count(callbacks_, it.function) == 0)
    callbacks_.push_back(it.function);
  if (it.kind == Kind::object) {
    used_[index_of(it.object)] = true;
    if (program_[it.object].is_literal) {
      note_object(it.object, facts);
      visit(program_[it.object].initial, facts);
    }
  }
  const auto is_handle = [&](const Field& part) { return program_[part.type].kind == Type::Kind::handle; };
  mutex_kinds_ |= it.kind == Kind::list && std::ranges::any_of(it.parts, is_handle);
  for (std::size_t i = 0; i < it.operands.size(); ++i) {
    const ExpressionId bare = program_.uncast(it.operands[i]);
    const bool is_array = program_.type_of(bare).kind == Type::Kind::array;
    const bool indexed = is_array && it.kind == Kind::index && i == 0 && program_[it.operands[0]].value == 0;
    const bool undone = it.kind == Kind::dereference && program_[it.operands[0]].kind == Kind::address;
    if (is_array && !indexed) mark_addressed(bare);
    visit(indexed ? bare : undone ? program_[bare].operands[0] : it.operands[i], facts);
  }
}

void Survey::visit_call(const Expression& call, Facts& facts) {
  const FunctionId callee = program_.named_function(call.operands[0]);
  const bool direct = callee != none<FunctionId>;
  const std::string name = direct && program_[callee].body == none<StatementId> ? program_[callee].name : "";
  if (direct) {
    facts.callees.push_back(callee);
    ++functions_[index_of(callee)].callers;
    atomic_sections_ |= program_[callee].name.starts_with("__VERIFIER_atomic_");
  }
  facts.calls_pointers |= !direct;
  starts_threads_ |= name == "pthread_create";
  releases_ |= name == "free";
  mutex_kinds_ |= name == "pthread_mutexattr_settype";
  for (std::size_t i = direct ? 1 : 0; i < call.operands.size(); ++i) {
    const Expression& bare = program_[program_.uncast(call.operands[i])];
    const FunctionId start =
        name == "pthread_create" && i == 3 ? program_.named_function(call.operands[i]) : none<FunctionId>;
    if (start != none<FunctionId>) {
      ++functions_[index_of(start)].starts;
    } else {
      visit(bare.kind == Kind::address && keeps_no_pointer(name, i) ? bare.operands[0] : call.operands[i],
            facts);
    }
  }
}

void Survey::choose_copies(std::uint64_t small) {
  Graph calls(functions_.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Facts& facts = functions_[i];
    if (facts.calls_pointers) facts.callees.insert(facts.callees.end(), callbacks_.begin(), callbacks_.end());
    for (const FunctionId callee : facts.callees) calls[i].push_back(index_of(callee));
  }
  const Components components(calls);
  std::vector<std::uint32_t> callees_first(calls.size());
  std::iota(callees_first.begin(), callees_first.end(), 0);
  std::ranges::sort(callees_first, {}, [&](std::uint32_t id) { return components.of[id]; });
  for (const std::uint32_t id : callees_first) {
    Facts& facts = functions_[id];
    facts.component = components.of[id];
    for (const std::uint32_t callee : calls[id])
      facts.size += functions_[callee].copied ? functions_[callee].size : 0;
    const bool called_once = facts.callers == 1 && std::ranges::count(callbacks_, FunctionId{id}) == 0;
    facts.copied = !components.on_cycle(id) && (facts.size <= small || called_once);
  }
}

}  // namespace trawl::c
