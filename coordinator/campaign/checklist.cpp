#include "coordinator/campaign/checklist.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <set>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/campaign/patterns.hpp"
#include "coordinator/campaign/table_review.hpp"
#include "coordinator/export/source_text.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/redefinition.hpp"
#include "coordinator/run/plan.hpp"
#include "storage/files.hpp"

namespace trawl::campaign {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t max_checks = 10'000;

bool has_word(const std::string& text, const std::string& word) {
  const auto in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !in_name(at - 1)) && !in_name(at + word.size())) return true;
  }
  return false;
}

struct Variant {
  ImportOptions import;
  /// What tells it from the model's other variants.
  std::vector<std::string> marks;
  std::size_t number = 0;
  std::vector<std::string> own_properties;
  std::string fingerprint;
  /// All the conditions and formulas that are stated of it are known to be well-formed.
  bool accepts_all = false;
};

class Expander {
 public:
  Expander(const CampaignFile& file, const ImportOptions& given, const fs::path& folder, Checklist& list)
      : file_(file), given_(given), folder_(folder), list_(list) {}

  void expand() {
    for (const ModelEntry& model : file_.models) {
      list_.models.push_back(model.name);
      variants_[model.name] = variants_of(model);
      for (Variant& variant : variants_[model.name]) read(variant, model);
    }
    review_.conclude(list_);
    for (const ModelEntry& model : file_.models) try_out_together(model.name);
    for (const PropertyEntry& property : file_.properties) add_stated(property);
    for (const ModelEntry& model : file_.models) {
      const auto names_it = [&](const PropertyEntry& property) {
        return std::ranges::count(property.models, model.name) > 0;
      };
      if (std::ranges::none_of(file_.properties, names_it)) add_own(model);
    }
  }

 private:
  [[nodiscard]] std::vector<Variant> variants_of(const ModelEntry& model) const {
    std::vector<Variant> variants;
    for (const std::string& driver : model.drivers) {
      variants.push_back({driven(model, driver)});
      if (model.drivers.size() > 1) variants.back().marks.push_back(fs::path(driver).stem());
    }
    if (variants.empty()) variants.push_back({model.import});
    for (const auto& [macro, values] : model.sweep) {
      if (variants.size() * values.size() > max_checks)
        file_.sources.fail(model.position, "this sweep has more than 10,000 variants");
      for (const Variant& base : std::exchange(variants, {})) {
        for (const std::string& value : values) {
          Variant& variant = variants.emplace_back(base);
          variant.marks.push_back(fmt::format("{}={}", macro, value));
          variant.import.defines.push_back(variant.marks.back());
        }
      }
    }
    return variants;
  }

  [[nodiscard]] ImportOptions driven(const ModelEntry& model, const std::string& driver) const {
    ImportOptions import = model.import;
    const Language& language = language_for(import);
    if (language.composes) {
      import.more_paths.push_back(driver);
      return import;
    }
    if (language.name != "promela")
      file_.sources.fail(model.position,
                         "only Promela models, C and protocols take drivers, and this is " + language.name);
    std::string text;
    for (const std::string& path : {import.path, driver}) {
      const auto line = include_line(path);
      if (!line) file_.sources.fail(model.position, "Promela cannot include " + one_line(path));
      text += *line + '\n';
    }
    const fs::path joint =
        folder_ / "drivers" / digest({text}) /
        (fs::path(import.path).stem().string() + '-' + fs::path(driver).stem().string() + ".pml");
    make_folder(joint.parent_path());
    if (file_contents(joint) != text) replace_file(joint, {text}, Durability::cached);
    import.path = joint;
    return import;
  }

  /// A sweep whose values never reach the model would label one result with many values.
  void require_sweep_to_act(const ModelEntry& entry, const Model& model) const {
    for (const auto& swept : entry.sweep) {
      const std::string& macro = swept.first;
      const auto sets = [&](const std::string& define) {
        return define.substr(0, define.find('=')) == macro;
      };
      const auto overrides = [&](const std::string& warning) {
        return warning.find(redefinition(macro)) != std::string::npos;
      };
      bool used = std::ranges::any_of(model.sources.files(), [&](const SourceFile& source) {
        return !source.path.starts_with('<') && has_word(source.text, macro);
      });
      for (const std::string& driver : entry.drivers) {
        used = used || has_word(file_contents(driver).value_or(""), macro);
      }
      for (const PropertyEntry& property : file_.properties) {
        for (const auto& [key, text] : property.fields) used = used || has_word(text, macro);
      }
      const char* cause = std::ranges::any_of(given_.defines, sets) ? "-D sets it too"
                          : std::ranges::any_of(model.warnings, overrides)
                              ? "the model defines it anew; put that under #ifndef"
                          : !used ? "nothing uses it"
                                  : nullptr;
      if (cause != nullptr)
        file_.sources.fail(entry.position, fmt::format("cannot sweep {}: {}", one_line(macro), cause));
    }
  }

  /// A new file can take the place of an included one, from a folder that is searched earlier.
  void note_absent_includes(const ImportOptions& import, const Model& model) {
    std::set<fs::path> folders(import.include_folders.begin(), import.include_folders.end());
    for (const SourceFile& source : model.sources.files())
      folders.insert(fs::path(source.path).parent_path());
    for (const SourceFile& source : model.sources.files()) {
      for (const std::string& included_from : import.include_folders) {
        const fs::path name = fs::path(source.path).lexically_relative(included_from);
        if (name.empty() || *name.begin() == "..") continue;
        for (const fs::path& folder : folders) {
          if (!fs::exists(folder / name)) list_.absent.insert(folder / name);
        }
      }
    }
  }

  void read(Variant& variant, const ModelEntry& entry) {
    ImportOptions& import = variant.import;
    import.defines.insert(import.defines.end(), given_.defines.begin(), given_.defines.end());
    import.include_folders.insert(import.include_folders.end(), given_.include_folders.begin(),
                                  given_.include_folders.end());
    import.semantics = given_.semantics;
    import.backlog = given_.backlog;
    import.inputs = given_.inputs;
    const Model model = import_model(import);
    if (model.language == "c") review_.add(import, model.sources, entry.drivers);
    require_sweep_to_act(entry, model);
    note_absent_includes(import, model);
    for (const std::string& warning : model.warnings) {
      if (std::ranges::count(list_.warnings, warning) == 0) list_.warnings.push_back(warning);
    }
    variant.number = list_.variants.size();
    variant.own_properties = chosen_properties(model, {.command = "check"});
    list_.variants.push_back(RecordedSources::of(model));
    std::vector<std::string> texts{TRAWL_VERSION,          model.language,   import.part,
                                   digest(import.defines), import.semantics, std::to_string(import.backlog),
                                   digest(import.inputs)};
    for (const SourceFile& source : model.sources.files()) texts.push_back(source.text);
    variant.fingerprint = digest(texts);
  }

  void add_own(const ModelEntry& model) {
    for (const Variant& variant : variants_[model.name]) {
      for (const std::string& name : variant.own_properties) {
        Check check{.name = name, .feature = model.name};
        if (name == "safety")
          check.description = "No assertion fails, and there is no deadlock or run-time error.";
        check.request = request_for({.text = name}, variant);
        add(std::move(check), {.text = name}, variant, file_.models.size() > 1 ? model.name : "",
            model.position);
      }
    }
  }

  void add_stated(const PropertyEntry& property) {
    const Statement statement = statement_of(property, file_.sources);
    for (const std::string& model : property.models) {
      for (const Variant& variant : variants_[model]) {
        // Each part is read by itself first, so that an error gets the line of its own key.
        for (const std::string& key : statement.keys)
          try_out({statement.kind, property[key]}, variant, property.positions.at(key));
        try_out(statement, variant, property.position);
        Check check{.name = property["name"],
                    .feature = property.fields.contains("feature") ? property["feature"] : model,
                    .description = property["description"],
                    .fields = property.fields,
                    .request = request_for(statement, variant)};
        check.request.fair = property.fields.contains("fair");
        add(std::move(check), statement, variant, property.models.size() > 1 ? model : "", property.position);
      }
    }
  }

  static Request request_for(const Statement& statement, const Variant& variant) {
    Request request{.command = "check", .import = variant.import, .properties = {statement.text}};
    if (statement.kind == Statement::Kind::invariant) {
      request.import.invariants = {statement.text};
      request.properties = {"invariant:1"};
    } else if (statement.kind == Statement::Kind::formula) {
      request.import.formulas = {statement.text};
      request.properties = {"ltl:option1"};
    }
    return request;
  }

  /// Reads each variant once for all its properties. After an error, `try_out` finds whose it is.
  void try_out_together(const std::string& model) {
    try {
      ImportOptions stated;
      for (const PropertyEntry& property : file_.properties) {
        if (std::ranges::count(property.models, model) == 0) continue;
        const Statement statement = statement_of(property, file_.sources);
        if (statement.kind == Statement::Kind::named) continue;
        auto& texts = statement.kind == Statement::Kind::invariant ? stated.invariants : stated.formulas;
        for (const std::string& key : statement.keys) {
          if (property[key] != statement.text) texts.push_back(property[key]);
        }
        texts.push_back(statement.text);
      }
      if (stated.invariants.empty() && stated.formulas.empty()) return;
      for (Variant& variant : variants_[model]) {
        ImportOptions import = variant.import;
        import.invariants = stated.invariants;
        import.formulas = stated.formulas;
        const Model read = import_model(import, list_.variants[variant.number].sealed());
        if (!import.invariants.empty()) goal_named(read, "invariant:1", false);
        if (!import.formulas.empty()) goal_named(read, "ltl:option1", false);
        variant.accepts_all = true;
      }
    } catch (const InputError&) {
      // The variants that are left are tried property by property.
    }
  }

  void try_out(const Statement& statement, const Variant& variant, Position position) const {
    if (statement.kind == Statement::Kind::named
            ? std::ranges::count(variant.own_properties, statement.text) > 0
            : variant.accepts_all)
      return;
    const Request request = request_for(statement, variant);
    try {
      // Sealed, so that no formula can include a file.
      goal_named(import_model(request.import, list_.variants[variant.number].sealed()), request.properties[0],
                 false);
    } catch (const InputError& error) {
      constexpr std::string_view mark = "error: ";
      const std::string_view message = error.what();
      const std::size_t at = message.find(mark);
      const std::string_view cause =
          at == std::string_view::npos ? message : message.substr(at + mark.size());
      file_.sources.fail(position, cause.substr(0, cause.find('\n')));
    }
  }

  void add(Check check, const Statement& statement, const Variant& variant, const std::string& model,
           Position position) {
    std::vector<std::string> marks = variant.marks;
    if (!model.empty()) marks.insert(marks.begin(), model);
    if (!marks.empty()) check.name += " [" + joined(marks, ", ") + ']';
    if (!names_.insert(check.name).second)
      file_.sources.fail(position, "a second check called " + one_line(check.name));
    if (names_.size() > max_checks) file_.sources.fail(position, "the campaign has more than 10,000 checks");
    check.statement = statement.text;
    check.variant = variant.number;
    check.fingerprint = digest(
        {variant.fingerprint, check.request.properties[0], statement.text, check.request.fair ? "fair" : ""});
    list_.checks.push_back(std::move(check));
  }

  const CampaignFile& file_;
  const ImportOptions& given_;
  const fs::path& folder_;
  Checklist& list_;
  std::map<std::string, std::vector<Variant>> variants_;
  std::set<std::string> names_;
  TableReview review_;
};

}  // namespace

bool Checklist::stale() const {
  if (std::ranges::any_of(absent, [](const fs::path& path) { return fs::exists(path); })) return true;
  if (!file.path.empty() && file_contents(file.path) != file.text) return true;
  return std::ranges::any_of(variants, [](const RecordedSources& sources) {
    const auto disk = sources.compare_with_disk();
    return !disk.changed.empty() || !disk.gone.empty();
  });
}

Checklist load_checklist(const ImportOptions& given, const fs::path& folder,
                         std::optional<std::string> text) {
  if (std::error_code error; !fs::is_regular_file(given.path, error))
    throw InputError(given.path + ": error: no such file");
  Checklist list;
  std::optional<CampaignFile> file;
  if (given.language.empty() && extension_of(given.path) == ".toml") {
    if (!text) {
      Sources().open(given.path);  // It refuses what is no text. An edit needs the bytes as they are.
      text = file_contents(given.path).value_or("");
    }
    file = parse_campaign(given.path, *text);
    if (file) list.file = {given.path, *text};
  }
  if (file && (!given.more_paths.empty() || !given.part.empty()))
    throw InputError("trawl: error: a campaign takes no second file and no --part");
  if (!file) {
    file.emplace().title = fs::path(given.path).stem();
    file->models.push_back({file->title,
                            {.path = given.path,
                             .language = given.language,
                             .more_paths = given.more_paths,
                             .part = given.part}});
  }
  list.title = file->title;
  list.limits = file->limits;
  Expander(*file, given, folder, list).expand();

  std::map<std::string, std::size_t> first_mention;
  for (const Check& check : list.checks) first_mention.try_emplace(check.feature, first_mention.size());
  std::ranges::stable_sort(list.checks, {}, [&](const Check& check) { return first_mention[check.feature]; });
  return list;
}

std::string digest(const std::vector<std::string>& texts) {
  std::string whole;
  for (const std::string& text : texts) whole += std::to_string(text.size()) + ':' + text;
  return fmt::format("{:016x}", XXH3_64bits(whole.data(), whole.size()));
}

}  // namespace trawl::campaign
