#include "coordinator/import/harness/component.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "coordinator/import/harness/host.hpp"
#include "coordinator/import/harness/units.hpp"

namespace trawl::harness {
namespace {

/// A method as the C has it.
struct Interface {
  const Method* method;
  c::Function function;
  std::vector<c::Type> parameters;
  c::Type result;

  [[nodiscard]] Prototype prototype() const {
    Prototype spelled{result.name};
    for (const c::Type& type : parameters) spelled.parameters.push_back(type.name);
    return spelled;
  }
};

/// The tree has no parameters for a function that is only declared, but its calls convert their arguments.
std::optional<std::vector<c::Type>> argument_types(const c::Program& program, c::FunctionId function) {
  for (const c::Expression& call : program.expressions) {
    if (call.kind != c::Expression::Kind::call || program.named_function(call.operands[0]) != function)
      continue;
    std::vector<c::Type> types;
    for (std::size_t i = 1; i < call.operands.size(); ++i) types.push_back(program.type_of(call.operands[i]));
    return types;
  }
  return std::nullopt;
}

/// Empty for a required method that the component never calls.
std::optional<Interface> interface_of(const Method& method, const c::Program& program,
                                      const Sources& sources) {
  const c::FunctionId id = program.function_named(method.function);
  const bool is_defined = id != none<c::FunctionId> && program[id].body != none<c::StatementId>;
  if (method.provided && !is_defined) {
    sources.fail(method.position,
                 fmt::format("the C defines no function {} for {}", method.function, method.name));
  }
  if (id == none<c::FunctionId>) return std::nullopt;
  const c::Function& function = program[id];
  if (!method.provided && is_defined) {
    sources.fail(function.position,
                 fmt::format("the frame requires {} of the environment, so the component can "
                             "declare this function but not define it",
                             method.name));
  }
  Interface found{&method, function, {}, program[function.result]};
  for (const c::ObjectId parameter : function.parameters)
    found.parameters.push_back(program[program[parameter].type]);
  if (!method.provided) {
    auto types = argument_types(program, id);
    if (!types) return std::nullopt;
    found.parameters = std::move(*types);
  }
  const bool can_supply = method.provided
                              ? std::ranges::all_of(found.parameters, &c::Type::is_integer)
                              : found.result.is_integer() || found.result.kind == c::Type::Kind::nothing;
  if (!can_supply) {
    sources.fail(
        function.position,
        fmt::format("an environment supplies only integers, and so not the {} of {}; put a function that "
                    "takes integers around it",
                    method.provided ? "arguments" : "result", method.name));
  }
  return found;
}

std::string variable(const std::string& type, const std::string& name) {
  const bool is_simple = type.find_first_of("([") == std::string::npos;
  return is_simple ? fmt::format("{} {}", type, name) : fmt::format("__typeof__({}) {}", type, name);
}

/// Writes, for each method, C that turns its calls and returns into messages on Promela's ports.
class Wrapper {
 public:
  Wrapper(Host& host, Abstraction& abstraction) : host_(host), abstraction_(abstraction) {}

  void wrap(const Interface& interface) {
    const Method& method = *interface.method;
    std::vector<std::pair<std::string, c::Type>> arguments;
    std::vector<std::string> names;
    arguments.reserve(interface.parameters.size());
    names.reserve(interface.parameters.size());
    for (const c::Type& type : interface.parameters) {
      arguments.emplace_back(names.emplace_back(fmt::format("a{}", names.size() + 1)), type);
    }
    const Position position = interface.function.position;
    const std::string request = transfer(method.function, !method.provided, arguments, position);
    const std::string response =
        transfer(method.function + "_return", method.provided, {{"result", interface.result}}, position);
    const bool has_result = interface.result.is_integer();
    Prototype prototype = interface.prototype();
    if (!method.provided) {
      return host_.add_support(fmt::format("{} {{ {}{} {} {} }}\n", prototype.declaration(method.function),
                                           has_result ? variable(prototype.result, "result") + " = 0; " : "",
                                           request, response, has_result ? "return result;" : ""));
    }
    // Parameters start as 0, where other variables would start as unknowns.
    std::string head = Prototype{"void", prototype.parameters}.declaration("trawl_serve_" + method.function);
    if (has_result)
      head.replace(head.rfind(names.empty() ? "void)" : ")"), std::string::npos,
                   (names.empty() ? "" : ", ") + variable(prototype.result, "result") + ')');
    host_.add_support(fmt::format("{} {{ {} {}{}({}); {} }}\n", head, request, has_result ? "result = " : "",
                                  method.function, fmt::join(names, ", "), response));
    host_.add_process(fmt::format("active [{}] proctype", method.overlap), "serve_" + method.function, "",
                      fmt::format("end: do :: c_body(trawl_serve_{}) od", method.function),
                      interface.function);
  }

  /// Promela has no type for some integers, and no message without a field.
  void set_fields(promela::Program& program) const {
    for (const promela::LeafId id : program.ports) {
      const auto port = fields_.find(program[id].name);
      if (port == fields_.end()) continue;
      std::vector<promela::Scalar>& fields = program.leaves[id].channel->fields;
      fields.clear();
      std::ranges::transform(port->second, std::back_inserter(fields), promela::scalar_of);
      for (promela::Statement& statement : program.statements) {
        if (statement.subject != none<promela::ExpressionId> && program[statement.subject].leaf == id) {
          statement.arguments.resize(fields.size());
        }
      }
    }
  }

  void name_enumerators(Model& model) const {
    for (Event& event : model.events) {
      const auto port = fields_.find(event.name);
      if (port == fields_.end() || (event.kind != EventKind::input && event.kind != EventKind::output))
        continue;
      for (std::size_t i = 0; i < port->second.size(); ++i) {
        const auto& names = port->second[i].enumerators;
        if (!names.empty()) event.enumerations.at(i) = model.enumerations.add({names});
      }
    }
  }

 private:
  /// Declares a port for the integers among `values`, and returns the C statement that uses it.
  std::string transfer(const std::string& port, bool sends,
                       const std::vector<std::pair<std::string, c::Type>>& values, Position position) {
    std::vector<c::Type>& types = fields_[port];
    std::vector<std::string> names;
    for (const auto& [name, type] : values) {
      if (!type.is_integer()) continue;
      names.push_back(name);
      types.push_back(type);
    }
    if (names.empty()) names.emplace_back("0");
    host_.add_promela(fmt::format("chan {} = [0] of {{ {} }};", port,
                                  fmt::join(std::vector<std::string>(names.size(), "int"), ", ")),
                      position);
    abstraction_.define("trawl_" + port,
                        fmt::format("{}{}{}", port, sends ? '!' : '?', fmt::join(names, ",")));
    return fmt::format("trawl_{}();", port);
  }

  Host& host_;
  Abstraction& abstraction_;
  std::map<std::string, std::vector<c::Type>> fields_;
};

}  // namespace

std::string Prototype::declaration(const std::string& function) const {
  std::vector<std::string> declared;
  declared.reserve(parameters.size());
  for (const std::string& type : parameters)
    declared.push_back(variable(type, fmt::format("a{}", declared.size() + 1)));
  if (declared.empty()) declared.emplace_back("void");
  return fmt::format("{}({})", variable(result, function), fmt::join(declared, ", "));
}

Model import_component(const ImportOptions& given, const std::vector<Method>& methods, Sources sources) {
  Model model{
      .name = std::filesystem::path(given.path).stem(), .language = "c", .sources = std::move(sources)};
  const Harness harness = find_harness(given, model.sources);
  const ImportOptions options = options_for(harness, given);
  model.warnings = harness.warnings;
  Abstraction abstraction(harness, model.sources);
  Host host(harness, options, abstraction, model);
  Wrapper wrapper(host, abstraction);
  // A process can use only the ports that are declared before it.
  for (const bool provided : {false, true}) {
    for (const Method& method : methods) {
      if (method.provided != provided) continue;
      if (const auto interface = interface_of(method, host.program(), model.sources))
        wrapper.wrap(*interface);
    }
  }
  // A component that nobody calls has only its `main` to start it.
  const bool runs_main = std::ranges::none_of(methods, &Method::provided);
  std::move(host).lower(runs_main, [&](promela::Program& program) { wrapper.set_fields(program); });
  wrapper.name_enumerators(model);
  abstraction.conclude(model);
  return model;
}

Prototypes prototypes_of(const ImportOptions& options, const std::vector<Method>& methods, Sources sources) {
  const Harness harness = find_harness(options, sources);
  std::vector<std::string> warnings;
  const c::Program program =
      c::parse(units_for(harness, options_for(harness, options), sources, false), sources, warnings);
  Prototypes prototypes;
  for (const Method& method : methods) {
    if (const auto interface = interface_of(method, program, sources))
      prototypes[method.name] = interface->prototype();
  }
  return prototypes;
}

}  // namespace trawl::harness
