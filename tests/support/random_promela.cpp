#include "tests/support/random_promela.hpp"

#include <random>
#include <vector>

namespace trawl::testing {
namespace {

using Words = std::vector<std::string>;

// A braced list is evaluated in order, which keeps a seed's text the same with every compiler.
std::string text(const Words& words) {
  std::string all;
  for (const std::string& word : words) all += word;
  return all;
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  int below(int limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(int count) { return below(count) == 0; }
  std::string number(int limit) { return std::to_string(below(limit)); }
  std::string pick(const Words& words) { return words[below(static_cast<int>(words.size()))]; }

 private:
  std::mt19937_64 engine_;
};

std::string formula(Dice& dice, int depth, const Words& prefixes, const Words& more_atoms) {
  if (depth == 0 || dice.one_in(6)) {
    if (!more_atoms.empty() && dice.one_in(4)) return text({"(", dice.pick(more_atoms), ")"});
    return text(
        {"(", dice.pick({"a", "b", "row[0]"}), dice.pick({" == ", " != ", " > "}), dice.number(2), ")"});
  }
  if (dice.below(5) < 3)
    return text({dice.pick(prefixes), "(", formula(dice, depth - 1, prefixes, more_atoms), ")"});
  return text({"(", formula(dice, depth - 1, prefixes, more_atoms),
               dice.pick({" && ", " || ", " -> ", " U ", " U ", " W ", " V "}),
               formula(dice, depth - 1, prefixes, more_atoms), ")"});
}

/// Where a statement stands.
struct Context {
  int depth = 0;
  bool in_loop = false;
  bool in_atomic = false;
  bool in_for = false;
  /// It opens an option, a block or an escape, where Spin takes no `else` of its own and no label.
  bool opens = false;
};

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : dice_(seed) {}

  std::string program() {
    const int property = dice_.below(6);
    has_formula_ = property < 4;
    marks_ = property == 4 ? Words{"end", "accept", "progress"} : Words{"end"};
    has_priorities_ = dice_.one_in(12);
    has_rendezvous_ = !has_priorities_ && dice_.one_in(2);
    has_queue_ = !dice_.one_in(3);
    has_helper_ = dice_.one_in(4);
    std::string all = declarations();
    const int count = 2 + static_cast<int>(dice_.one_in(3));
    budget_per_process_ = count == 2 ? 9 : 5;
    std::string runs;
    for (int i = 0; i < count; ++i) all += proctype("p" + std::to_string(i), runs);
    if (!runs.empty()) all += text({"init { ", dice_.one_in(2) ? "atomic { " + runs + "}" : runs, " }\n"});
    if (has_formula_) {
      const Words prefixes{"[]", "[]", "<>", "<>", "!"};
      all +=
          text({"ltl f { ", dice_.pick({"", "[]", "<>"}), "(", formula(dice_, 2, prefixes, atoms_), ") }\n"});
    }
    return all;
  }

 private:
  std::string declarations() {
    std::string all = text({"#define NEXT(v) ((v + 1) % 3)\nmtype = { ping, pong };\n",
                            "typedef Pair { bit low; byte high[2] }\nbyte a, b = ", dice_.number(3),
                            ", row[2];\nbool flag;\nPair pair;\n"});
    if (has_queue_)
      all += text({"chan q[2] = [", dice_.pick({"1", "1", "2", "3"}), "] of { mtype, byte };\n"});
    if (has_queue_) atoms_.emplace_back("len(q[0]) > 0");
    if (has_rendezvous_) all += "chan r[2] = [0] of { mtype, byte };\n";
    if (has_helper_) all += "proctype helper(byte v) { chan own = [1] of { byte }; own!v; own?b }\n";
    return all + "inline swap(u, v) { u = (u + v) % 3; v = NEXT(u) }\n";
  }

  std::string proctype(const std::string& name, std::string& runs) {
    const bool active = !dice_.one_in(3);
    has_parameter_ = !active && (has_queue_ || has_rendezvous_);
    parameter_is_rendezvous_ = has_rendezvous_ && (!has_queue_ || dice_.one_in(2));
    has_own_channel_ = dice_.one_in(8);
    budget_ = budget_per_process_;
    const std::string priority = has_priorities_ ? " priority " + dice_.pick({"1", "2", "3"}) : "";
    if (!active) {
      const std::string passed =
          text({parameter_is_rendezvous_ ? ", r[" : ", q[", dice_.pick({"0", "0", "a % 2"}), "]"});
      runs += text(
          {"run ", name, "(", dice_.pick({"1", "a"}), has_parameter_ ? passed : "", ")", priority, "; "});
    }
    std::string all =
        text({active ? "active " : "", "proctype ", name, "(", active ? "" : "byte x",
              has_parameter_ ? "; chan c" : "", ")", active ? priority : "",
              dice_.one_in(12) ? " provided (a != 2)" : "", " {\n  byte i", active ? ", x = _pid % 3" : "",
              ";\n", has_own_channel_ ? "  chan own = [1] of { mtype, byte };\n" : ""});
    labels_.resize(1 + dice_.below(3));
    for (std::string& label : labels_) {
      label = text({dice_.one_in(3) ? dice_.pick(marks_) : "L", std::to_string(++names_)});
    }
    for (const std::string& label : labels_) all += text({label, ": ", statement({}, true), ";\n"});
    if (has_helper_ && dice_.one_in(2)) all += text({"  run helper(", dice_.pick({"1", "x"}), ")\n"});
    if (active) atoms_.push_back(text({name, "@", dice_.pick(labels_)}));
    return all + "}\n";
  }

  std::string mark() { return text({dice_.pick(marks_), std::to_string(++names_), ": "}); }

  std::string variable() { return dice_.pick({"a", "a", "b", "x", "x", "row[x % 2]", "pair.high[a % 2]"}); }

  std::string value() {
    switch (dice_.below(7)) {
      case 0: return variable();
      case 1:
      case 2: return text({"NEXT(", variable(), ")"});
      case 3: return text({"(", comparison(), " -> ", dice_.number(3), " : ", variable(), ")"});
      case 4:
        return text({"((", variable(), dice_.pick({" * ", " ^ ", " << ", " | "}), variable(), ") % 3)"});
      default: return dice_.number(3);
    }
  }

  std::string comparison() {
    return text({variable(), dice_.pick({" == ", " != ", " != ", " < ", " <= ", " >= "}), dice_.number(3)});
  }

  std::string condition() {
    switch (dice_.below(16)) {
      case 0: return dice_.pick({"flag", "!flag", "pair.low"});
      case 1: return text({comparison(), dice_.pick({" && ", " || "}), comparison()});
      case 2: return "timeout";
      case 3:
        return has_queue_ ? text({dice_.pick({"empty", "nempty", "full", "nfull"}), "(q[0])"}) : "a == b";
      case 4: return has_queue_ ? text({"q[0]", dice_.pick({"?[", "?\?["}), kind(), ", x]"}) : "a != b";
      case 5:
        return marks_.size() == 1 && !has_formula_ ? dice_.pick({"_nr_pr < 3", "_last != 1"}) : "a <= b";
      default: return comparison();
    }
  }

  std::string kind() { return dice_.pick({"ping", "ping", "pong"}); }

  std::string communication() {
    Words buffered;
    Words unbuffered;
    if (has_queue_) buffered = {"q[0]", "q[0]", "q[a % 2]"};
    if (has_own_channel_) buffered.emplace_back("own");
    if (has_rendezvous_) unbuffered = {"r[0]", "r[0]", "r[0]", "r[a % 2]"};
    if (has_parameter_) (parameter_is_rendezvous_ ? unbuffered : buffered).emplace_back("c");
    if (buffered.empty() && unbuffered.empty()) return assignment();
    const bool meets = buffered.empty() || (!unbuffered.empty() && !dice_.one_in(3));
    const std::string channel = dice_.pick(meets ? unbuffered : buffered);
    if (dice_.one_in(2)) {
      return text(
          {channel, !meets && dice_.one_in(5) ? "!!" : "!", kind(), ", ", dice_.pick({"x", "a", "1"})});
    }
    const std::string pattern = text(
        {dice_.pick({"ping", "pong", "_", "_"}), ", ", dice_.pick({"x", "x", "b", "_", "1", "eval(a)"})});
    if (meets) return channel + '?' + pattern;
    return text(
        {channel, dice_.pick({"?", "?", "?", "??"}), dice_.one_in(8) ? '<' + pattern + ">;" : pattern});
  }

  std::string assignment() {
    if (dice_.one_in(8)) return dice_.pick({"flag = !flag", "pair.low = a", "flag = a + 1"});
    return text({variable(), " = ", value()});
  }

  std::string simple(const Context& context) {
    switch (dice_.below(20)) {
      case 0: return dice_.one_in(2) ? "assert(a + b + x < 5)" : assignment();
      case 1: return context.opens || context.depth == 0 ? assignment() : "skip";
      case 2: return "printf(\"%d\\n\", x)";
      case 3: return dice_.pick({"swap(a, b)", "swap(x, a)", "select(x : 0 .. 2);"});
      case 4:
        return has_priorities_ ? text({"set_priority(", dice_.pick({"0", "_pid"}), ", a + 1)"})
                               : assignment();
      case 5:
        if (has_parameter_ && dice_.one_in(2))
          return parameter_is_rendezvous_ ? "c = r[x % 2]" : "c = q[x % 2]";
        return text({"{ byte late", std::to_string(++names_), dice_.pick({"", " = a"}), " }"});
      case 6:
      case 7: return condition();
      case 8:
      case 9:
      case 10:
      case 11:
      case 12:
      case 13: return communication();
      default: return assignment();
    }
  }

  std::string sequence(Context context) {
    ++context.depth;
    context.opens = true;
    std::string all = statement(context);
    context.opens = false;
    for (int more = dice_.below(3); more > 0; --more) {
      all += text({dice_.pick({"; ", " -> ", "\n    "}), !context.in_atomic && dice_.one_in(12) ? mark() : "",
                   statement(context)});
    }
    return all;
  }

  std::string option_end(const Context& context) {
    if (context.in_loop && dice_.one_in(4)) return "; break";
    return dice_.one_in(10) ? "; goto " + dice_.pick(labels_) : "";
  }

  std::string options(Context context, bool loops) {
    context.in_loop |= loops;
    std::string all = loops ? "do" : "if";
    for (int count = 1 + dice_.below(3); count > 0; --count)
      all += text({"\n  :: ", sequence(context), option_end(context)});
    if (dice_.one_in(6)) all += context.in_loop ? "\n  :: break" : "\n  :: goto " + dice_.pick(labels_);
    if (!context.opens && dice_.one_in(3))
      all += text({"\n  :: else -> ", assignment(), option_end(context)});
    return all + (loops ? "\n  od" : "\n  fi");
  }

  std::string d_step() {
    std::string first = dice_.one_in(2) ? comparison() : assignment();
    if (has_rendezvous_ && dice_.one_in(4)) first = "r[0]?_, x";
    if (has_queue_ && dice_.one_in(6)) first = dice_.pick({"q[0]!ping, a", "q[0]?ping, b"});
    std::string all = text({"d_step { ", first, "; "});
    if (dice_.one_in(2)) {
      all += text({"if :: ", comparison(), " -> ", assignment(), " :: else :: ", comparison(), " -> ",
                   assignment(), " fi; "});
    }
    // Spin refuses a jump to a d_step, but not to braces around one.
    return text({"{ ", all, assignment(), " } }"});
  }

  std::string statement(Context context, bool compound = false) {
    if (--budget_ < 0 || context.depth > 2 || (!compound && dice_.below(5) < 3)) return simple(context);
    switch (dice_.below(12)) {
      case 0:
      case 1: return options(context, false);
      case 2:
      case 3:
      case 4:
      case 5: return options(context, !context.in_atomic);
      case 6:
      case 7:
      case 8:
        context.in_atomic = true;
        return text({"atomic { ", sequence(context), option_end(context), " }"});
      case 9: return d_step();
      case 10:
        if (context.opens) return text({"{ ", sequence(context), " }"});
        return text({"{ ", sequence(context), " } unless { ",
                     dice_.one_in(2) ? comparison() : communication(), "; ", assignment(), " }"});
      default:
        if (context.in_for) return simple(context);
        context.in_for = context.in_loop = true;
        return text({"{ for (i : 0 .. 1) { ", sequence(context), " } }"});
    }
  }

  Dice dice_;
  bool has_formula_ = false;
  bool has_priorities_ = false;
  bool has_rendezvous_ = false;
  bool has_queue_ = false;
  bool has_helper_ = false;
  Words marks_;
  Words atoms_;
  int names_ = 0;
  int budget_per_process_ = 0;

  bool has_parameter_ = false;
  bool parameter_is_rendezvous_ = false;
  bool has_own_channel_ = false;
  Words labels_;
  int budget_ = 0;
};

}  // namespace

std::string random_promela(std::uint64_t seed) { return Generator(seed).program(); }

std::string random_formula(std::uint64_t seed, bool with_next) {
  Dice dice(seed);
  Words prefixes{"[]", "[]", "<>", "<>", "!"};
  if (with_next) prefixes.emplace_back("X");
  return formula(dice, 3, prefixes, {"flag"});
}

}  // namespace trawl::testing
