// $dump gives a printer only what has been checked, and leaves the program as it was.
#include "passes.h"

#include <signal.h>

#define PROBE "\"test.probe\"() : () -> ()"
#define REFUSED "error: $dump..."
static const char source[] = "mlir_printing.cc";

static void expect_end(struct dap *dap, const char *state)
{
    dap_set_breakpoints(dap, source, "[]");
    dap_resume(dap, "continue");
    expect_int("status", dap_exited(dap), 0);
    expect_text("output", dap_output(dap, "stdout"), FORMAT(PROBE "\n\n%s\n", state));
}

EngineTest(printing, follows_pointers_to_handles_of_mlirs)
{
    static const struct expected_row rows[] = {
        {"$dump(&type)", "i48"},      {"$dump(this)", PROBE},
        {"$dump(plain)", PROBE},      {"$dump(&name)", "\"test.probe\""},
        {"$dump(&plain)", PROBE},     {"$dump(&to_number)", REFUSED},
        {"$dump(none)", REFUSED},     {"$dump(&none)", REFUSED},
        {"$dump(number)", REFUSED},   {"$dump(to_number)", REFUSED},
        {"$dump(anything)", REFUSED}, {"$dump((mlir::Operation *)to_number)", REFUSED},
    };
    AUTO_DAP *dap = dap_run_to(engine, mlir_program("mlir_printing"), source, "handles");
    EXPECT_RESULTS(dap, "repl", rows);
    expect_end(dap, "no child, 0 signals");
}

TvmTest(printing, follows_pointers_to_handles_of_tvms)
{
    static const struct expected_row rows[] = {
        {"$dump(&index)", "i * 4 + 1"},
        {"$dump(add_node)", "i * 4 + 1"},
        {"$dump(&numbers)", "...2, 5, 7..."},
        {"$dump((void *)&index)", REFUSED},
        {"$dump(&none)", REFUSED},
    };
    AUTO_DAP *dap = dap_run_to(engine, program, "tvm_locals.cc", "locals");
    EXPECT_RESULTS(dap, "repl", rows);
}

EngineTest(printing, that_needs_a_lock_of_another_thread_does_no_harm)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program("mlir_printing"), source, "locked");
    for (int i = 0; i < 2; i++)
        expect_match("locked", text_of(dap, "$dump(probe)"),
                     "error: *leaves the program as it was*a lock that a stopped thread holds*");
    dap_continue_to(dap, source, "unlocked");
    expect_text("unlocked", text_of(dap, "$dump(probe)"), PROBE);
    expect_end(dap, "no child, 0 signals");
}

EngineTest(printing, passes_breakpoints_and_a_waiting_signal_by)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program("mlir_printing"), source, "unlocked");
    break_on_passes(dap, "[{'name': 'memfd_create'}]");
    kill(json_int_at(dap_event(dap, "process"), "systemProcessId"), SIGUSR1);
    expect_text("the text", text_of(dap, "$dump(probe)"), PROBE);
    expect_match("the stop", json_text(dap_step(dap, "continue")), "*SIGUSR1*");
    expect_end(dap, "no child, 1 signals");
}

// The function that is made to jump to itself is one that only the printing calls.
Test(printing, that_never_ends_does_no_harm)
{
    AUTO_DAP *dap = dap_run_to("gdb", mlir_program("mlir_printing"), source, "unlocked");
    expect_text("the loop", text_of(dap, "`set var *(unsigned short *)memfd_create = 0xfeeb"), "");
    expect_match("the text", text_of(dap, "$dump(probe)"),
                 "error: *leaves the program as it was*did not return within 5 s");
    expect_end(dap, "no child, 0 signals");
}

DebuggerTest(printing, works_in_a_remote_program)
{
    const char *program = mlir_program("mlir_printing");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, program, "{'remote': %s}", json_quote(stub_pipe(engine, program)));
    dap_break_at(dap, source, "handles");
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("the text", text_of(dap, "$dump(this)"), PROBE);
}

// MLIR runs the pass on a pool of threads, and its printer would use that pool for a module.
EngineTest(printing, in_a_parallel_pass_loses_no_stop)
{
    enum { FUNCTIONS = 12 };
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < FUNCTIONS; i++)
        irl_buf_printf(&text, "func.func @f%d() { return }\n", i);
    const char *input = write_file(FORMAT("%s/many.mlir", temp_dir()), text.data);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, mlir_opt(),
               "{'args': ['--pass-pipeline=builtin.module(func.func(cse))', '%s']}", input);
    break_on_passes(dap, "[{'name': 'pass:cse'}]");
    dap_configured(dap);
    int stops = 0;
    for (; dap_stops_again(dap); dap_resume(dap, "continue")) {
        dap_stopped(dap);
        expect_match("$op", text_of(dap, "$dump($op)"), "func.func @f*() {\n  return\n}");
        if (!stops++)
            expect_lines("$module", FORMAT("%s\n\n", text_of(dap, "$dump($module)")),
                         RUN(mlir_opt(), input).out);
    }
    expect_int("stops", stops, FUNCTIONS);
    expect_int("status", dap_exited(dap), 0);
}
