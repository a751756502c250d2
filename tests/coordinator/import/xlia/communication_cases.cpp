#include "tests/coordinator/import/xlia/cases.hpp"

namespace trawl::testing {
namespace {

/// `s` sends 1, 2 and so on up to `count`. `a` and `b` log what they get, once `s` has sent `wait`; `b` has
/// to wake up first, and only if `wakes`.
std::string network(int count, int wait, const std::string& rest, bool wakes = false) {
  return R"(system S { @machine:
      statemachine s { @public: port output p(int); var int n = 0;
        @region: state< start > on { transition --> on { guard n < )" +
         std::to_string(count) + R"(; n++; output p(n); } } }
      model statemachine R { @parameter: var bool awake = true; @public: port input p(int); var int v = 0; var int log = 0;
        @region: state< start > on {
          transition --> on { guard awake && s.n >= )" +
         std::to_string(wait) + R"(; input p(v); log = log * 10 + v; }
          transition --> on { guard !awake && )" +
         (wakes ? "true" : "false") + R"(; awake = true; } } }
      instance< R > a; instance< R > b(awake: false); )" +
         rest + " }";
}

std::string buffered(const std::string& kind, int count, int wait) {
  return network(count, wait, "@com: connect< " + kind + " > { output s->p; input a->p; }");
}

std::string cast(const std::string& kind) {
  return network(2, 9,
                 "@property: buffer fifo< 1 > one; buffer fifo< 2 > two; @com: connect< " + kind +
                     " > { output s->p; input< buffer: one > a->p; input< buffer: two > b->p; }");
}

/// S sends to A and B. `layout` holds the three, for which it has the marks #S, #A and #B.
std::string nested(const std::string& sends, const std::string& connectors, std::string layout) {
  const std::pair<std::string, std::string> machines[] = {
      {"S", sends}, {"A", "input p(a);"}, {"B", "input q(b);"}};
  for (const auto& [name, body] : machines) {
    std::string machine = "statemachine " + name;
    machine += " { state< final > off; state< start > on { transition --> off { " + body + " } } }";
    layout.replace(layout.find("#" + name), 2, machine);
  }
  return "system Top { @property: port o(int); port u(int); port p(int); port q(int); var int a = 0; var int "
         "b = 0; @machine: " +
         layout + " @com: " + connectors + " }";
}

}  // namespace

std::vector<XliaCase> communication_cases() {
  const std::string pair = "@com: connect< rdv > { output s->p; input a->p; }";
  const std::string ready = "connect< multirdv > { output o; input p; input q; }";
  const std::string all = "connect< multirdv > { output o; input< multicast > { p; q; } }";
  const std::string two = "connect< rdv > { output o; input p; } connect< rdv > { output u; input q; }";
  return {
      {"ready_receivers_may_share_a_machine",
       nested("output o(1);", ready, "#S machine G { machine H { #A #B } }"),
       {1, 1, 0},
       "a == 1 && b == 1"},
      {"a_ready_receiver_may_be_outside_the_senders_machine",
       nested("output o(1);", ready, "machine G { #S #A } #B"),
       {1, 1, 0},
       "a == 1 && b == 1"},
      {"all_receivers_may_share_a_machine",
       nested("output o(1);", all, "#S machine G { #A #B }"),
       {1, 1, 0},
       "a == 1 && b == 1"},
      {"two_partners_may_share_a_machine",
       nested("output o(1); output u(2);", two, "#S machine G { #A #B }"),
       {1, 1, 0},
       "a == 1 && b == 2"},
      {"nested_parallel_machines_meet_once",
       nested("output o(1);", ready, "machine G { #S #A @concurrency{ |,| } } #B @concurrency{ |,| }"),
       {1, 1, 0},
       "a == 1 && b == 1"},
      {"an_input_has_the_ports_type",
       stepping("port input p(uint, bool); var rational r = 0;", "input p(r); guard r < 1;"),
       {1, 1},
       "r == 0"},
      {"a_value_as_an_argument_must_match",
       stepping("signal m(int); var int x = 0; @com: route< fifo< 1 > > [ m ];",
                "output m(2); {|i| input m(1); input m(2); }"),
       {1, 1}},
      {"a_buffer_keeps_a_rational_exact",
       stepping("signal m(int); var int x = 0; @com: route< fifo< 1 > > [ m ];",
                "output m(1/2); input m(x);"),
       {1, 1},
       "x == 1/2"},
      {"a_rendezvous_keeps_a_rational_exact",
       nested("output o(1/2);", ready, "#S #A #B"),
       {1, 1, 0},
       "a == 1/2 && b == 1/2"},
      {"a_fifo_gives_the_oldest", buffered("fifo< 2 >", 2, 2), {1, 1, 1, 1, 1, 0}, "a.log == 12"},
      {"a_lifo_gives_the_newest", buffered("lifo< 2 >", 2, 2), {1, 1, 1, 1, 1, 0}, "a.log == 21"},
      {"a_multiset_gives_any",
       buffered("multiset< 3 >", 3, 3),
       {1, 1, 1, 1, 3, 6, 6, 0},
       "a.log in { 123, 132, 213, 231, 312, 321 }"},
      {"a_ram_keeps_the_last", buffered("ram", 3, 3), {1, 1, 1, 1, 1, 0}, "a.log == 3"},
      {"a_full_buffer_blocks", buffered("fifo< 2 >", 3, 3), {1, 1, 1, 0}, "s.n == 2"},
      {"an_unbounded_buffer_grows",
       buffered("fifo< * >", 6, 6),
       {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0},
       "a.log == 123456"},
      {"another_tag_at_the_head_blocks",
       stepping("signal m(int); signal k(bool, int); buffer fifo< 2 > box; var int x = 0; var bool f = "
                "false; @com: route< buffer: box > [ * ];",
                "output k(true, 3); output m(4); {|i| input m(x); input k(f, x); }"),
       {1, 1, 0},
       "f && x == 3 && size(box) == 1"},
      {"multicast_needs_room_everywhere", cast("multicast"), {1, 1, 0}, "size(one) == 1 && size(two) == 1"},
      {"unicast_picks_a_buffer_with_room", cast("unicast"), {1, 2, 3, 0}, "size(one) + size(two) == 2"},
      {"a_rendezvous_moves_both_sides", network(2, 0, pair), {1, 1, 1, 0}, "a.log == 12"},
      {"a_receiver_does_not_see_the_senders_writes", network(2, 1, pair), {1, 0}},
      {"a_rendezvous_takes_each_ready_receiver",
       network(1, 0, "@com: connect< rdv > { output s->p; input a->p; input b->p; }", true),
       {1, 2, 3, 0},
       "a.log + b.log == 1"},
      {"a_multiple_rendezvous_takes_all_that_are_ready",
       network(1, 0, "@com: connect< multirdv > { output s->p; input a->p; input b->p; }", true),
       {1, 2, 2, 0},
       "a.log == 1"},
      {"a_multicast_rendezvous_waits_for_all",
       network(1, 0, "@com: connect< multirdv > { output s->p; input< multicast > { a->p; b->p; } }", true),
       {1, 1, 1, 0},
       "a.log == 1 && b.log == 1"},
      {"a_rendezvous_carries_structures",
       R"(system S { @property: type T struct { var int[2] a; var list<int, 2> l; } port p(T); var T got;
          @machine: machine A { @moe: @run{ output p({ { 1, 2 }, { 3 } }); } } machine B { @moe: @run{ input p(got); } }
          @com: connect< rdv > { output A->p; input B->p; } })",
       {1, 1},
       "got.a[1] == 2 && got.l == { 3 }"},

      // DIVERSITY crashes on these.
      {"broadcast_reaches_every_buffer", cast("broadcast"), {1, 1, 0}, "size(one) == 1 && size(two) == 1"},
      {"a_rendezvous_works_under_strong_synchrony",
       network(2, 0, "@moe: @schedule{ |and| run s; run a; run b; } " + pair, true),
       {1, 1, 1, 0},
       "a.log == 12 && b.awake"},
      {"strong_synchrony_still_needs_every_machine",
       network(2, 0, "@moe: @schedule{ |and| run s; run a; run b; } " + pair),
       {1, 0}},
  };
}

}  // namespace trawl::testing
