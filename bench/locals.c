// Times Locals at a stop in real TVM, beside the peers, and a page of a long Array.
#include "measure.h"

enum { SESSIONS = 5, LATER_STOPS = 10, PAGE = 100 };
static const char program[] = "tvm_current_gcc", source[] = "tvm_locals.cc";

// `scopes` is timed too, since an adapter may do its work in either request.
static void time_locals(struct dap *dap, const char *work, enum adapter adapter)
{
    double begin = now_ms();
    row_list locals = dap_locals(dap);
    record(work, adapter_names[adapter], now_ms() - begin);
    row_named(locals, "store");
}

static void measure_locals(enum adapter adapter)
{
    struct dap *dap = adapter_open(adapter);
    dap_launch_to(dap, "native", program, source, "locals");
    time_locals(dap, "70 TVM locals, the first time, ms", adapter);
    dap_break_at(dap, source, "turn");
    for (int i = 0; i < LATER_STOPS; i++) {
        dap_step(dap, "continue");
        time_locals(dap, "70 TVM locals, at each later stop, ms", adapter);
    }
    adapter_close(dap);
}

static void time_page(struct dap *dap, struct row array)
{
    double begin = now_ms();
    row_list rows =
        rows_of(dap_ask(dap, "variables",
                        "{'variablesReference': %d, 'filter': 'indexed', 'start': %d, 'count': %d}",
                        array.reference, array.indexed - PAGE, PAGE));
    record("the last page of a TVM Array, ms", FORMAT("irlens, %d elements", array.indexed),
           now_ms() - begin);
    if (rows.count != PAGE)
        test_fail("a page of %s has %zu rows", array.name, rows.count);
}

// Each page is read once in a session, so none comes from a cache.
static void measure_pages(const char *first, const char *second)
{
    struct dap *dap = adapter_open(IRLENS);
    dap_launch_to(dap, "native", program, source, "arrays");
    row_list locals = dap_locals(dap);
    time_page(dap, row_named(locals, first));
    time_page(dap, row_named(locals, second));
    adapter_close(dap);
}

int main(void)
{
    for (int i = 0; i < SESSIONS; i++) {
        for (enum adapter adapter = 0; adapter < ADAPTER_COUNT; adapter++)
            measure_locals(adapter);
        measure_pages("hundred", "huge");
        measure_pages("huge", "hundred");
    }
    report();
    return 0;
}
