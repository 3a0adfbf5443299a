// Times Locals at a stop among MLIR's handles, and a page of a block of 100,000 ops.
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
    dap_launch_to(dap, "lldb", mlir_program("mlir_locals_gcc"), source, "locals");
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

int main(void)
{
    for (int i = 0; i < SESSIONS; i++) {
        measure(IRLENS);
        measure(LLDB_DAP);
    }
    report();
    return 0;
}
