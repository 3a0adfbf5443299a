// Breakpoints on Python's lines, steps through them and into C++, and uncaught exceptions.
#include "hosted.h"

#include <signal.h>

static const char lines[] = "python_lines.py", steps[] = "python_steps.py",
                  native[] = "python_native.cc";

static struct dap *launch(const char *engine, const char *script, const char *first,
                          const char *second)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, any_python(), "{'args': [%s, '%s', %s]}",
               json_quote(source_path(script)), first, json_quote(program_path(second)));
    return dap;
}

static struct dap *run_to(const char *engine, const char *function, const char *marker)
{
    struct dap *dap = launch(engine, steps, function, "python_native.so");
    dap_break_at(dap, steps, marker);
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", steps, marker);
    dap_set_breakpoints(dap, steps, "[]");
    return dap;
}

struct move {
    const char *command, *source, *marker;
};

static void expect_moves(struct dap *dap, const struct move *moves, size_t count)
{
    for (const struct move *move = moves; move < moves + count; move++) {
        expect_stop(dap, dap_step(dap, move->command), "step", move->source, move->marker);
        expect_text(move->marker, json_string_at(dap_frames(dap), "0.source.path"),
                    source_path(move->source));
    }
}

// ---- Breakpoints ----

// Runs python_lines.py with a log message on each of @p wanted. Gives the lines that were logged.
static const char *log_lines(const char *mode, const irl_addresses *wanted)
{
    AUTO_DAP *dap = launch("native", lines, mode, "");
    const char *list = "";
    IRL_EACH(line, wanted)
        list = FORMAT("%s%s{\"line\": %d, \"logMessage\": \"%d\"}", list, *list ? ", " : "",
                      (int)*line, (int)*line);
    dap_set_breakpoints(dap, lines, "[%s]", list);
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    return dap_output(dap, "console");
}

static void python_stops_are_where_python_traces_a_line(const char *mode)
{
    const char *traced = RUN(any_python(), source_path(lines), "trace").out;
    irl_addresses wanted = {0};
    for (int line = marker_line(lines, "first"); line <= marker_line(lines, "last"); line++)
        if (strstr(traced, FORMAT("\n%d\n", line)))
            IRL_PUSH(&test_arena, &wanted, line);
    cr_assert_gt(wanted.count, 15);
    expect_lines("lines", log_lines(mode, &wanted), traced);
    // With its neighbours left out, a line follows instructions that nothing watches.
    irl_strings all = split(traced, '\n');
    for (uint64_t parity = 0; parity < 2 && !*mode; parity++) {
        irl_addresses some = {0};
        IRL_AUTO_BUF own = {0};
        IRL_EACH(line, &wanted)
            if (*line % 2 == parity)
                IRL_PUSH(&test_arena, &some, *line);
        IRL_EACH(each, &all)
            if (strtoul(*each, NULL, 10) % 2 == parity)
                irl_buf_printf(&own, "%s\n", *each);
        expect_lines("some lines", log_lines(mode, &some), irl_buf_text(&own));
    }
}
TestVariant(python_stops, are_where_python_traces_a_line, bare, "");
TestVariant(python_stops, are_where_python_traces_a_line, while_traced, "profile");

Test(python_stops, come_once_for_a_statement_that_spans_lines)
{
    irl_strings source = split(read_file(source_path(lines)), '\n');
    irl_addresses wanted = {0};
    for (size_t i = 0; i < source.count; i++)
        if (irl_matches("*  # * time*", source.at[i]))
            IRL_PUSH(&test_arena, &wanted, i + 1);
    irl_strings logged = split(log_lines("", &wanted), '\n');
    IRL_EACH(line, &wanted) {
        int hits = 0;
        IRL_EACH(each, &logged)
            hits += irl_equal(*each, FORMAT("%d", (int)*line));
        const char *text = source.at[*line - 1];
        expect_int(text, hits, 24 * strtol(strrchr(text, '#') + 1, NULL, 10));
    }
}

EngineTest(python_stops, have_conditions_counts_and_messages_in_each_thread)
{
    AUTO_DAP *dap = launch(engine, steps, "threads", "");
    dap_set_breakpoints(dap, steps,
                        "[{'line': %d, 'condition': %s, 'hitCondition': '== 2'}, {'line': %d, "
                        "'condition': 'left == 199', 'logMessage': '{left + right} {__name__}'}]",
                        marker_line(steps, "count"),
                        json_quote("name == 'three' and number % 50 == 7"),
                        marker_line(steps, "add"));
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", steps, "count");
    cr_assert_str_eq(dap_value(dap, "name, number"), "('three', 57)");
    expect_stop(dap, dap_step(dap, "stepIn"), "step", steps, "add");
    expect_text("own thread", dap_value(dap, "left, right"), "(57, 5)");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("first log", dap_output(dap, "console"), "*202 __main__\n*");
    expect_match("second log", dap_output(dap, "console"), "*204 __main__\n*");
    expect_text("the forked child", dap_output(dap, "stdout"), "child 7\n");
}

static const char *write_script(const char *text)
{
    return write_file(FORMAT("%s/script.py", temp_dir()), text);
}

EngineTest(python_stops, come_in_copies_of_a_function)
{
    const char *script = write_script("import marshal, types\n"
                                      "def report(how):\n"
                                      "    return how\n"
                                      "code = report.__code__\n"
                                      "types.FunctionType(code.replace(co_name='a'), {})(1)\n"
                                      "copy = marshal.loads(marshal.dumps(code))\n"
                                      "types.FunctionType(globals={}, code=copy)(2)\n"
                                      "report.__code__ = code.replace()\n"
                                      "report(3)\n");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, any_python(), "{'args': [%s]}", json_quote(script));
    dap_set_breakpoints(dap, script, "[{'line': 3, 'logMessage': 'in {how}'}]");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("hits", dap_output(dap, "console"), "*in 1\nin 2\nin 3\n*");
}

// The JIT of 3.13 compiles a loop after 16 turns, and that of 3.14 after some 4,000.
static struct dap *launch_with_jit(const char **script)
{
    *script = write_script("import os, signal, sys\n"
                           "def spin(turns=5000 if sys.version_info >= (3, 14) else 200):\n"
                           "    for turn in range(turns):\n"
                           "        last = turn\n"
                           "spin()\n"
                           "os.kill(os.getpid(), signal.SIGTRAP)\n"
                           "spin()\n");
    struct dap *dap = dap_open();
    dap_launch(dap, "native", any_python(), "{'args': [%s], 'env': {'PYTHON_JIT': '1'}}",
               json_quote(*script));
    return dap;
}

static const char last_turn[] = "[{'line': 4, 'condition': 'turn == turns - 1'}]";

Test(python_stops, keep_the_jit_off)
{
    const char *script;
    AUTO_DAP *dap = launch_with_jit(&script);
    dap_set_breakpoints(dap, script, last_turn);
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "breakpoint");
    expect_text("turn", dap_value(dap, "turns - last"), "2");
}

Test(python_stops, say_that_the_jit_was_first_or_come)
{
    const char *script;
    AUTO_DAP *dap = launch_with_jit(&script);
    dap_configured(dap);
    dap_stopped(dap);
    const cJSON *status = json_at(dap_set_breakpoints(dap, script, last_turn), "0");
    if (cJSON_IsTrue(json_at(status, "verified")))
        expect_text("reason", json_string_at(dap_step(dap, "continue"), "reason"), "breakpoint");
    else
        expect_match("message", json_string_at(status, "message"), "Python's JIT *PYTHON_JIT=0");
}

static void expect_status(const cJSON *breakpoint, const char *message)
{
    expect_match("message", json_string_at(breakpoint, "message"), message);
    expect_int(message, cJSON_IsTrue(json_at(breakpoint, "verified")), !*message);
}

Test(python_stops, that_cannot_come_say_why)
{
    AUTO_DAP *dap = launch("native", steps, "lines", "");
    const char *idle = write_file(FORMAT("%s/idle.py", temp_dir()), "x = 1\n");
    expect_status(dap_break_at(dap, steps, "comment"), "pending: *");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", steps, "library");
    const cJSON *set = dap_set_breakpoints(
        dap, steps, "[{'line': %d}, {'line': 9999}, {'line': 1, 'hitCondition': '== 0'}]",
        marker_line(steps, "comment"));
    expect_status(json_at(set, "0"), "");
    expect_int("moved", json_int_at(set, "0.line"), marker_line(steps, "library"));
    expect_status(json_at(set, "1"), "the file ends before this line");
    expect_status(json_at(set, "2"), "the hit count `== 0` can never hold*");
    expect_status(json_at(dap_set_breakpoints(dap, idle, "[{'line': 1}]"), "0"),
                  "pending: no code of this file is loaded");
    expect_status(json_at(dap_set_breakpoints(dap, "/no/such.py", "[{'line': 1}]"), "0"),
                  "there is no such file");
    const char *json = replace_all(dap_value(dap, "json.__file__"), "'", "");
    expect_status(json_at(dap_set_breakpoints(dap, json, "[{'line': 1}]"), "0"),
                  "this line is in no function, and the module has run already");

    AUTO_DAP *other = dap_run_to("native", "flow", "flow.c", "start");
    expect_status(json_at(dap_set_breakpoints(other, idle, "[{'line': 1}]"), "0"),
                  "pending: no Python interpreter is loaded");
}

Test(python_stops, wait_for_an_import_and_follow_a_reload)
{
    const char *dir = temp_dir();
    const char *module = write_file(FORMAT("%s/late.py", dir), "def f(n):\n    return n\nf(1)\n");
    write_file(FORMAT("%s/main.py", dir), "import importlib, late\nimportlib.reload(late).f(2)\n");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", any_python(), "{'args': ['-m', 'main'], 'cwd': %s}", json_quote(dir));
    dap_set_breakpoints(dap, module,
                        "[{'line': 2, 'logMessage': 'f {n}'}, {'line': 3, 'logMessage': 'top'}]");
    dap_configured(dap);
    expect_int("exit code", dap_exited(dap), 0);
    expect_text("log", dap_output(dap, "console"), "top\nf 1\ntop\nf 1\nf 2\n");
}

Test(python_stops, put_nothing_in_until_one_is_wanted)
{
    for (int wanted = 0; wanted < 2; wanted++) {
        AUTO_DAP *dap = launch("native", steps, "mapped", "");
        dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['python_uncaught']}");
        if (wanted)
            dap_break_at(dap, steps, "never");
        dap_configured(dap);
        dap_exited(dap);
        expect_text("output", dap_output(dap, "stdout"),
                    FORMAT("anonymous code: %s\n", wanted ? "True" : "False"));
    }
}

Test(python_stops, can_be_set_while_it_runs_and_leave_a_pause_its_stack)
{
    AUTO_DAP *dap = launch("native", steps, "busy", "");
    dap_configured(dap);
    dap_await_output(dap, "stdout", "begun");
    dap_break_at(dap, steps, "added");
    expect_stop(dap, dap_stopped(dap), "breakpoint", steps, "added");
    dap_break_at(dap, steps, "never");
    for (int i = 0; i < 100; i++) {
        dap_resume(dap, "continue");
        dap_step(dap, "pause");
        expect_match("stack", python_backtrace(dap), "*busy:* < <module>:*");
    }
}

static struct dap *attach_to_turn(const char *engine, pid_t pid)
{
    struct dap *dap = dap_open();
    dap_attach(dap, engine, NULL, "{'pid': %d}", pid);
    expect_status(dap_break_at(dap, steps, "turn"), "");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", steps, "turn");
    return dap;
}

static void expect_to_go_on(struct process process)
{
    process_await_rest(process.pid);
    process_drain(process);
    for (int i = 0; i < 3; i++)
        process_await(process, "turn");
}

DebuggerTest(python_stops, leave_an_attached_process_running_however_irlens_goes)
{
    struct process process = process_start(ARGV(any_python(), source_path(steps), "forever"));
    process_await(process, "begun");
    struct dap *killed = attach_to_turn(engine, process.pid);
    kill(killed->pid, SIGKILL);
    wait_for_exit(killed->pid);
    expect_to_go_on(process);
    struct dap *detached = attach_to_turn(engine, process.pid); // which finds the filters still in
    expect_stop(detached, dap_step(detached, "stepIn"), "step", steps, "add");
    dap_close(detached);
    expect_to_go_on(process);
    kill(process.pid, SIGKILL);
}

// ---- Steps ----

EngineTest(python_stops, step_over_into_and_out_of_lines)
{
    static const struct move moves[] = {{"stepIn", steps, "add"},
                                        {"next", steps, "added"},
                                        {"next", steps, "start"},
                                        {"next", steps, "library"},
                                        {"stepIn", steps, "callback"}, // past the standard library
                                        {"stepIn", steps, "callback"}, // through it, to the lambda
                                        {"stepOut", steps, "callback"},
                                        {"next", steps, "factorial"},
                                        {"next", steps, "try"},
                                        {"next", steps, "raising"},
                                        {"next", steps, "except"},
                                        {"next", steps, "caught"},
                                        {"next", steps, "next"},
                                        {"stepIn", steps, "produce"},
                                        {"stepOut", steps, "next"},
                                        {"next", steps, "next again"},
                                        {"stepIn", steps, "produce again"}};
    AUTO_DAP *dap = run_to(engine, "lines", "start");
    expect_moves(dap, moves, IRL_COUNT(moves));
    dap_continue_to(dap, steps, "await");
    expect_stop(dap, dap_step(dap, "next"), "step", steps, "awaited");
    dap_continue_to(dap, steps, "finished");
    expect_stop(dap, dap_step(dap, "stepOut"), "step", steps, "top");
    dap_resume(dap, "next");
    expect_int("exit code", dap_exited(dap), 0);
}

Test(python_stops, step_in_their_own_frame_and_follow_an_exception)
{
    AUTO_DAP *dap = run_to("native", "lines", "recur");
    expect_stop(dap, dap_step(dap, "next"), "step", steps, "recurred");
    expect_text("same call", dap_value(dap, "number, smaller"), "(4, 6)");
    dap_continue_to(dap, steps, "raise");
    expect_stop(dap, dap_step(dap, "next"), "step", steps, "except");
}

EngineTest(python_stops, step_into_cxx_and_back)
{
    static const struct move moves[] = {
        {"stepIn", native, "apply"},      {"next", native, "call back"},
        {"stepIn", steps, "in callback"}, {"stepOut", native, "call back"},
        {"stepOut", steps, "mixed"},      {"next", steps, "mixed again"},
        {"stepIn", native, "apply"},      {"next", native, "call back"},
        {"next", native, "applied"},      {"next", native, "end of apply"},
        {"next", steps, "mixed again"},   {"next", steps, "ctypes"},
        {"next", steps, "mixed finished"}};
    AUTO_DAP *dap = run_to(engine, "mixed", "mixed");
    expect_moves(dap, moves, IRL_COUNT(moves));
}

Test(python_stops, step_into_a_library_with_too_many_functions_to_watch)
{
    static const struct move moves[] = {{"stepIn", native, "by ctypes"},
                                        {"stepOut", steps, "ctypes"}};
    AUTO_DAP *dap = launch("native", steps, "mixed", "python_native_large.so");
    dap_break_at(dap, steps, "mixed");
    dap_configured(dap);
    dap_stopped(dap);
    expect_stop(dap, dap_step(dap, "stepIn"), "step", native, "apply");
    dap_continue_to(dap, steps, "ctypes");
    expect_moves(dap, moves, IRL_COUNT(moves));
}

// ---- Uncaught exceptions ----

static struct dap *run_with_filter(const char *engine, const char *function)
{
    struct dap *dap = launch(engine, steps, function, "");
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['python_uncaught']}");
    dap_configured(dap);
    return dap;
}

static void python_stops_at_an_uncaught_exception(const char *engine, const char *function,
                                                  int code)
{
    AUTO_DAP *dap = run_with_filter(engine, function);
    expect_stop(dap, dap_stopped(dap), "exception", steps, "raise");
    const cJSON *info = dap_ask(dap, "exceptionInfo", "{'threadId': %d}", dap->thread);
    expect_text("id", json_string_at(info, "exceptionId"), "ValueError");
    expect_text("message", json_string_at(info, "description"), "ValueError: no kept value");
    expect_text("local", dap_row(dap, "secret").value, "['kept']");
    dap_resume(dap, "continue");
    cr_expect_not(dap_stops_again(dap));
    expect_int("exit code", dap_exited(dap), code);
}
TestVariant(python_stops, at_an_uncaught_exception, main, "native", "raising", 1);
TestVariant(python_stops, at_an_uncaught_exception, gdb, "gdb", "raising", 1);
TestVariant(python_stops, at_an_uncaught_exception, in_a_thread, "native", "in_thread", 0);
TestVariant(python_stops, at_an_uncaught_exception, past_own_hook, "native", "own_hook", 1);

Test(python_stops, pass_caught_exceptions_and_an_exit)
{
    AUTO_DAP *dap = run_with_filter("native", "leaves");
    cr_expect_not(dap_stops_again(dap));
    expect_int("exit code", dap_exited(dap), 3);
}

// ---- The walk-through of docs/python.md ----

static void expect_line(struct dap *dap, const char *command, const char *text)
{
    dap_step(dap, command);
    irl_strings source = split(read_file(json_string_at(dap_frames(dap), "0.source.path")), '\n');
    expect_match(command, source.at[dap_line(dap) - 1], FORMAT("*%s*", text));
}

Test(python_walk, goes_through_a_pass_in_each_language_and_back)
{
    const char *script = SOURCE_DIR "/examples/mixed/compile.py",
               *wheels = cached_path("tvm-current");
    setenv("PYTHONPATH",
           FORMAT("%s/tilelang/3rdparty/tvm/python:%s:%s:%s", wheels, wheels, cached_path("psutil"),
                  cached_path("tvm-0.27")),
           1);
    setenv("LD_LIBRARY_PATH", FORMAT("%s/tilelang/lib:%s/z3/lib", wheels, wheels), 1);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", "/usr/bin/python3", "{'args': [%s, %s]}", json_quote(script),
               json_quote(program_path("libmask.so")));
    const char *source = read_file(script);
    dap_set_breakpoints(
        dap, script, "[{'line': %zu}]",
        split(FORMAT("%.*s.", (int)(strstr(source, "pipeline(module)") - source), source), '\n')
            .count);
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("before", dap_evaluate(dap, "repl", "$ir(module)").value, "*A[v_i % 4 * 2]*");
    expect_line(dap, "stepIn", "def rewrite(");
    expect_line(dap, "next", "ir_transform(");
    expect_line(dap, "stepIn", "if isinstance(product.b");
    expect_match("product", dap_row(dap, "product").value, "Mul: v_i % 4 * 2");
    expect_text("pass", dap_value(dap, "$pass.name"), "\"my.DoubleByAdding\"");
    expect_line(dap, "stepOut", "ir_transform(");
    expect_line(dap, "next", "return function.with_body(body)");
    expect_line(dap, "stepIn", "MaskRemainders()(function->body)");
    expect_match("between", dap_evaluate(dap, "repl", "$ir(function)").value,
                 "*A[v_i % 4 + v_i % 4]*");
    expect_line(dap, "next", "CopyOnWrite()");
    expect_line(dap, "stepOut", "module = pipeline(module)");
    expect_line(dap, "next", "print(module)");
    expect_match("after", dap_evaluate(dap, "repl", "$ir(module)").value,
                 "*A[bitwise_and(v_i, 3) + bitwise_and(v_i, 3)]*");
}
