#pragma once

#include <map>
#include <set>

#include "coordinator/import/import.hpp"
#include "coordinator/import/promela/macros.hpp"

namespace trawl::promela {

/// The C preprocessor. It must outlive the tokens that it gives.
class Preprocessor {
 public:
  /// Included files and warnings go to `model`.
  Preprocessor(const ImportOptions& options, Model& model);

  /// The tokens of `file`, then `end`. Macros stay defined from one call to the next.
  std::vector<Token> read(FileId file);
  std::vector<Token> read(const Text& text);

 private:
  struct Conditional {
    Position position;
    bool active = false;
    bool settled = false;  ///< No later branch can be taken.
    bool after_else = false;
  };
  struct OpenFile {
    const std::vector<Token>* tokens;
    std::size_t next = 0;
    std::vector<Conditional> conditionals;

    [[nodiscard]] bool active() const { return conditionals.empty() || conditionals.back().active; }
  };

  void open(FileId file, Position from);
  Token next_token();
  Cursor rest_of_line();
  void directive(Cursor line);
  bool conditional(const Token& word, Cursor& line);
  void include(Cursor& line);

  const ImportOptions* options_;
  Model* model_;
  Lexer lexer_;
  Macros macros_;
  std::map<FileId, std::vector<Token>> scanned_;
  std::set<FileId> included_once_;
  std::vector<OpenFile> open_;
  std::size_t tokens_read_ = 0;
  std::uint32_t row_ = 0;
  Position previous_;
};

}  // namespace trawl::promela
