// Ends that come from outside: a killed program, a closed pipe, a client that reads no more.
#include "e2e.h"
#include "outside.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { SMALLEST_PIPE = 4096, LONGEST_LINE = 80 };

#define PIPELINE "--pass-pipeline=builtin.module(func.func(cse))"

static const char *many_functions(int count)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < count; i++)
        irl_buf_printf(&text, "func.func @f%d() { return }\n", i);
    return write_file(FORMAT("%s/many.mlir", temp_dir()), text.data);
}

static pid_t descendant_named(pid_t root, const char *name)
{
    pid_list all = descendants(root);
    IRL_EACH(pid, &all)
        if (irl_starts_with(read_file(FORMAT("/proc/%d/comm", *pid)), name))
            return *pid;
    test_fail("no descendant is called %s", name);
}

// With its output full, trace waits at a hidden stop, where the engine does not watch the program.
EngineTest(ends, trace_of_a_killed_compiler_exits_as_it_did)
{
    struct process trace =
        process_start(ARGV(irlens_path(), "trace", "--text=memory", "--engine", engine, "--",
                           mlir_opt(), PIPELINE, many_functions(2000), "-o=/dev/null"));
    fcntl(trace.output, F_SETPIPE_SZ, SMALLEST_PIPE);
    for (int waiting = 0, tries = 0; waiting < SMALLEST_PIPE - LONGEST_LINE; usleep(1000)) {
        cr_assert_lt(tries++, HANG_MS, "the trace has only %d bytes", waiting);
        ioctl(trace.output, FIONREAD, &waiting);
    }
    kill(descendant_named(trace.pid, "mlir-opt"), SIGKILL);
    IRL_AUTO_BUF rest = {0};
    char chunk[SMALLEST_PIPE];
    for (ssize_t got; (got = read(trace.output, chunk, sizeof chunk)) > 0;)
        irl_buf_add(&rest, chunk, got);
    expect_int("status", wait_for_exit(trace.pid), 128 + SIGKILL);
    cr_expect_null(strstr(irl_buf_text(&rest), " changed"), "a false verdict: %s", rest.data);
}

// Just after one pass has ended, the next is about to begin, and its stack may go at any moment.
Test(ends, trace_of_a_compiler_killed_between_passes_exits_as_it_did)
{
    const char *input = many_functions(2000);
    for (int i = 0; i < 3; i++) {
        struct process trace = process_start(ARGV(irlens_path(), "trace", "--engine", "lldb", "--",
                                                  mlir_opt(), PIPELINE, input, "-o=/dev/null"));
        char chunk[SMALLEST_PIPE];
        cr_assert_gt(read(trace.output, chunk, sizeof chunk), 0);
        kill(descendant_named(trace.pid, "mlir-opt"), SIGKILL);
        while (read(trace.output, chunk, sizeof chunk) > 0)
            continue;
        expect_int("status", wait_for_exit(trace.pid), 128 + SIGKILL);
    }
}

static void kill_and_resume(struct dap *dap, pid_t pid, const char *command)
{
    kill(pid, SIGKILL);
    cr_assert(process_ends(pid, HANG_MS));
    const cJSON *reply = dap_try(dap, command, "{'threadId': %d}", dap->thread);
    if (!cJSON_IsTrue(json_at(reply, "success"))) // the exit has come first
        expect_match(command, json_text(reply), "*there is no program*");
    expect_int(command, dap_exited(dap), 128 + SIGKILL);
    expect_match("notes", dap_output(dap, "console"), "*ended by SIGKILL*");
}

EngineTest(ends, resuming_a_killed_program_gives_its_exit)
{
    static const char *const commands[] = {"continue", "next"};
    for (size_t i = 0; i < IRL_COUNT(commands); i++) {
        AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "call");
        kill_and_resume(dap, json_int_at(dap_event(dap, "process"), "systemProcessId"),
                        commands[i]);
    }
}

EngineTest(ends, a_killed_program_has_no_values)
{
    struct process ticker = ticker_start(NULL);
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, engine, NULL, "{'pid': %d}", ticker.pid);
    dap_break_at(dap, "ticker.c", "tick");
    dap_configured(dap);
    dap_stopped(dap);
    kill(ticker.pid, SIGKILL);
    cr_assert(process_ends(ticker.pid, HANG_MS));
    expect_match("a value", dap_value(dap, "answer"), "error: *");
    expect_int("status", dap_exited(dap), 128 + SIGKILL);
}

EngineTest(ends, the_compiler_finishes_when_nobody_reads_the_trace)
{
    const char *input = many_functions(200), *output = FORMAT("%s/out.mlir", temp_dir());
    struct outcome run =
        RUN("bash", "-o", "pipefail", "-c", "\"$@\" | head -1", "bash", irlens_path(), "trace",
            "--engine", engine, "--", mlir_opt(), PIPELINE, input, "-o", output);
    expect_int("status", run.status, 0);
    expect_match("the trace", run.out, "*1  cse on*");
    expect_lines("the compiler's output", read_file(output), RUN(mlir_opt(), PIPELINE, input).out);
}

EngineTest(ends, a_traced_program_gets_its_sigint)
{
    const char *script = "trap 'echo caught' INT; kill -INT $$; trap - INT; kill -INT $$; echo no";
    struct outcome run =
        RUN(irlens_path(), "trace", "--engine", engine, "--", "/bin/sh", "-c", script);
    expect_match("output", run.err, "caught\nirlens: the program was ended by SIGINT*");
    expect_int("status", run.status, 128 + SIGINT);
}

Test(ends, closed_standard_streams_are_no_crash)
{
    static const struct {
        const char *script;
        int status;
    } rows[] = {
        {"\"$0\" <&-", 0},
        {"\"$0\" <&- >&- 2>&-", 0},
        {"\"$0\" --version >&-", 1},
        {"\"$0\" trace -- /bin/sh -c 'echo said; exit 3' <&- >&- 2>&-", 3},
        {"\"$0\" show --at square -- \"$1\" <&- 2>&-", 0},
        {"\"$0\" show --at square -- \"$1\" >&-", 1},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        expect_int(rows[i].script,
                   RUN("sh", "-c", rows[i].script, irlens_path(), program_path("flow")).status,
                   rows[i].status);
}

Test(ends, a_client_that_reads_no_more_can_disconnect)
{
    struct process ticker = ticker_start(NULL);
    struct dap *dap = dap_open();
    dap_attach(dap, "gdb", NULL, "{'pid': %d, 'stopOnEntry': true}", ticker.pid);
    dap_configured(dap);
    dap_stopped(dap);
    for (int i = 0; i < 2000; i++) // their answers are several times what a pipe holds
        dap_send(dap, "modules", "{}");
    dap_send(dap, "disconnect", "{'terminateDebuggee': true}");
    expect_int("irlens", wait_for_exit(dap->pid), 0);
    expect_int("the program", wait_for_exit(ticker.pid), 128 + SIGKILL);
    dap_hang_up(dap);
}
