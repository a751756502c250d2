#include "coordinator/import/promela/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "coordinator/import/promela/directive_condition.hpp"

#include "coordinator/import/redefinition.hpp"

namespace trawl::promela {
namespace {

std::string_view macro_name(Cursor& line) {
  if (line.peek().kind != Token::Kind::name) line.expected("the name of a macro");
  return line.take().text;
}

std::vector<Token> remaining(Cursor& line) {
  std::vector<Token> tokens;
  while (!line.at_end()) tokens.push_back(line.take());
  return tokens;
}

}  // namespace

Preprocessor::Preprocessor(const ImportOptions& options, Model& model)
    : options_(&options), model_(&model), lexer_(model.sources), macros_(model.sources, lexer_) {
  for (std::string setting : options.defines) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      setting += " 1";
    } else {
      setting[equals] = ' ';
    }
    Cursor line(model.sources, lexer_.scan(model.sources.add("<-D>", setting)));
    if (equals == 0) line.expected("the name of a macro before the '='");
    macros_.define(line);
  }
}

std::vector<Token> Preprocessor::read(FileId file) {
  open(file, {});
  std::vector<Token> tokens = macros_.expand([&] { return next_token(); });
  return ended(std::move(tokens), scanned_[file].back().position);
}

std::vector<Token> Preprocessor::read(const Text& text) {
  const std::vector<Token> scanned = lexer_.scan(text);
  open_.push_back({.tokens = &scanned});
  return ended(macros_.expand([&] { return next_token(); }), scanned.back().position);
}

void Preprocessor::open(FileId file, Position from) {
  if (included_once_.contains(file)) return;
  check_nesting(open_.size(), max_structure_nesting, "includes", model_->sources, from);
  std::vector<Token>& tokens = scanned_[file];
  check_count(scanned_.size(), max_list_length, "files are included", model_->sources, from);
  if (tokens.empty()) tokens = lexer_.scan(file);
  tokens_read_ += weight(tokens);
  check_count(tokens_read_, max_tokens, "tokens come from includes", model_->sources, from);
  open_.push_back({.tokens = &tokens});
}

Token Preprocessor::next_token() {
  while (!open_.empty()) {
    OpenFile& file = open_.back();
    Token token = (*file.tokens)[file.next++];
    if (token.kind == Token::Kind::end) {
      if (!file.conditionals.empty()) {
        model_->sources.fail(file.conditionals.back().position, "this conditional has no #endif");
      }
      open_.pop_back();
    } else if (token.starts_line && token.text == "#") {
      directive(rest_of_line());
    } else if (file.active()) {
      if (token.starts_line || token.position.line != previous_.line) ++row_;
      previous_ = token.position;
      token.row = row_;
      return token;
    }
  }
  return {};
}

Cursor Preprocessor::rest_of_line() {
  OpenFile& file = open_.back();
  const auto begin = file.tokens->begin() + static_cast<std::ptrdiff_t>(file.next);
  const auto end =
      std::find_if(begin, file.tokens->end(), [](const Token& token) { return token.starts_line; });
  file.next += end - begin;
  Position after = end[-1].position;
  after.column += end[-1].text.size();
  return {model_->sources, ended({begin, end}, after)};
}

void Preprocessor::directive(Cursor line) {
  const Token word = line.take();
  if (conditional(word, line) || !open_.back().active()) return;
  const Sources& sources = model_->sources;
  if (word.text == "define") {
    const Token name = line.peek();
    const auto sets = [&](const std::string& setting) {
      return setting.substr(0, setting.find('=')) == name.text;
    };
    if (std::ranges::any_of(options_->defines, sets)) {
      model_->warnings.push_back(
          sources.diagnostic(name.position, "warning", redefinition(std::string(name.text))));
    }
    macros_.define(line);
  } else if (word.text == "undef") {
    macros_.undefine(macro_name(line));
  } else if (word.text == "include") {
    include(line);
  } else if (word.text == "error") {
    sources.fail(word.position, "#error " + spelled(remaining(line)));
  } else if (word.text == "warning") {
    model_->warnings.push_back(sources.diagnostic(word.position, "warning", spelled(remaining(line))));
  } else if (word.text == "pragma") {
    if (line.is("once")) included_once_.insert(word.position.file);
  } else if (word.kind == Token::Kind::name && word.text != "line" && word.text != "ident") {
    sources.fail(word.position, fmt::format("unknown directive '#{}'", word.text));
  } else if (word.kind == Token::Kind::symbol) {
    sources.fail(word.position, "expected a directive after '#'");
  }
}

bool Preprocessor::conditional(const Token& word, Cursor& line) {
  const Sources& sources = model_->sources;
  std::vector<Conditional>& conditionals = open_.back().conditionals;
  if (word.text == "if" || word.text == "ifdef" || word.text == "ifndef") {
    conditionals.push_back({.position = word.position, .settled = !open_.back().active()});
  } else if (word.text != "elif" && word.text != "else" && word.text != "endif") {
    return false;
  } else if (conditionals.empty()) {
    sources.fail(word.position, fmt::format("#{} without #if", word.text));
  }
  if (word.text == "endif") {
    conditionals.pop_back();
    return true;
  }
  const auto holds = [&] {
    if (word.text.ends_with("def")) return macros_.defined(macro_name(line)) == (word.text == "ifdef");
    return word.text == "else" || directive_condition(line, macros_, sources);
  };
  Conditional& current = conditionals.back();
  if (current.after_else) sources.fail(word.position, fmt::format("#{} after #else", word.text));
  current.after_else = word.text == "else";
  current.active = !current.settled && holds();
  current.settled |= current.active;
  return true;
}

void Preprocessor::include(Cursor& line) {
  const Position position = line.position();
  const bool literal = line.is("<") || line.peek().kind == Token::Kind::string;
  std::vector<Token> tokens = literal ? remaining(line) : macros_.expand(remaining(line));
  const bool quoted = !tokens.empty() && tokens[0].kind == Token::Kind::string;
  const std::string text = quoted ? std::string(tokens[0].text) : spelled(tokens);
  if (text.size() < 3 || !(quoted || (text.front() == '<' && text.back() == '>'))) {
    model_->sources.fail(position, "expected a file name in quotes after #include");
  }
  const std::string name = text.substr(1, text.size() - 2);

  std::vector<std::filesystem::path> folders;
  if (quoted) folders.push_back(std::filesystem::path(model_->sources[position.file].path).parent_path());
  folders.insert(folders.end(), options_->include_folders.begin(), options_->include_folders.end());
  for (const std::filesystem::path& folder : folders) {
    if (const auto file = model_->sources.open(folder / name)) return open(*file, position);
  }
  model_->sources.fail(position, fmt::format("cannot find '{}'; name its folder with -I", name));
}

}  // namespace trawl::promela
