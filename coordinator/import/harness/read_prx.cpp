#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "common/source/files.hpp"
#include "coordinator/import/harness/harness.hpp"

namespace trawl::harness {
namespace {

using Kind = Extraction::Kind;

constexpr std::uint32_t max_copies = 255;

struct Flag {
  std::string_view text;
  Kind kind;
  bool takes_name = true;
};

constexpr auto flags = std::to_array<Flag>({
    {"-x", Kind::running, false},
    {"-xe", Kind::callable, false},
    {"-a", Kind::running},
    {"-p", Kind::startable},
    {"-E", Kind::startable},
    {"-e", Kind::callable},
    {"-f", Kind::atomic},
    {"-i", Kind::inlined},
    {"-n", Kind::body},
});

/// Options of `%G` that only tune Spin's search or Modex's output.
constexpr auto tuning = std::to_array<std::string_view>(
    {"maxdepth", "memlim", "shortest", "quality", "exhaustive", "io_only", "use_vals", "zflag"});

bool is_comment(const std::string& line) { return line.empty() || line[0] == '#' || line.starts_with("//"); }

std::string table_name(const std::string& word) {
  return word.ends_with(".lut") ? word.substr(0, word.size() - 4) : word;
}

class PrxReader {
 public:
  PrxReader(Sources& sources, FileId file, Harness& harness)
      : sources_(sources), harness_(harness), lines_(lines_of(whole_file(sources, file))) {
    source_ = harness.files.empty()
                  ? in_either_case(sources, std::filesystem::path(sources[file].path).replace_extension(".c"))
                  : harness.files[0];
  }

  void read() {
    while (next_ < lines_.size()) {
      const Excerpt line = rest_of(lines_[next_++]);
      if (is_comment(line.text) || line.text.starts_with("%%")) continue;
      if (line.text[0] != '%' || line.text.size() < 2) {
        sources_.fail(line.position, "expected a command such as %X, %L or %P");
      }
      command(line);
    }
    if (harness_.files.empty()) harness_.files.push_back(source_);
    for (const Excerpt& name : wanted_tables_) {
      if (!harness_.tables.contains(table_name(name.text)) && !read_table_file(name)) {
        sources_.fail(name.position, fmt::format("there is no %L and no file for the table '{}'", name.text));
      }
    }
  }

 private:
  void command(const Excerpt& line) {
    std::vector<Excerpt> words = words_of(rest_of(line, 2));
    words.erase(std::ranges::find_if(words, is_comment, &Excerpt::text), words.end());
    switch (line.text[1]) {
      case 'F': return source(line, words);
      case 'X': return extractions(words);
      case 'L': return table(words);
      case 'H': return harness_.headers.push_back(text(words));
      case 'B':
      case 'D': return harness_.types.push_back(text(words));
      case 'C': return harness_.functions.push_back(text(words));
      case 'P': return harness_.drivers.push_back(text(words));
      case 'A': return harness_.late_drivers.push_back(text(words));
      case 'G': return search_options();
      case 'O':
      case 'Q': return compiler_flags(words);
      case 'R': return run_flags(words);
      case 'T': return filters(words);
      default: sources_.fail(line.position, fmt::format("unknown command '{}'", line.text.substr(0, 2)));
    }
  }

  /// The lines up to the next command.
  Excerpt block() {
    Excerpt result{"", lines_[std::min(next_, lines_.size() - 1)].position};
    for (; next_ < lines_.size() && !lines_[next_].text.starts_with('%'); ++next_) {
      result.text += lines_[next_].text + '\n';
    }
    return result;
  }

  Excerpt text(const std::vector<Excerpt>& words) {
    return words.empty() ? block() : whole_file(sources_, open_beside(sources_, words[0]));
  }

  void source(const Excerpt& line, const std::vector<Excerpt>& words) {
    if (words.size() != 1) sources_.fail(line.position, "%F takes the name of one C file");
    source_ = sources_[open_beside(sources_, words[0])].path;
    use_source();
  }

  void use_source() {
    const auto same = [&](const std::string& path) {
      return std::filesystem::path(path).lexically_normal() ==
             std::filesystem::path(source_).lexically_normal();
    };
    const auto known = std::ranges::find_if(harness_.files, same);
    source_ = known == harness_.files.end() ? harness_.files.emplace_back(source_) : *known;
  }

  void extractions(const std::vector<Excerpt>& words) {
    use_source();
    for (std::size_t i = 0; i < words.size(); ++i) {
      const Excerpt& word = words[i];
      const auto name = [&]() -> const Excerpt& {
        if (++i == words.size()) sources_.fail(word.position, word.text + " needs a name after it");
        return words[i];
      };
      if (word.text == "-L") {
        table_ = table_name(wanted_tables_.emplace_back(name()).text);
        continue;
      }
      const std::size_t digits = std::min(word.text.find_first_of("0123456789"), word.text.size());
      const auto* flag = std::ranges::find(flags, word.text.substr(0, digits), &Flag::text);
      if (flag == flags.end()) {
        sources_.fail(word.position, "expected -x, -xe, -a, -p, -e, -E, -f, -i, -n or -L");
      }
      harness_.extractions.push_back({flag->kind, flag->takes_name ? name() : Excerpt{"", word.position},
                                      source_, copies(rest_of(word, digits)), table_});
    }
  }

  [[nodiscard]] std::uint32_t copies(const Excerpt& digits) const {
    if (digits.text.empty()) return 1;
    std::uint32_t count = 0;
    const char* end = digits.text.data() + digits.text.size();
    if (std::from_chars(digits.text.data(), end, count).ptr != end || count == 0 || count > max_copies) {
      sources_.fail(digits.position, fmt::format("expected a number of copies from 1 to {}", max_copies));
    }
    return count;
  }

  void table(const std::vector<Excerpt>& words) {
    const Excerpt lines = block();
    if (!words.empty()) read_table_file(words[0]);
    harness_.tables[words.empty() ? "" : table_name(words[0].text)].read(sources_, lines);
  }

  bool read_table_file(const Excerpt& name) {
    const std::string path =
        in_either_case(sources_, path_beside(sources_, name.position, table_name(name.text) + ".lut"));
    const auto file = sources_.open(path);
    if (file) {
      harness_.tables[table_name(name.text)].read(sources_, whole_file(sources_, *file));
    } else {
      harness_.absent.push_back(path);
    }
    return file.has_value();
  }

  void search_options() {
    for (Excerpt line : lines_of(block())) {
      std::ranges::replace(line.text, ':', ' ');
      const std::vector<Excerpt> words = words_of(line);
      if (words.empty() || is_comment(words[0].text)) continue;
      const std::string& key = words[0].text;
      const bool is_on = words.size() > 1 && words[1].text != "0";
      if (key == "noend") {
        harness_.seeks_deadlocks = !is_on;
      } else if (key == "loops" || key == "np_loops") {
        harness_.seeks_cycles |= is_on;
      } else if (key == "asserts") {
        if (!is_on) warn(words[0], "trawl checks assertions all the same");
      } else if (std::ranges::count(tuning, key) == 0) {
        sources_.fail(words[0].position, fmt::format("unknown search option '{}'", key));
      }
    }
  }

  void compiler_flags(const std::vector<Excerpt>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const Excerpt& word = words[i];
      const auto value = [&] {
        return word.text.size() == 2 && i + 1 < words.size() ? words[++i] : rest_of(word, 2);
      };
      if (word.text.starts_with("-D")) {
        harness_.defines.push_back(value().text);
      } else if (word.text.starts_with("-I")) {
        harness_.include_folders.push_back(path_beside(sources_, word.position, value().text));
      } else if (word.text.ends_with(".c") || word.text.ends_with(".o")) {
        const Excerpt source{word.text.substr(0, word.text.size() - 1) + 'c', word.position};
        harness_.linked.push_back(sources_[open_beside(sources_, source)].path);
      } else {
        warn(word, fmt::format("'{}' has no effect: trawl compiles no verifier", word.text));
      }
    }
  }

  void run_flags(const std::vector<Excerpt>& words) {
    for (const Excerpt& word : words) {
      if (word.text == "-E") {
        harness_.seeks_deadlocks = false;
      } else if (word.text == "-a" || word.text == "-l") {
        harness_.seeks_cycles = true;
      } else {
        warn(word, fmt::format("'{}' is an option of Spin's verifier, and has no effect", word.text));
      }
    }
  }

  /// No program is run: the substitutions of a pipeline of `sed` are made by trawl.
  void filters(const std::vector<Excerpt>& words) {
    bool starts_command = true;
    for (const Excerpt& word : words) {
      if (starts_command && word.text != "sed") {
        sources_.fail(word.position, "trawl runs no program for %T; it knows only sed 's/old/new/'");
      }
      if (!starts_command && word.text != "|" && word.text != "-e") harness_.filters.push_back(word);
      starts_command = word.text == "|";
    }
  }

  void warn(const Excerpt& at, std::string_view cause) {
    harness_.warnings.push_back(sources_.diagnostic(at.position, "warning", cause));
  }

  Sources& sources_;
  Harness& harness_;
  std::vector<Excerpt> lines_;
  std::size_t next_ = 0;
  std::string source_;
  std::string table_;
  std::vector<Excerpt> wanted_tables_;
};

}  // namespace

void read_prx(Sources& sources, FileId file, Harness& harness) {
  harness.has_prx = true;
  harness.defines.emplace_back("MODEX");
  PrxReader(sources, file, harness).read();
}

}  // namespace trawl::harness
