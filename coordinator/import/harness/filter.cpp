#include <regex.h>

#include <array>

#include "coordinator/import/harness/harness.hpp"

namespace trawl::harness {
namespace {

/// `s/old/new/`, perhaps with `g`.
class Substitution {
 public:
  Substitution(const Sources& sources, const Excerpt& command) {
    const std::string& text = command.text;
    std::vector<std::string> parts(1);
    for (std::size_t i = 2; i < text.size(); ++i) {
      if (text[i] == text[1]) {
        parts.emplace_back();
        continue;
      }
      if (text[i] == '\\' && i + 1 < text.size() && text[++i] != text[1]) parts.back() += '\\';
      parts.back() += text[i];
    }
    if (!text.starts_with('s') || parts.size() != 3 || (!parts[2].empty() && parts[2] != "g")) {
      sources.fail(command.position, "expected s/old/new/ or s/old/new/g");
    }
    if (regcomp(&pattern_, parts[0].c_str(), 0) != 0) {
      sources.fail(command.position, "this is not a regular expression of sed");
    }
    replacement_ = parts[1];
    everywhere_ = parts[2] == "g";
  }
  Substitution(const Substitution&) = delete;
  Substitution& operator=(const Substitution&) = delete;
  ~Substitution() { regfree(&pattern_); }

  [[nodiscard]] std::string apply(const std::string& line) const {
    std::string result;
    std::size_t at = 0;
    for (Groups groups; at <= line.size() && regexec(&pattern_, line.c_str() + at, groups.size(),
                                                     groups.data(), at == 0 ? 0 : REG_NOTBOL) == 0;) {
      result += line.substr(at, groups[0].rm_so) + expansion(line.c_str() + at, groups);
      at += groups[0].rm_eo;
      if (!everywhere_) break;
      if (groups[0].rm_eo == groups[0].rm_so) result += line.substr(at++, 1);
    }
    return at < line.size() ? result + line.substr(at) : result;
  }

 private:
  using Groups = std::array<regmatch_t, 10>;

  [[nodiscard]] std::string expansion(const char* text, const Groups& groups) const {
    std::string result;
    for (std::size_t i = 0; i < replacement_.size(); ++i) {
      const bool escaped = replacement_[i] == '\\' && i + 1 < replacement_.size();
      const char c = replacement_[i += escaped ? 1 : 0];
      if (escaped ? c < '0' || c > '9' : c != '&') {
        result += c;
      } else if (const regmatch_t& group = groups[escaped ? c - '0' : 0]; group.rm_so >= 0) {
        result.append(text + group.rm_so, text + group.rm_eo);
      }
    }
    return result;
  }

  regex_t pattern_{};
  std::string replacement_;
  bool everywhere_ = false;
};

}  // namespace

std::string filtered(const Sources& sources, const std::vector<Excerpt>& filters, const std::string& text) {
  std::string result = text;
  for (const Excerpt& command : filters) {
    const Substitution substitution(sources, command);
    const std::vector<Excerpt> lines = lines_of({std::move(result), {}});
    result.clear();
    for (const Excerpt& line : lines) result += substitution.apply(line.text) + '\n';
  }
  return result;
}

}  // namespace trawl::harness
