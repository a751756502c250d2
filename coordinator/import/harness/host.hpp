#pragma once

#include "coordinator/import/harness/abstraction.hpp"

namespace trawl::harness {

/// Makes a model in which Promela owns the processes, and C functions are their bodies.
class Host {
 public:
  /// Parses the C. All must outlive it, and `options` come from `options_for`. Throws InputError.
  Host(const Harness& harness, const ImportOptions& options, Abstraction& abstraction, Model& model);

  /// As it was when the host was made.
  [[nodiscard]] const c::Program& program() const { return hosting_.program; }

  /// Adds generated C to the main file.
  void add_support(const std::string& text);
  /// Adds generated Promela, which traces place at `position`.
  void add_promela(const std::string& text, Position position);
  /// Adds a proctype `name` that has `head` before its name. The tables may declare variables for `function`.
  void add_process(const std::string& head, const std::string& name, const std::string& parameters,
                   const std::string& body, const c::Function& function);

  /// Lowers it all. With `runs_main`, `main` is a process unless the harness says otherwise.
  void lower(bool runs_main, std::function<void(promela::Program&)> adjust = {}) &&;

 private:
  [[nodiscard]] std::vector<std::pair<Extraction, const c::Function*>> extractions(bool runs_main) const;
  [[nodiscard]] std::string declarations(const std::string& scope,
                                         const std::function<bool(const std::string&)>& belongs) const;
  void add_driver(const Excerpt& driver);
  void add_extraction(const Extraction& extraction, const c::Function& function);

  // threads.cpp
  void add_threads();

  const Harness& harness_;
  const ImportOptions& options_;
  Abstraction& abstraction_;
  Model& model_;
  promela::Hosting hosting_;
  /// The statements that create threads.
  std::size_t creations_ = 0;
  bool has_new_c_ = false;
};

/// Throws InputError if the harness names a function that `program` does not define.
void require_functions(const Harness& harness, const c::Program& program, const Sources& sources);

}  // namespace trawl::harness
