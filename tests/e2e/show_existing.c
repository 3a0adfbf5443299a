// `irlens show` on a core file and on a running process.
#include "e2e.h"
#include "outside.h"

static void expect_shown(struct outcome outcome, const char *pattern)
{
    expect_int(FORMAT("status, after \"%s\"", outcome.err), outcome.status, 0);
    expect_match("output", outcome.out, pattern);
}

Test(show_existing, core)
{
    const char *core = core_from_kernel("crash", NULL), *program = program_path("crash");
    setenv("PATH", temp_dir(), true);
    expect_shown(RUN(irlens_path(), "show", "--core", core, program),
                 "*nowhere = <null>\n*mark = 99\n*");
    expect_shown(RUN(irlens_path(), "show", "--frame", "1", "--core", core, program),
                 "*motive = \"read-only text\"\n*");
    expect_shown(RUN(irlens_path(), "show", "-e", "mark + 1", "--core", core, program),
                 "mark + 1 = 100\n");

    struct outcome too_deep = RUN(irlens_path(), "show", "--frame", "99", "--core", core, program);
    expect_int("status for a frame that is not there", too_deep.status, 1);
    expect_match("message", too_deep.err, "*frame*");
}

DebuggerTest(show_existing, process)
{
    struct process ticker = process_start_blocked(ARGV(program_path("ticker")));
    // It waits in write(), which is frame 0; with debug info, the C library may show more frames.
    const char *shown = "";
    for (int frame = 1; frame < 5 && !strstr(shown, "answer"); frame++)
        shown = RUN(irlens_path(), "show", "--engine", engine, "--pid", FORMAT("%d", ticker.pid),
                    "--frame", FORMAT("%d", frame))
                    .out;
    expect_match("output", shown, "*turn = 7\n*answer = 42\n*");
    ticker_await_freedom(ticker);
}
