#include "tests/coordinator/import/xlia/cases.hpp"

namespace trawl::testing {
namespace {

/// Leaves the composite `c` at its third level, `q2`, and comes back through a history state.
std::string with_history(const std::string& kind) {
  return one_machine("", R"(
      state< start > out { transition --> h { guard log == 0 || log == 1; } }
      state c {
        state< )" + kind + R"( > h;
        state< start > p { transition --> q2 { guard log == 0; } }
        state q { state< start > q1 { @irun{ note(5); } } state q2 { transition --> out { note(1); } } }
      })");
}

std::string timed(const std::string& kind, const std::string& transitions) {
  return kind + " system S { @machine: statemachine M { @private: var clock urational c; var clock<int> d;" +
         " @region: state< start > a { " + transitions + " } state< final > b; } }";
}

}  // namespace

std::vector<XliaCase> machine_cases() {
  return {
      {"firing_runs_body_then_exit_then_entry",
       one_machine("",
                   "state< start > a { @init{ note(1); } @enable{ note(2); } @disable{ note(4); } transition "
                   "--> a { note(3); } }"),
       {1, 1},
       "log == 12342"},
      {"a_transition_with_no_target_runs_only_its_body",
       one_machine("", "state< start > a { @disable{ note(9); } transition { note(1); } }"),
       {1, 1},
       "log == 1"},
      {"labelled_parts_run_in_order",
       one_machine("port input p(int); var int x = 0;",
                   "state< start > a { transition --> a { @effect: log = x; @guard: [ x == 4 ] @trigger: "
                   "input p(x); } }"),
       {1, 1},
       "log == 4"},
      {"an_initial_state_may_branch",
       one_machine("",
                   "state< initial > i { transition --> a; transition --> b; } state a; state< final > b;"),
       {2, 1},
       "M@a"},
      {"a_dead_end_fails_the_whole_chain",
       one_machine("",
                   "state< start > a { transition --> c; transition< else > --> b; } state< choice > c { "
                   "transition --> a { guard false; } } state b;"),
       {1, 1},
       "M@b"},
      {"pseudo_states_loop_within_a_step",
       one_machine("var int i = 0;", R"(
          state< start > a { transition --> c; transition --> d; }
          state< choice > c { transition --> d { guard i < 3; i++; } transition< else > --> b; }
          state< junction > d { transition --> c { log = log + i; } }
          state< final > b;)"),
       {1, 2, 0},
       "log == 6 && M@b"},
      {"a_transient_transition_runs_its_target",
       one_machine("",
                   "state< start > a { transient transition --> b { note(1); } } state b { transition --> a "
                   "{ note(2); } }"),
       {1, 1},
       "log == 12 && M@a"},
      {"else_is_free_beside_an_input",
       one_machine(
           "port input p(int); var int x = 0;",
           "state< start > a { transition --> a { input p(x); guard x > 0; } transition< else > --> a; }"),
       {1, 2, 4}},
      {"irun_stays_when_nothing_fires",
       one_machine(
           "", "state< start > a { @irun{ log++; } transition --> b { guard log == 2; } } state< final > b;"),
       {1, 1, 1, 0},
       "log == 2"},
      {"a_failing_irun_is_passed_over",
       one_machine("", "state< start > a { @irun{ guard false; } transition --> b; } state< final > b;"),
       {1, 1, 0},
       "M@b"},
      {"abort_ranks_above_the_inner_step",
       one_machine("var int x;", R"(
          state< start > c {
            state< start > p { transition --> p { note(1); } }
            transition --> b { note(2); }
            transition< abort > --> b { guard x > 0; }
            transition< else > --> b { note(9); }
            @abort{ note(3); }
          }
          state b;)"),
       {1, 3},
       "(log == 3) == (x > 0) && log != 9"},
      {"final_transitions_fire_in_the_same_step",
       one_machine("", R"(
          state< start > c {
            state< start > p { transition --> f; }
            state< final > f { @enable{ note(1); } @final{ note(2); } }
            @final{ note(3); }
            transition< final > --> b { note(4); }
          }
          state b;)"),
       {1, 1},
       "log == 1234 && M@b"},
      {"a_finished_composite_stays_so",
       one_machine("",
                   "state< start > c { state< start > p { transition --> f { note(1); } } state< final > f; "
                   "transition --> c { guard log == 1; } }"),
       {1, 1, 0}},
      {"a_terminal_state_ends_all_above",
       one_machine("",
                   "state< start > c { state< start > d { state< start > p { transition --> t; } state< "
                   "terminal > t; } @irun{ note(1); } }"),
       {1, 1, 0},
       "finished(M)"},
      {"regions_interleave_and_finish_together",
       one_machine("", R"(
          state< start > c {
          @region(l): state< start > l1 { transition --> l2; } state< final > l2;
          @region(r): state< start > r1 { transition --> r2; } state< final > r2;
          @transition: transition< final > --> b;
          }
          state< final > b;)"),
       {1, 2, 2, 0},
       "M@b && !M@l2"},
      {"machines_that_finish_at_once_finish_the_system",
       R"(system S { @property: var int n = 0;
          @machine: model statemachine T { @region: state< start > a { transition --> f; } state< final > f; }
          instance< T > one; instance< T > two;
          @moe: @concurrency{ |and| } @final{ n++; } })",
       {1, 1, 0},
       "n == 1"},
      {"instances_have_their_own_parameters",
       R"(system S { @machine:
          model statemachine T { @parameter: const int step = 1; @private: var int n = 0;
            @region: state< start > a { transition --> a { n += step; } } }
          @instance: instance< T > one; instance< T > two(step: 5); instance< T > three(7);
          @moe: @schedule{ |;| run two; } })",
       {1, 1},
       "one.n == 1 && two.n == 5 && three.n == 7"},
      {"shallow_history_restores_one_level", with_history("shistory"), {1, 1, 1, 1, 1}, "M@q1"},
      {"deep_history_restores_every_level", with_history("dhistory"), {1, 1, 1, 1, 1}, "M@q2"},
      {"a_fork_enters_regions_and_a_join_waits_for_them",
       one_machine("", R"(
          state< start > a { transition --> f; }
          state< fork > f { transition --> l2 { note(1); } transition --> r2 { note(2); } }
          state c {
          @region(l): state< start > l1; state l2 { transition --> j { note(4); } }
          @region(r): state< start > r1; state r2 { transition --> r3 { note(3); } } state r3 { transition --> j { note(5); } }
          @moe: @disable{ note(6); }
          }
          state< join > j { transition --> b { note(7); } }
          state< final > b;)"),
       {1, 1, 1, 1, 0},
       "log == 1234567 && M@b"},
      {"clocks_advance_together",
       timed("timed", "transition --> b { tguard $delay == 1/2; }"),
       {1, 1},
       "M.c == 1/2 && M.d == 1/2 && $time >= 1/2"},
      {"discrete_delays_are_whole",
       timed("timed#discrete",
             "transition --> b { tguard 0 < c < 1; } transition --> b { tguard 0 < c < 2; }"),
       {1, 1},
       "M.c == 1"},
      {"time_starts_unknown", timed("timed", "transition --> b { tguard $time > c; }"), {1, 1}},
      {"an_untimed_clock_is_an_unknown", timed("", "transition --> b { guard c == 3 && d == -1; }"), {1, 1}},

      // DIVERSITY gets the rest wrong.
      {"a_shadowed_rank_does_not_lose_the_else",
       one_machine("var int x;", R"(state< start > a {
          transition --> a { guard x > 10; } transition< prior:1 > --> a { guard x > 20; note(1); } transition< else > --> a { note(2); } })"),
       {1, 2},
       "log == (x > 10 ? 0 : 2)"},
      {"an_unguarded_transition_shuts_else_out",
       one_machine("var int x;",
                   "state< start > a { transition --> a { guard x > 0; } transition --> a; transition< else "
                   "> --> a { note(1); } }"),
       {1, 2},
       "log == 0"},
      {"guards_and_timed_guards_are_solved_together",
       timed("timed",
             "transition --> b { tguard c < 5; guard c > 6; } transition --> b { tguard c < 2; } transition< "
             "else > --> b { guard c < 1; }"),
       {1, 1},
       "M.c < 2"},
      {"a_composite_restarts_when_entered_again",
       one_machine("", R"(
          state< start > c { state< start > p { transition --> q { note(1); } } state q { transition --> q { guard false; } } transition --> c { guard log == 1; } })"),
       {1, 1, 1},
       "M@p"},
      {"every_level_runs_its_exit_and_entry",
       one_machine("", R"(
          state< start > c { state< start > p { @disable{ note(1); } transition --> q; } @disable{ note(2); } }
          state d { @enable{ note(3); } state< start > r { @enable{ note(9); } } state q { @enable{ note(4); } @disable{ note(5); } transition { guard false; } }
                    @disable{ note(6); } transition --> e; }
          state< final > e;)"),
       {1, 1, 1, 0},
       "log == 123456"},
      {"only_the_chosen_first_state_moves",
       one_machine("", "state a { transition --> a { note(1); } } state b { transition --> b { note(2); } }"),
       {2, 2},
       "log == (M@a ? 1 : 2)"},
      {"a_variable_does_not_hide_a_state",
       one_machine("var int b = 1 { @on_write(v) { note(v); } } port output p;",
                   "state< start > a { transition --> b { b = 2; output p; } } state b;"),
       {1, 1},
       "M@b && log == 2"},
  };
}

}  // namespace trawl::testing
