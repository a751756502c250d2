// Types, objects and functions.
#include "coordinator/import/c/clang/reader.hpp"

#include <algorithm>
#include <array>

namespace trawl::c {
namespace {

constexpr std::array<std::string_view, 13> handles{"pthread_mutex_t",
                                                   "pthread_cond_t",
                                                   "pthread_rwlock_t",
                                                   "pthread_barrier_t",
                                                   "sem_t",
                                                   "union pthread_attr_t",
                                                   "pthread_mutexattr_t",
                                                   "pthread_condattr_t",
                                                   "mtx_t",
                                                   "cnd_t",
                                                   "pthread_attr_t",
                                                   "pthread_rwlockattr_t",
                                                   "pthread_barrierattr_t"};

const void* identity(CXCursor declaration) { return CLANG(getCanonicalCursor)(declaration).data[0]; }

bool is_external(CXCursor declaration) { return CLANG(getCursorLinkage)(declaration) == CXLinkage_External; }

bool in_system_header(CXCursor cursor) {
  return CLANG(Location_isInSystemHeader)(CLANG(getCursorLocation)(cursor)) != 0;
}

bool is_signed(CXTypeKind kind) { return kind >= CXType_Char_S && kind <= CXType_Int128; }

}  // namespace

Locator::Locator(const Sources& sources) {
  for (const FileId id : sources.files().ids()) files_[sources[id].path] = id;
}

Position Locator::operator()(CXSourceLocation location) const {
  Position position;
  CXString presumed;
  CLANG(getPresumedLocation)(location, &presumed, &position.line, &position.column);
  const std::string claimed = text_of(presumed);
  CXFile file = nullptr;
  unsigned line = 0;
  CLANG(getExpansionLocation)(location, &file, &line, nullptr, nullptr);
  const std::string real = text_of(CLANG(getFileName)(file));
  const auto other = claimed == real ? files_.end() : files_.find(claimed);
  if (other != files_.end()) return {other->second, position.line, position.column};
  const auto own = files_.find(real);
  return own == files_.end() ? Position{} : Position{own->second, line, position.column};
}

Reader::Reader(CXTranslationUnit unit, const Sources& sources, Linkage& linkage, Program& program)
    : unit_(unit), sources_(sources), locate_(sources), linkage_(linkage), program_(program) {}

Position Reader::start_of(CXCursor cursor) const {
  return locate_(CLANG(getRangeStart)(CLANG(getCursorExtent)(cursor)));
}

Position Reader::end_of(CXCursor cursor) const {
  return locate_(CLANG(getRangeEnd)(CLANG(getCursorExtent)(cursor)));
}

void Reader::read() {
  for (const CXCursor declaration : children(CLANG(getTranslationUnitCursor)(unit_))) {
    if (in_system_header(declaration)) continue;
    if (declaration.kind == CXCursor_VarDecl) {
      define_object(declaration);
    } else if (declaration.kind == CXCursor_FunctionDecl) {
      refuse_hooks(declaration);
      function(declaration);
    } else {
      note_constants(declaration);
    }
  }
  define_wanted();
}

// Nothing calls these, so they would never be refused where they are used.
void Reader::refuse_hooks(CXCursor function) const {
  const std::vector<CXCursor> parts = children(function);
  if (std::ranges::count(parts, CXCursor_UnexposedAttr, &CXCursor::kind) == 0) return;
  const std::string text = text_of(CLANG(getCursorPrettyPrinted)(function, nullptr));
  for (const std::string hook : {"constructor", "destructor"}) {
    if (text.find("__attribute__((" + hook) < text.find('{'))
      sources_.fail(start_of(function), "trawl cannot model the attribute '" + hook + '\'');
  }
}

void Reader::note_constants(CXCursor declaration) {
  if (declaration.kind == CXCursor_EnumConstantDecl) {
    program_.constants.try_emplace(spelling(declaration), CLANG(getEnumConstantDeclValue)(declaration));
  } else if (declaration.kind >= CXCursor_StructDecl && declaration.kind <= CXCursor_EnumDecl) {
    for (const CXCursor inner : children(declaration)) note_constants(inner);
  }
}

void Reader::supply() {
  supplying_ = true;
  for (const CXCursor declaration : children(CLANG(getTranslationUnitCursor)(unit_))) {
    if (declaration.kind == CXCursor_FunctionDecl && linkage_.functions.contains(spelling(declaration))) {
      function(declaration);
    }
  }
  define_wanted();
}

void Reader::define_wanted() {
  for (std::size_t next = 0; next < wanted_.size(); ++next) define_function(wanted_[next]);
}

TypeId Reader::type(CXType given) {
  const CXType canonical = CLANG(getUnqualifiedType)(CLANG(getCanonicalType)(given));
  if (const auto known = types_.find(canonical.data[0]); known != types_.end()) return known->second;
  // A record is known before its fields, which may point to it.
  const TypeId id = types_[canonical.data[0]] = program_.types.add({});
  Type made = described(canonical);
  program_.types[id] = std::move(made);
  return id;
}

Type Reader::described(CXType canonical) {
  const Nesting nesting = nest(start_of(CLANG(getTypeDeclaration)(canonical)));
  Type made{.kind = Type::Kind::unmodelled, .name = text_of(CLANG(getTypeSpelling)(canonical))};
  // libclang crashes if it is asked for the size of a built-in function's type.
  if (made.name == "<builtin fn type>") return {.kind = Type::Kind::function, .name = made.name};
  made.size = std::max(CLANG(Type_getSizeOf)(canonical), 0LL);
  made.alignment = std::max(CLANG(Type_getAlignOf)(canonical), 1LL);
  const CXCursor declaration = CLANG(getTypeDeclaration)(canonical);
  switch (canonical.kind) {
    case CXType_Void: made.kind = Type::Kind::nothing; break;
    case CXType_Bool: made.kind = Type::Kind::boolean; break;
    case CXType_Atomic:
      made = described(CLANG(getCanonicalType)(CLANG(Type_getValueType)(canonical)));
      made.is_atomic = true;
      break;
    case CXType_Enum:
      made.kind = Type::Kind::integer;
      made.is_signed = is_signed(CLANG(getCanonicalType)(CLANG(getEnumDeclIntegerType)(declaration)).kind);
      for (const CXCursor constant : children(declaration)) {
        if (constant.kind != CXCursor_EnumConstantDecl) continue;
        made.enumerators.try_emplace(CLANG(getEnumConstantDeclValue)(constant), spelling(constant));
      }
      break;
    case CXType_Pointer:
      made.kind = Type::Kind::pointer;
      made.target = type(CLANG(getPointeeType)(canonical));
      break;
    case CXType_ConstantArray: made.count = CLANG(getArraySize)(canonical); [[fallthrough]];
    case CXType_IncompleteArray:
      made.kind = Type::Kind::array;
      made.target = type(CLANG(getArrayElementType)(canonical));
      break;
    case CXType_VariableArray: made.target = type(CLANG(getArrayElementType)(canonical)); break;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
      made.kind = Type::Kind::function;
      made.target = type(CLANG(getResultType)(canonical));
      break;
    case CXType_Record:
      made.kind = std::ranges::count(handles, made.name) > 0 ? Type::Kind::handle : Type::Kind::record;
      made.is_union = made.kind == Type::Kind::record && declaration.kind == CXCursor_UnionDecl;
      if (made.kind == Type::Kind::record) made.fields = fields(canonical);
      break;
    default:
      if (canonical.kind >= CXType_Char_U && canonical.kind <= CXType_Int128 && made.size <= 8) {
        made.kind = Type::Kind::integer;
        made.is_signed = is_signed(canonical.kind);
      }
  }
  return made;
}

std::vector<Field> Reader::fields(CXType record) {
  std::vector<CXCursor> cursors;
  const auto note = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  CLANG(Type_visitFields)(record, note, &cursors);
  std::vector<Field> found;
  for (const CXCursor cursor : cursors) {
    Field field{spelling(cursor), type_of(cursor),
                static_cast<std::uint64_t>(std::max(CLANG(Cursor_getOffsetOfField)(cursor), 0LL)),
                static_cast<std::uint32_t>(std::max(CLANG(getFieldDeclBitWidth)(cursor), 0))};
    // Clang describes an anonymous member in place of naming it.
    if (field.name.find('(') != std::string::npos) field.name.clear();
    if (!field.name.empty() || CLANG(Cursor_isBitField)(cursor) == 0) found.push_back(std::move(field));
  }
  return found;
}

// libclang gives the type of a parameter as it is written, and so of the expressions that take it on.
TypeId Reader::decayed(TypeId id) {
  const Type& written = program_[id];
  const bool is_array = written.kind == Type::Kind::array ||
                        (written.kind == Type::Kind::unmodelled && written.target != none<TypeId>);
  if (!is_array && written.kind != Type::Kind::function) return id;
  const TypeId target = is_array ? written.target : id;
  return program_.types.add({.kind = Type::Kind::pointer,
                             .name = program_[target].name + " *",
                             .size = sizeof(void*),
                             .alignment = sizeof(void*),
                             .target = target});
}

ObjectId Reader::object(CXCursor declaration) {
  const auto [entry, added] = objects_.try_emplace(identity(declaration));
  if (!added) return entry->second;
  Object made{.name = spelling(declaration), .position = locate_(CLANG(getCursorLocation)(declaration))};
  if (is_external(declaration)) {
    const auto [linked, first] = linkage_.objects.try_emplace(made.name, ObjectId{program_.objects.size()});
    if (!first) return entry->second = linked->second;
  }
  made.type = type_of(declaration);
  if (CLANG(getCursorLinkage)(declaration) == CXLinkage_NoLinkage) made.function = current_;
  if (declaration.kind == CXCursor_ParmDecl) {
    made.storage = Object::Storage::automatic;
    made.type = decayed(made.type);
  } else if (CLANG(getCursorTLSKind)(declaration) != CXTLS_None) {
    made.storage = Object::Storage::thread;
  } else if (CLANG(Cursor_hasVarDeclGlobalStorage)(declaration) != 1) {
    made.storage = Object::Storage::automatic;
    program_.functions[current_].locals.push_back(ObjectId{program_.objects.size()});
  }
  made.defined = made.storage == Object::Storage::automatic;
  return entry->second = program_.objects.add(std::move(made));
}

ObjectId Reader::literal_object(std::string name, TypeId type, bool is_automatic, Position position) {
  const ObjectId id =
      program_.objects.add({.name = std::move(name),
                            .type = type,
                            .storage = is_automatic ? Object::Storage::automatic : Object::Storage::global,
                            .function = current_,
                            .defined = true,
                            .is_literal = true,
                            .position = position});
  if (is_automatic) program_.functions[current_].locals.push_back(id);
  return id;
}

void Reader::define_object(CXCursor declaration) {
  const ObjectId id = object(declaration);
  const CXCursor value = CLANG(Cursor_getVarDeclInitializer)(declaration);
  const bool has_value = is_expression(value);
  if (!has_value && CLANG(Cursor_hasVarDeclExternalStorage)(declaration) == 1) return;
  const TypeId complete = type_of(declaration);
  const Position position = locate_(CLANG(getCursorLocation)(declaration));
  if (has_value && program_[id].initial != none<ExpressionId>) {
    sources_.fail(position, "'" + program_[id].name + "' is defined already, at " +
                                sources_.where(program_[id].position));
  }
  const ExpressionId initial = has_value ? initialiser(value, complete) : program_[id].initial;
  Object& defined = program_.objects[id];
  if (has_value || !defined.defined || program_[defined.type].size == 0) {
    defined.type = complete;
    defined.position = position;
  }
  defined.defined = true;
  defined.initial = initial;
}

FunctionId Reader::function(CXCursor declaration) {
  const auto [entry, added] =
      functions_.try_emplace(identity(declaration), FunctionId{program_.functions.size()});
  if (!added) return entry->second;
  const CXCursor definition = CLANG(getCursorDefinition)(declaration);
  const bool has_body = definition.kind == CXCursor_FunctionDecl;
  if (has_body) wanted_.push_back(definition);
  Function made{.name = spelling(declaration),
                .from_library = supplying_ || in_system_header(declaration),
                .position = locate_(CLANG(getCursorLocation)(declaration))};
  if (is_external(declaration)) {
    const auto [linked, first] = linkage_.functions.try_emplace(made.name, entry->second);
    if (!first) return entry->second = linked->second;
  }
  const TypeId signature = type_of(declaration);
  made.result = program_[signature].target;
  made.never_returns = program_[signature].name.ends_with("__attribute__((noreturn))");
  program_.functions.add(std::move(made));
  return entry->second;
}

void Reader::define_function(CXCursor definition) {
  current_ = function(definition);
  current_cursor_ = definition;
  const Position position = locate_(CLANG(getCursorLocation)(definition));
  if (const Function& earlier = program_[current_]; earlier.body != none<StatementId>) {
    if (supplying_ || CLANG(Cursor_isFunctionInlined)(definition) != 0 || earlier.position == position)
      return;
    sources_.fail(position,
                  "'" + earlier.name + "' is defined already, at " + sources_.where(earlier.position));
  }
  std::vector<ObjectId> parameters(std::max(CLANG(Cursor_getNumArguments)(definition), 0));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = object(CLANG(Cursor_getArgument)(definition, i));
  }
  const TypeId result = program_[type_of(definition)].target;
  const std::vector<CXCursor> parts = children(definition);
  const auto block = std::ranges::find(parts, CXCursor_CompoundStmt, &CXCursor::kind);
  const StatementId body = block == parts.end() ? none<StatementId> : statement(*block);
  Function& defined = program_.functions[current_];
  defined.parameters = std::move(parameters);
  defined.result = result;
  defined.body = body;
  defined.position = position;
  defined.from_library = supplying_ || in_system_header(definition);
}

}  // namespace trawl::c
