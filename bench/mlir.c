// Times Locals at a stop among MLIR's handles, a page of a block of 100,000 ops, and a log message.
#include "measure.h"

enum { SESSIONS = 5, LATER_STOPS = 10, PAGE = 100 };
static const char source[] = "mlir_locals.cc";

// `scopes` is timed too, since an adapter may do its work in either request.
static row_list time_locals(struct dap *dap, enum adapter adapter, const char *work)
{
    double begin = now_ms();
    row_list locals = dap_locals(dap);
    record(work, adapter_names[adapter], now_ms() - begin);
    return locals;
}

// The peers show no ops in a block, so there is nothing of theirs to time.
static void time_pages(struct dap *dap)
{
    dap_continue_to(dap, source, "huge");
    struct row huge =
        row_named(time_locals(dap, IRLENS, "MLIR: Locals with 100,000 ops, ms"), "huge");
    for (int start = huge.indexed - PAGE; start > 0; start -= huge.indexed / LATER_STOPS) {
        double begin = now_ms();
        row_list rows = rows_of(
            dap_ask(dap, "variables",
                    "{'variablesReference': %d, 'filter': 'indexed', 'start': %d, 'count': %d}",
                    huge.reference, start, PAGE));
        record("MLIR: a page of 100 of those ops, ms", adapter_names[IRLENS], now_ms() - begin);
        if (rows.count != PAGE)
            test_fail("a page has %zu rows", rows.count);
    }
}

static void measure(enum adapter adapter)
{
    struct dap *dap = adapter_open(adapter);
    dap_launch_to(dap, "native", mlir_program("mlir_locals_gcc"), source, "locals");
    row_list locals = time_locals(dap, adapter, "MLIR: first Locals of the session, ms");
    row_named(locals, "structure");
    record("MLIR: locals in the frame, count", adapter_names[adapter], (double)locals.count);
    time_locals(dap, adapter, "MLIR: Locals again at that stop, ms");
    dap_break_at(dap, source, "turn");
    for (int i = 0; i < LATER_STOPS; i++) {
        dap_step(dap, "continue");
        time_locals(dap, adapter, "MLIR: Locals at each later stop, ms");
    }
    if (adapter == IRLENS)
        time_pages(dap);
    adapter_close(dap);
}

// The time for each op should not grow with the function.
static void time_logging(int ops)
{
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, "func.func @f(%v0: i32) {\n");
    for (int i = 1; i <= ops; i++)
        irl_buf_printf(&text, "%%v%d = arith.addi %%v%d, %%v0 : i32\n", i, i - 1);
    irl_buf_puts(&text, "return\n}\n");
    struct dap *dap = adapter_open(IRLENS);
    dap_launch(dap, "native", mlir_opt(), "{'args': ['%s', '-o', '/dev/null']}",
               write_file(FORMAT("%s/long.mlir", temp_dir()), irl_buf_text(&text)));
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'op:*', 'logMessage': 'made {$op}'}]}");
    dap_configured(dap);
    dap_await_output(dap, "console", "made ");
    double begin = now_ms();
    dap_exited(dap);
    record(FORMAT("MLIR: logging each of %d ops, ms an op", ops), adapter_names[IRLENS],
           (now_ms() - begin) / ops);
    adapter_close(dap);
}

// Each makes a fork of the program, and prints in that.
static void time_dumps(const char *engine)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program("mlir_locals_gcc"), source, "locals");
    for (int i = 0; i < LATER_STOPS; i++) {
        double begin = now_ms();
        const char *text = dap_evaluate(dap, "repl", "$dump(module)").value;
        record(FORMAT("MLIR: $dump of a small module under %s, ms", engine), adapter_names[IRLENS],
               now_ms() - begin);
        if (!irl_starts_with(text, "module"))
            test_fail("$dump gave %s", text);
    }
}

int main(void)
{
    time_logging(1000);
    time_logging(8000);
    for (int i = 0; i < SESSIONS; i++) {
        measure(IRLENS);
        measure(LLDB_DAP);
    }
    time_dumps("native");
    time_dumps("gdb");
    time_dumps("lldb");
    report();
    return 0;
}
