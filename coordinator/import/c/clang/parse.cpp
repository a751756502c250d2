#include "coordinator/import/c/parse.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "common/errors.hpp"
#include "coordinator/import/c/clang/reader.hpp"
#include "coordinator/import/c/clang/supervision.hpp"
#include "coordinator/import/c/library.hpp"

namespace trawl::c {
namespace {

constexpr std::size_t most_errors = 10;
constexpr const char* prelude_path = "/trawl/prelude.h";
/// Missing headers are made up here.
constexpr std::string_view stand_in_folder = "/trawl/missing";

struct Dispose {
  void operator()(CXTranslationUnit unit) const { CLANG(disposeTranslationUnit)(unit); }
  void operator()(CXIndex index) const { CLANG(disposeIndex)(index); }
};
using Parsed = std::unique_ptr<CXTranslationUnitImpl, Dispose>;

struct Complaint {
  CXSourceLocation location;
  std::string text;
};

std::vector<Complaint> errors_of(CXTranslationUnit unit) {
  std::vector<Complaint> errors;
  for (unsigned i = 0; i < CLANG(getNumDiagnostics)(unit) && errors.size() < most_errors; ++i) {
    CXDiagnostic diagnostic = CLANG(getDiagnostic)(unit, i);
    if (CLANG(getDiagnosticSeverity)(diagnostic) >= CXDiagnostic_Error) {
      errors.push_back(
          {CLANG(getDiagnosticLocation)(diagnostic), text_of(CLANG(getDiagnosticSpelling)(diagnostic))});
    }
    CLANG(disposeDiagnostic)(diagnostic);
  }
  return errors;
}

std::string line_marker(const std::string& path) {
  std::string marker = "\n#line 1 \"";
  for (const char character : path) {
    if (character == '"' || character == '\\') marker += '\\';
    marker += character == '\n' ? ' ' : character;
  }
  return marker + "\"\n";
}

/// Runs Clang on one unit.
class Compilation {
 public:
  Compilation(const Unit& unit, Sources& sources, std::vector<std::string>& warnings)
      : unit_(unit), sources_(sources), warnings_(warnings), index_(CLANG(createIndex)(0, 0)) {
    texts_[prelude_path] = prelude;
    texts_["/usr/include/assert.h"] = assert_header;
    texts_["/usr/include/threads.h"] = threads_header;
    for (const FileId id : unit.before)
      texts_[prelude_path] += line_marker(sources[id].path) + sources[id].text;
    std::string& main = texts_[sources[unit.file].path] = sources[unit.file].text;
    for (const FileId id : unit.after) main += line_marker(sources[id].path) + sources[id].text;
  }

  Parsed run() {
    for (;;) {
      Parsed parsed = attempt();
      keep_headers(parsed.get());
      const std::vector<Complaint> errors = errors_of(parsed.get());
      if (errors.empty()) return parsed;
      const auto forgiven = [&](const Complaint& error) { return make_up_header(error); };
      if (unit_.lenient && std::ranges::any_of(errors, forgiven)) continue;
      std::string report;
      for (const Complaint& error : errors)
        report += (report.empty() ? "" : "\n") + described(error, "error");
      throw InputError(report);
    }
  }

 private:
  Parsed attempt() {
    const std::string path = sources_[unit_.file].path;
    const std::string stand_ins = "-idirafter" + std::string(stand_in_folder);
    const std::string brackets = "-fbracket-depth=" + std::to_string(max_code_nesting);
    std::vector<const char*> arguments{
        "-xc",           "-std=gnu17",          "-Wno-everything", "-fno-builtin", brackets.c_str(),
        "-resource-dir", TRAWL_CLANG_RESOURCES, "-include",        prelude_path,   stand_ins.c_str()};
    for (const std::string& flag : unit_.flags) arguments.push_back(flag.c_str());
    std::vector<CXUnsavedFile> files;
    files.reserve(texts_.size() + sources_.files().size());
    for (const auto& [name, text] : texts_) files.push_back({name.c_str(), text.data(), text.size()});
    for (const SourceFile& file : sources_.files()) {
      if (!texts_.contains(file.path))
        files.push_back({file.path.c_str(), file.text.data(), file.text.size()});
    }
    // A name that starts with a dash would be an option.
    const std::string name = path.starts_with('-') ? "./" + path : path;
    CXTranslationUnit parsed = nullptr;
    const CXErrorCode code = CLANG(parseTranslationUnit2)(index_.get(), name.c_str(), arguments.data(),
                                                          static_cast<int>(arguments.size()), files.data(),
                                                          files.size(), CXTranslationUnit_None, &parsed);
    if (code != CXError_Success) throw InputError(path + ": error: Clang cannot read it with these options");
    return Parsed(parsed);
  }

  /// Runs keep the user's headers, as they keep any source.
  void keep_headers(CXTranslationUnit parsed) {
    std::vector<CXFile> files;
    const auto note = [](CXFile file, CXSourceLocation* /*stack*/, unsigned /*depth*/, CXClientData list) {
      static_cast<std::vector<CXFile>*>(list)->push_back(file);
    };
    CLANG(getInclusions)(parsed, note, &files);
    for (CXFile file : files) {
      const std::string path = text_of(CLANG(getFileName)(file));
      const bool from_system =
          CLANG(Location_isInSystemHeader)(CLANG(getLocationForOffset)(parsed, file, 0)) != 0;
      if (!from_system && !texts_.contains(path)) sources_.open(path);
    }
  }

  bool make_up_header(const Complaint& error) {
    const std::size_t end = error.text.find("' file not found");
    if (!error.text.starts_with('\'') || end == std::string::npos) return false;
    const std::filesystem::path path = std::filesystem::path(stand_in_folder) / error.text.substr(1, end - 1);
    if (!texts_.try_emplace(path).second) return false;
    warnings_.push_back(described({error.location, error.text + "; it is taken to be empty"}, "warning"));
    return true;
  }

  [[nodiscard]] std::string described(const Complaint& error, const std::string& severity) const {
    const Position position = Locator(sources_)(error.location);
    if (position.file != none<FileId>) return sources_.diagnostic(position, severity, error.text);
    CXString file;
    unsigned line = 0;
    unsigned column = 0;
    CLANG(getPresumedLocation)(error.location, &file, &line, &column);
    const std::string path = text_of(file);
    const std::string where = path.empty() ? sources_[unit_.file].path
                                           : path + ':' + std::to_string(line) + ':' + std::to_string(column);
    return where + ": " + severity + ": " + error.text;
  }

  const Unit& unit_;
  Sources& sources_;
  std::vector<std::string>& warnings_;
  std::unique_ptr<void, Dispose> index_;
  /// Files that differ from those of `sources_` and the disk.
  std::map<std::string, std::string> texts_;
};

bool library_defines(const std::string& name) {
  for (const std::string& start : {' ' + name + '(', " *" + name + '('}) {
    for (std::size_t at = library.find(start); at != std::string_view::npos;
         at = library.find(start, at + 1)) {
      const std::size_t line = library.rfind('\n', at) + 1;
      if (library[line] != ' ' && library.find('{', at) < library.find('\n', at)) return true;
    }
  }
  return false;
}

}  // namespace

Program parse(const std::vector<Unit>& units, Sources& sources, std::vector<std::string>& warnings) {
  Program program;
  Linkage linkage;
  const auto add = [&](const Unit& unit, void (Reader::*read)()) {
    supervise_clang(std::string(sources[unit.file].path), [&] {
      Compilation compilation(unit, sources, warnings);
      const Parsed parsed = compilation.run();
      (Reader(parsed.get(), sources, linkage, program).*read)();
    });
  };
  for (const Unit& unit : units) add(unit, &Reader::read);
  if (std::ranges::any_of(program.functions, [](const Function& function) {
        return function.body == none<StatementId> && library_defines(function.name);
      })) {
    add({sources.add("<C library>", library)}, &Reader::supply);
  }
  return program;
}

}  // namespace trawl::c
