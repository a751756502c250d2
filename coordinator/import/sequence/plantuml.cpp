#include "coordinator/import/sequence/plantuml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "common/source/limits.hpp"
#include "coordinator/import/sequence/lower.hpp"
#include "coordinator/import/sequence/plantuml_arrow.hpp"
#include "coordinator/import/sequence/plantuml_labels.hpp"

namespace trawl::sequence {
namespace {

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Reads the lines between one `@startuml` and its `@enduml`.
class Reader {
 public:
  Reader(const Sources& sources, std::span<const Line> lines, Diagram& diagram)
      : sources_(sources), lines_(lines), diagram_(diagram) {}

  void read() {
    open_.push_back({.item = std::move(diagram_.body)});
    open_[0].item.operands.emplace_back();
    while (next_ < lines_.size()) {
      position_ = lines_[next_].position;
      statement(lines_[next_++].text);
    }
    if (open_.size() > 1)
      sources_.fail(open_.back().item.position, fmt::format("this '{}' has no 'end'", open_.back().name));
    diagram_.body = std::move(open_[0].item);
    labels_.add_timings(diagram_, sources_);
  }

 private:
  struct Open {
    Item item;
    std::string name;
  };
  struct Call {
    Index from = absent;
    Index to = absent;
  };

  [[noreturn]] void fail(std::string_view cause) const { sources_.fail(position_, cause); }
  std::vector<Item>& items() { return open_.back().item.operands.back().items; }

  void statement(const std::string& text) {
    if (const std::optional<Arrow> arrow = read_arrow(text))
      return arrow->hidden ? void() : add_arrow(*arrow);
    for (const char* spacing : {"==", "...", "…", "||"}) {
      if (text.starts_with(spacing)) return;
    }
    if (text.starts_with("<style>")) return text.ends_with("</style>") ? void() : skip_until("</style>");
    if (text.starts_with('{') && labels_.read_duration(text, position_)) return;
    LineCursor cursor(text);
    if (!cursor.accept("/")) cursor.accept("&");
    LineCursor named = cursor;
    const std::string keyword = lower_case(cursor.word());
    if (declaration(keyword, cursor) || fragment(keyword, cursor) || activity(keyword, cursor) ||
        decoration(keyword, cursor)) {
      return;
    }
    const Participant participant = read_participant(named);
    const bool activates = named.accept("++");
    if (participant.name.empty() || !(activates || named.accept("--")))
      fail("this is no line of a sequence diagram: expected a participant, a message or a fragment");
    activates ? activate(lifeline(participant)) : deactivate(lifeline(participant));
  }

  /// Skips past the line that reads `end`, whatever its case and blanks. Gives the text before it.
  std::string text_until(const std::string& end, const std::string& other_end = "") {
    std::string text;
    while (next_ < lines_.size()) {
      const std::string& line = lines_[next_++].text;
      std::string tight = lower_case(line);
      std::erase_if(tight, [](char c) { return c == ' ' || c == '\t'; });
      if (tight == end || tight == other_end) return text;
      text += line + ' ';
    }
    fail(fmt::format("'{}' is missing after this", end.starts_with("end") ? "end " + end.substr(3) : end));
  }
  void skip_until(const std::string& end) { text_until(end); }

  Index lifeline(const Participant& participant) {
    if (participant.name.empty()) return absent;
    const auto [entry, added] = lifelines_.try_emplace(participant.name, diagram_.lifelines.size());
    if (added)
      diagram_.lifelines.push_back({participant.name, plain_text(participant.shown), false, position_});
    return entry->second;
  }
  Index required_lifeline(LineCursor& cursor) {
    const Index named = lifeline(read_participant(cursor));
    if (named == absent) fail("expected the name of a participant");
    return named;
  }

  bool declaration(std::string keyword, LineCursor& cursor) {
    const auto is_kind = [](const std::string& word) {
      return is_one_of(word, {"participant", "actor", "boundary", "control", "entity", "database",
                              "collections", "queue"});
    };
    if (keyword == "create") {
      LineCursor ahead = cursor;
      const std::string kind = lower_case(ahead.word());
      keyword = is_kind(kind) && !ahead.done() ? lower_case(cursor.word()) : "participant";
    }
    if (!is_kind(keyword)) return false;
    const Index declared = required_lifeline(cursor);
    diagram_.lifelines[declared].actor |= keyword == "actor";
    if (cursor.rest().ends_with('[')) skip_until("]");
    if (cursor.rest().ends_with('{')) fail("this is not a sequence diagram, and trawl reads no other kind");
    return true;
  }

  void add_arrow(const Arrow& arrow) {
    const Index from = lifeline(arrow.from);
    const std::size_t before = items().size();
    for (const Participant& target : arrow.to) {
      last_ = Call{from, lifeline(target)};
      add_message(*last_, arrow.label, arrow.lost);
    }
    ++diagram_.arrows;
    if (!arrow.anchor.empty()) labels_.anchor(arrow.anchor, diagram_.messages.size() - 1);
    if (arrow.beside_previous && before > 0) set_beside(before);
    const bool automatic = autoactivate_ && arrow.activation.empty();
    if (arrow.activation.starts_with("--") || (automatic && arrow.dotted)) deactivate(from);
    if (arrow.activation.ends_with("++") || (automatic && !arrow.dotted)) activate(last_->to);
  }

  void add_message(Call call, std::string label, bool lost) {
    const auto number = static_cast<Index>(diagram_.messages.size());
    Message message =
        message_labelled(labels_.without_constraint(std::move(label), number, position_), position_);
    message.lost = lost && call.from != absent;
    if (call.from != absent) message.send = diagram_.add({{call.from}, number, position_});
    if (call.to != absent && !message.lost) message.receive = diagram_.add({{call.to}, number, position_});
    for (const Index end : {message.send, message.receive}) {
      if (end != absent) items().push_back({.position = position_, .occurrence = end});
    }
    diagram_.messages.push_back(std::move(message));
  }

  /// Makes the items from `begin` on parallel to the message or fragment before them.
  void set_beside(std::size_t begin) {
    std::vector<Item>& all = items();
    const auto split_off = [&](std::size_t from) {
      Operand tail{
          {std::make_move_iterator(all.begin() + std::ptrdiff_t(from)), std::make_move_iterator(all.end())}};
      all.resize(from);
      return tail;
    };
    const auto message_at = [&](std::size_t at) {
      return all[at].occurrence == absent ? absent : diagram_.occurrences[all[at].occurrence].message;
    };
    Operand added = split_off(begin);
    if (all.back().kind != Item::Kind::par) {
      const bool both_ends =
          begin > 1 && message_at(begin - 1) != absent && message_at(begin - 1) == message_at(begin - 2);
      Item par{.kind = Item::Kind::par, .position = position_};
      par.operands.push_back(split_off(begin - (both_ends ? 2 : 1)));
      all.push_back(std::move(par));
    }
    all.back().operands.push_back(std::move(added));
  }

  void activate(Index callee) { calls_.push_back({last_ ? last_->from : absent, callee}); }
  void deactivate(Index callee) {
    const auto found =
        std::find_if(calls_.rbegin(), calls_.rend(), [&](Call call) { return call.to == callee; });
    if (found != calls_.rend()) calls_.erase(std::next(found).base());
  }

  bool activity(const std::string& keyword, LineCursor& cursor) {
    if (keyword == "activate") {
      activate(required_lifeline(cursor));
    } else if (keyword == "deactivate" && cursor.done()) {
      if (!calls_.empty()) calls_.pop_back();
    } else if (keyword == "deactivate" || keyword == "destroy") {
      deactivate(required_lifeline(cursor));
    } else if (keyword == "autoactivate") {
      autoactivate_ = !cursor.accept_word("off");
    } else if (keyword == "return") {
      if (calls_.empty() && !last_) fail("there is no message to return from");
      const Call call = calls_.empty() ? *last_ : calls_.back();
      if (!calls_.empty()) calls_.pop_back();
      skip_styling(cursor);
      last_ = Call{call.to, call.from};
      add_message(*last_, cursor.done() ? "return" : plain_text(cursor.rest()), false);
      ++diagram_.arrows;
    } else {
      return false;
    }
    return true;
  }

  bool fragment(const std::string& keyword, LineCursor& cursor) {
    if (is_one_of(keyword, {"alt", "opt", "loop", "par", "par2", "break", "critical", "group", "partition",
                            "strict", "seq"})) {
      skip_styling(cursor);
      begin_fragment(keyword == "par2"        ? "par"
                     : keyword == "partition" ? "group"
                                              : keyword,
                     plain_text(cursor.rest()));
    } else if (keyword == "else" || keyword == "also") {
      if (open_.size() == 1) fail("this 'else' belongs to no fragment");
      open_.back().item.operands.emplace_back();
    } else if (keyword == "end") {
      if (!cursor.accept_word("box")) end_fragment();
    } else if (keyword == "ref") {
      skip_styling(cursor);
      if (!cursor.accept_word("over")) fail("expected 'over' after 'ref'");
      mention(cursor);
      const std::string text = cursor.accept(":") ? std::string(cursor.rest()) : text_until("endref", "end");
      LineCursor target(text);
      skip_styling(target);
      items().push_back(
          {.kind = Item::Kind::ref, .position = position_, .target = plain_text(target.rest())});
    } else {
      return false;
    }
    return true;
  }

  void begin_fragment(std::string name, std::string label) {
    if (open_.size() > max_structure_nesting)
      fail(fmt::format("fragments are nested more than {} deep", max_structure_nesting));
    Item item{.position = position_, .operands = std::vector<Operand>(1)};
    label = labels_.without_constraint(std::move(label), item, diagram_);
    // PlantUML has no keyword for some operators, so people write `group strict`.
    LineCursor cursor(label);
    const std::string first = cursor.word();
    const bool lists = is_one_of(first, {"ignore", "consider"}) && cursor.rest().starts_with('{');
    const bool operates = (cursor.done() || cursor.rest().starts_with('[')) &&
                          is_one_of(first, {"strict", "seq", "neg", "assert", "par", "alt", "opt", "loop",
                                            "break", "critical"});
    if (name == "group" && (lists || operates)) {
      name = first;
      label = std::string(cursor.rest());
    }
    if (name == "loop") std::tie(item.least, item.most) = rounds_in(label);
    open_.push_back({std::move(item), std::move(name)});
  }

  void end_fragment() {
    if (open_.size() == 1) fail("this 'end' belongs to no fragment");
    Open ended = std::move(open_.back());
    open_.pop_back();
    if (ended.name == "group") ended.name = ended.item.operands.size() > 1 ? "alt" : "seq";
    apply_operator(ended.item, ended.name, diagram_, sources_);
    items().push_back(std::move(ended.item));
  }

  void mention(LineCursor& cursor) {
    do {
      lifeline(read_participant(cursor));
    } while (cursor.accept(","));
    skip_styling(cursor);
  }

  void note(const std::string& keyword, LineCursor& cursor) {
    skip_styling(cursor);
    const bool everywhere = lower_case(cursor.word()) == "across";
    cursor.accept_word("of");
    if (!everywhere) mention(cursor);
    if (cursor.rest().find(':') == std::string_view::npos) text_until("endnote", "end" + keyword);
  }

  bool decoration(std::string keyword, LineCursor& cursor) {
    if (is_one_of(keyword, {"left", "right", "center", "top"})) keyword = lower_case(cursor.word());
    if (is_one_of(keyword, {"note", "hnote", "rnote"})) {
      note(keyword, cursor);
    } else if (keyword == "title") {
      cursor.accept(":");
      diagram_.names.push_back(
          plain_text(cursor.done() ? text_until("endtitle") : std::string(cursor.rest())));
    } else if (is_one_of(keyword, {"header", "footer", "caption", "legend"})) {
      for (const char* place : {"top", "bottom", "left", "right", "center"}) cursor.accept_word(place);
      if (cursor.done()) skip_until("end" + keyword);
    } else if (keyword == "skinparam" || keyword == "sprite") {
      const bool below = next_ < lines_.size() && lines_[next_].text == "{";
      for (int depth = cursor.rest().ends_with('{') || below ? 1 : 0; depth > 0;) {
        if (next_ == lines_.size()) fail("this '{' is never closed");
        const std::string& line = lines_[next_++].text;
        depth += line.ends_with('}') ? -1 : line.ends_with('{') && line != "{" ? 1 : 0;
      }
    } else {
      return is_one_of(
          keyword, {"autonumber", "hide", "show", "scale", "box", "endbox", "newpage", "ignore", "mainframe",
                    "url", "skin", "footbox", "to", "minwidth", "autonewpage", "skinparamlocked"});
    }
    return true;
  }

  const Sources& sources_;
  std::span<const Line> lines_;
  Diagram& diagram_;
  std::size_t next_ = 0;
  Position position_;
  std::vector<Open> open_;
  std::map<std::string, Index> lifelines_;
  TimedLabels labels_;
  /// The activations, for `return`.
  std::vector<Call> calls_;
  std::optional<Call> last_;
  bool autoactivate_ = false;
};

/// `@startuml NAME` or `@startuml(id=NAME)`.
std::string name_in(const std::string& start) {
  LineCursor cursor(start);
  cursor.word();
  const std::string rest(cursor.rest());
  return cursor.enclosed("(id=", ")").value_or(cursor.enclosed("\"", "\"").value_or(rest));
}

}  // namespace

std::vector<Diagram> read_plantuml(Sources& sources, FileId file, const std::vector<std::string>& defines) {
  Diagram blank;
  std::vector<Line> lines = plantuml_lines(sources, file, defines, blank);
  const auto starts = [](const Line& line) { return lower_case(line.text).starts_with("@start"); };
  const auto ends = [](const Line& line) { return lower_case(line.text).starts_with("@end"); };
  if (std::ranges::none_of(lines, starts)) {
    lines.insert(lines.begin(), {"@startuml", {file, 1, 1}});
    lines.push_back({"@enduml", {}});
  }
  std::vector<Diagram> diagrams;
  for (auto start = lines.begin(); (start = std::find_if(start, lines.end(), starts)) != lines.end();) {
    if (!lower_case(start->text).starts_with("@startuml"))
      sources.fail(start->position, "this is not a sequence diagram, and trawl reads no other kind");
    const auto end = std::find_if(start, lines.end(), ends);
    if (end == lines.end()) sources.fail(start->position, "'@enduml' is missing after this");
    Diagram& diagram = diagrams.emplace_back(blank);
    diagram.body.position = start->position;
    if (const std::string name = name_in(start->text); !name.empty()) diagram.names.push_back(name);
    Reader(sources, {start + 1, end}, diagram).read();
    const std::string stem = std::filesystem::path(sources[file].path).stem();
    if (diagram.names.empty())
      diagram.names.push_back(stem + (diagrams.size() > 1 ? std::to_string(diagrams.size()) : ""));
    start = end;
  }
  if (std::ranges::all_of(diagrams, [](const Diagram& diagram) { return diagram.lifelines.empty(); }))
    sources.fail(diagrams[0].body.position, "this diagram has no participant");
  return diagrams;
}

void import_plantuml(const ImportOptions& options, FileId main, Model& model) {
  const std::vector<Diagram> file = read_plantuml(model.sources, main, options.defines);
  lower(file, options, model);
  for (const Diagram& diagram : file) {
    model.summary["lifelines"] += diagram.lifelines.size();
    model.summary["messages"] += diagram.arrows;
  }
}

}  // namespace trawl::sequence
