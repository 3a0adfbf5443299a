// Where irlens cannot read a program itself, it says why and shows what the engine sees.
#include "e2e.h"
#include "outside.h"

#include <elfutils/version.h>

static void expect_engine_values(const char *engine, const char *building, const char *note)
{
    const char *dir = temp_dir();
    shell(dir, "%s", building);
    AUTO_DAP *dap = dap_run_to(engine, FORMAT("%s/ticker", dir), "ticker.c", "tick");
    expect_text("stack", dap_backtrace(dap), "tick < main");
    expect_text("answer", dap_row(dap, "answer").value, "42");
    expect_text("a watch", dap_value(dap, "turn + 1"), "8");
    if (!_ELFUTILS_PREREQ(0, 191)) // which reads both
        expect_match("notes", dap_output(dap, NULL), note);
}

EngineTest(engine_values, dwarf_package)
{
    expect_engine_values(engine,
                         "gcc -gdwarf-4 -gsplit-dwarf \"$SOURCES/ticker.c\" -o ticker;"
                         "dwp -o ticker.dwp *.dwo; rm *.dwo",
                         "*.dwp*");
}

EngineTest(engine_values, zstd_sections)
{
    expect_engine_values(
        engine, "objcopy --compress-debug-sections=zstd \"$PROGRAMS/ticker\" ticker", "*zstd*");
}

DebuggerTest(engine_values, another_processor)
{
    static const struct expected_row rows[] = {
        {"width", "3"}, {"product", "12"}, {"corner", NULL, NULL, "x y"}, {"corner/y", "4"}};
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, "freestanding", "{'remote': %s}",
               json_quote(stub_pipe(engine, "freestanding")));
    dap_break_at(dap, "freestanding.c", "area");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "freestanding.c", "area");
    expect_match("stack", dap_backtrace(dap), "area < main*");
    EXPECT_ROWS(dap, rows);
    expect_match("notes", dap_output(dap, NULL), "*processor*");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 12);
}
