// Under the native engine no hit is lost, and the program does what it does with no debugger.
#include "e2e.h"
#include "outside.h"

static const char program[] = "tracee", source[] = "tracee.c";

static struct dap *launch(const char *scene, const char *rounds)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "native", program, "{'args': ['%s', '%s']}", scene, rounds);
    return dap;
}

static void expect_bare_end(struct dap *dap, const char *scene, const char *rounds)
{
    struct outcome bare = RUN(program_path(program), scene, rounds);
    cr_assert(!dap_stops_again(dap), "%s", json_text(dap_stopped(dap)));
    expect_int("status", dap_exited(dap), bare.status);
    expect_text("output", dap_output(dap, "stdout"), bare.out);
    expect_text("errors", dap_output(dap, "stderr"), bare.err);
}

static int lines_with(const char *text, const char *pattern)
{
    irl_strings lines = split(text, '\n');
    int count = 0;
    IRL_EACH(line, &lines)
        count += irl_matches(pattern, *line);
    return count;
}

// The children pass the breakpoint too, but they are not debugged.
Test(native, counts_each_hit_among_threads_children_and_signals)
{
    AUTO_DAP *dap = launch("busy_crowd", "2000");
    dap_set_breakpoints(dap, source,
                        "[{'line': %d, 'hitCondition': '>=8000', 'logMessage': 'last'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    expect_bare_end(dap, "busy_crowd", "2000");
    expect_int("hits from the 8000th on", lines_with(dap_output(dap, "console"), "last"), 1);
}

Test(native, steps_on_while_other_threads_meet_a_false_condition)
{
    AUTO_DAP *dap = launch("busy_crowd", "20000");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': 'round == 5'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    dap_stopped(dap);
    int thread = dap->thread;
    dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': 'round < -1'}]",
                        marker_line(source, "visit"));
    for (int round = 6; round < 12; round++) {
        do {
            expect_text("reason", json_string_at(dap_step(dap, "stepIn"), "reason"), "step");
            cr_assert_eq(dap->thread, thread);
        } while (dap_line(dap) != marker_line(source, "visit"));
        expect_text("round", dap_value(dap, "round"), FORMAT("%d", round));
    }
    dap_set_breakpoints(dap, source, "[]");
    dap_resume(dap, "continue");
    expect_bare_end(dap, "busy_crowd", "20000");
}

Test(native, a_hidden_stop_holds_only_its_own_thread)
{
    AUTO_DAP *dap = launch("bystander", "30");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'logMessage': 'round {round}'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    dap_exited(dap);
    expect_int("hits", lines_with(dap_output(dap, "console"), "round *"), 30);
    expect_text("output", dap_output(dap, "stdout"), "0 interruptions\n");
    expect_text("the other thread", dap_output(dap, "stderr"), "slept on\n");
}

Test(native, a_stop_does_not_end_the_wait_of_another_thread)
{
    AUTO_DAP *dap = launch("bystander", "10");
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    for (; dap_stops_again(dap); dap_resume(dap, "continue"))
        dap_stopped(dap);
    dap_exited(dap);
    expect_text("output", dap_output(dap, "stdout"), "0 interruptions\n");
}

Test(native, a_thread_that_blocks_every_signal_goes_on_blocking_sigtrap)
{
    AUTO_DAP *dap = launch("blocked", "0");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': 'round == 99'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    expect_bare_end(dap, "blocked", "0");
}

Test(native, counts_each_write_of_threads_to_what_is_watched)
{
    AUTO_DAP *dap = launch("crowd", "50");
    dap_break_at(dap, source, "gate");
    dap_configured(dap);
    dap_stopped(dap);
    const cJSON *info =
        dap_ask(dap, "dataBreakpointInfo", "{'name': 'visits', 'frameId': %d}", dap->frame);
    dap_ask(dap, "setDataBreakpoints", "{'breakpoints': [{'dataId': %s, 'logMessage': 'write'}]}",
            json_quote(json_string_at(info, "dataId")));
    dap_resume(dap, "continue");
    expect_bare_end(dap, "crowd", "50");
    expect_int("hits", lines_with(dap_output(dap, "console"), "write"), 200);
}

Test(native, delivers_each_signal_as_it_was_sent)
{
    static const char *const shown[] = {"SIGUSR1*", "SIGSEGV*0x18*", "SIGTERM*", "SIGINT*"};
    AUTO_DAP *dap = launch("signals", "1");
    dap_configured(dap);
    for (size_t i = 0; i < IRL_COUNT(shown); i++) {
        expect_match("the stop", json_string_at(dap_stopped(dap), "description"), shown[i]);
        expect_text("a call there", dap_evaluate(dap, "repl", "(visit(-1), 1)").value, "1");
        dap_resume(dap, "continue");
    }
    expect_bare_end(dap, "signals", "1");
}

Test(native, steps_into_the_handler_of_a_signal)
{
    AUTO_DAP *dap = launch("signals", "0");
    dap_configured(dap);
    dap_stopped(dap);
    dap_ask(dap, "stepIn", "{'threadId': %d, 'granularity': 'instruction'}", dap->thread);
    dap_stopped(dap);
    expect_match("stack", dap_backtrace(dap), "describe < <signal handler called> < *");
}

static void native_follows_an_odd_end(const char *scene, int hits)
{
    AUTO_DAP *dap = launch(scene, "0");
    dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': 'round == 0'}]",
                        marker_line(source, "visit"));
    dap_configured(dap);
    for (int i = 0; i < hits; i++) {
        expect_stop(dap, dap_stopped(dap), "breakpoint", source, "visit");
        dap_resume(dap, "continue");
    }
    expect_bare_end(dap, scene, "0");
    expect_text("notes", dap_output(dap, "console"), "");
}
TestVariant(native, follows_an_odd_end, exit_among_hits, "exit", 0);
TestVariant(native, follows_an_odd_end, exec_in_a_thread, "exec", 4);
TestVariant(native, follows_an_odd_end, first_thread_ends_first, "orphan", 1);

Test(native, follows_an_exit_while_threads_start_threads)
{
    for (int delay = 0; delay < 30; delay++) {
        AUTO_DAP *dap = launch("births", FORMAT("%d", delay));
        dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': 'round == 0'}]",
                            marker_line(source, "visit"));
        dap_configured(dap);
        cr_assert(!dap_stops_again(dap), "%s", json_text(dap_stopped(dap)));
        expect_int("status", dap_exited(dap), 0);
        expect_text("notes", dap_output(dap, "console"), "");
    }
}

// The kernel gives a traced process no other user's rights.
Test(native, lets_go_of_a_child_before_it_runs_a_setuid_program)
{
    const char *dir = temp_dir();
    shell(dir, "cp \"$(command -v cp)\" cp; chmod u+s cp");
    struct outcome run = RUN(irlens_path(), "trace", "--", program_path(program), "spawn",
                             FORMAT("%s/cp", dir), "/proc/self/status", "/dev/stdout");
    expect_match("its status", run.err, "*TracerPid:\t0\n*");
}

Test(native, leaves_stops_and_traps_to_a_program_that_nobody_attends)
{
    struct outcome stopped =
        RUN(irlens_path(), "trace", "--", "/bin/sh", "-c",
            "(until grep -qi '^State:.T' /proc/$$/status; do :; done; sleep 0.2; "
            "echo first; kill -CONT $$) & kill -STOP $$; echo second");
    expect_match("output", stopped.err, "first\nsecond\n*");
    expect_int("SIGTRAP",
               RUN(irlens_path(), "trace", "--", "/bin/sh", "-c", "kill -TRAP $$").status, 133);
}

static const cJSON *awkward_instructions(struct dap *dap)
{
    enum { COUNT = 41 };
    dap_break_at(dap, source, "awkward");
    dap_configured(dap);
    dap_stopped(dap);
    dap_ask(dap, "stepIn", "{'threadId': %d, 'granularity': 'instruction'}", dap->thread);
    dap_stopped(dap);
    const char *start = json_string_at(dap_frames(dap), "0.instructionPointerReference");
    return json_at(dap_ask(dap, "disassemble", "{'memoryReference': '%s', 'instructionCount': %d}",
                           start, COUNT),
                   "instructions");
}

// The loop runs its two instructions three times, and the helper's two run twice. One is not run.
enum { AWKWARD_RUN = 41 + 4 + 2 - 1 };

Test(native, passes_a_breakpoint_on_any_instruction)
{
    AUTO_DAP *dap = launch("instructions", "0");
    IRL_AUTO_BUF list = {0};
    IRL_JSON_EACH(each, awkward_instructions(dap))
        irl_buf_printf(&list, "%s{\"instructionReference\": \"%s\"}", list.length ? ", " : "",
                       json_string_at(each, "address"));
    dap_ask(dap, "setInstructionBreakpoints", "{'breakpoints': [%s]}", list.data);
    int hits = 1;
    for (dap_resume(dap, "continue"); dap_stops_again(dap); dap_resume(dap, "continue")) {
        cr_assert_str_eq(json_string_at(dap_stopped(dap), "reason"), "instruction breakpoint");
        hits++;
    }
    expect_int("hits", hits, AWKWARD_RUN);
    expect_bare_end(dap, "instructions", "0");
}

Test(native, steps_any_instruction)
{
    AUTO_DAP *dap = launch("instructions", "0");
    awkward_instructions(dap);
    int steps = 0;
    for (; irl_starts_with(dap_backtrace(dap), "awkward"); steps++) {
        dap_ask(dap, "stepIn", "{'threadId': %d, 'granularity': 'instruction'}", dap->thread);
        cr_assert_str_eq(json_string_at(dap_stopped(dap), "reason"), "step");
    }
    expect_int("steps", steps, AWKWARD_RUN);
    dap_resume(dap, "continue");
    expect_bare_end(dap, "instructions", "0");
}

// One instruction at a time, this would take an hour.
Test(native, runs_a_line_at_full_speed)
{
    AUTO_DAP *dap = launch("long_line", "0");
    dap_break_at(dap, source, "long_line");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, source, "[]");
    expect_stop(dap, dap_step(dap, "next"), "step", source, "after_long_line");
}

Test(native, breaks_in_the_function_that_a_resolver_picks)
{
    AUTO_DAP *dap = launch("long_line", "0");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'main'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'strcmp'}]}");
    do // the loader has a strcmp of its own
        dap_step(dap, "continue");
    while (!irl_equal(json_string_at(dap_frames(dap), "1.name"), "main"));
    expect_match("the argument", dap_value(dap, "(char *)$rsi"), "*\"crowd\"");
}

// After the first hundred, the program records its passes with no stop. Each of the two functions
// of MLIR's is reached only late, and in one pass.
Test(native, knows_the_pass_after_many_that_nobody_asked_for)
{
    IRL_AUTO_BUF input = {0};
    for (int i = 0; i < 600; i++) {
        irl_buf_printf(&input, "func.func @f%d(%%a: i32) -> i32 {\n", i);
        if (i == 300)
            irl_buf_puts(&input, "%r = arith.xori %a, %a : i32\n");
        else if (i == 599)
            irl_buf_puts(&input, "%r = arith.shli %a, %a : i32\n");
        else
            irl_buf_puts(&input, "%r = arith.addi %a, %a : i32\n");
        irl_buf_puts(&input, "return %r : i32 }\n");
    }
    const char *file = write_file(FORMAT("%s/many.mlir", temp_dir()), input.data);
    static const char pipeline[] = "--pass-pipeline=builtin.module(func.func(cse,canonicalize))";
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", mlir_opt(), "{'args': ['%s', '%s']}", pipeline, file);
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'mlir::arith::XOrIOp::fold'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("the pass", dap_value(dap, "$pass"), "*canonicalize*");
    expect_match("its op", dap_value(dap, "$op"), "*@f300*");
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'mlir::arith::ShLIOp::fold'}]}");
    dap_step(dap, "continue");
    expect_match("a later op", dap_value(dap, "$op"), "*@f599*");
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'after-pass:canonicalize'}]}");
    while (
        !irl_matches("after pass*@f599*", json_string_at(dap_step(dap, "continue"), "description")))
        ; // other threads may end theirs first
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': []}");
    dap_resume(dap, "continue");
    expect_int("status", dap_exited(dap), 0);
    expect_lines("output", dap_output(dap, "stdout"), RUN(mlir_opt(), pipeline, file).out);
}

Test(native, keeps_a_breakpoint_in_its_file_when_the_body_begins_with_an_inlined_call)
{
    AUTO_DAP *dap = dap_run_to("native", "corners", "corners.c", "joined");
    expect_int("line", json_int_at(dap_break_at(dap, "corners.c", "brace"), "line"),
               marker_line("corners.c", "brace") + 1);
}

EngineTest(native, passes_classes_on_the_stack)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{'args': ['blocked']}");
    dap_break_at(dap, source, "visit");
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("a long double", dap_evaluate(dap, "repl", "twice(extended).real").value, "3");
    expect_text("a large one", dap_evaluate(dap, "repl", "last_word(large)").value, "9");
    expect_match("a vector register",
                 dap_refused(dap, "evaluate",
                             "{'expression': 'tenfold(quad)', 'context': 'repl', 'frameId': %d}",
                             dap->frame),
                 "*fills a vector register*");
}
