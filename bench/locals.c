// Times Locals at a stop in real TVM, beside GDB's own DAP server, and a page of a long Array.
// Usage: locals GDB, where GDB is version 14 or later. irlens runs on that same GDB.
#include "client.h"

#include <time.h>

enum { SESSIONS = 5, LATER_STOPS = 10, PAGE = 100 };
static const char program[] = "tvm_current_gcc", source[] = "tvm_locals.cc";

typedef IRL_VEC(double) samples;

struct adapter {
    const char *const *argv;
    samples first, again, later;
};

void test_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "bench: %s\n", irl_arena_vformat(&test_arena, format, args));
    va_end(args);
    exit(1);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_doubles(const void *a, const void *b)
{
    return IRL_COMPARE(*(const double *)a, *(const double *)b);
}

static double median(samples *times)
{
    if (!times->count)
        test_fail("nothing was measured");
    IRL_SORT(times, compare_doubles);
    return times->at[times->count / 2];
}

static struct dap *start(const char *const *argv, const char *marker)
{
    struct dap *dap = dap_spawn(argv);
    dap_initialize(dap, "{'supportsVariablePaging': true}");
    dap_launch_to(dap, "gdb", program, source, marker);
    return dap;
}

// `scopes` is timed too, since an adapter may do its work in either request.
static void time_locals(struct dap *dap, samples *into)
{
    double begin = now_ms();
    row_list locals = dap_locals(dap);
    IRL_PUSH(&test_arena, into, now_ms() - begin);
    row_named(locals, "store");
}

static void measure_locals(struct adapter *adapter)
{
    AUTO_DAP *dap = start(adapter->argv, "locals");
    time_locals(dap, &adapter->first);
    time_locals(dap, &adapter->again);
    dap_break_at(dap, source, "turn");
    for (int i = 0; i < LATER_STOPS; i++) {
        dap_step(dap, "continue");
        time_locals(dap, &adapter->later);
    }
}

static void time_page(struct dap *dap, struct row array, samples *into)
{
    double begin = now_ms();
    row_list rows =
        rows_of(dap_ask(dap, "variables",
                        "{'variablesReference': %d, 'filter': 'indexed', 'start': %d, 'count': %d}",
                        array.reference, array.indexed - PAGE, PAGE));
    IRL_PUSH(&test_arena, into, now_ms() - begin);
    if (rows.count != PAGE)
        test_fail("a page of %s has %zu rows", array.name, rows.count);
}

// Each page is read once in a session, so none comes from a cache. The order alternates.
static void measure_pages(bool huge_first, samples *hundred, samples *huge)
{
    AUTO_DAP *dap = start(ARGV(irlens_path()), "arrays");
    row_list locals = dap_locals(dap);
    for (int turn = 0; turn < 2; turn++) {
        bool is_huge = huge_first == (turn == 0);
        time_page(dap, row_named(locals, is_huge ? "huge" : "hundred"), is_huge ? huge : hundred);
    }
}

static void print_row(const char *what, samples *ours, samples *theirs)
{
    printf("%-42s %9.2f", what, median(ours));
    if (theirs)
        printf(" %9.2f", median(theirs));
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc != 2)
        test_fail("usage: %s GDB", argv[0]);
    setenv("IRLENS_TEST_GDB", argv[1], 1);
    struct adapter irlens = {ARGV(irlens_path())};
    struct adapter gdb = {ARGV(argv[1], "-nx", "-q", "--interpreter=dap")};
    samples hundred = {0}, huge = {0};
    for (int i = 0; i < SESSIONS; i++) {
        measure_locals(&irlens);
        measure_locals(&gdb);
        measure_pages(false, &hundred, &huge);
        measure_pages(true, &hundred, &huge);
    }
    printf("%-42s %9s %9s\n", "median, in ms", "irlens", "GDB's DAP");
    print_row("Locals, first of the session", &irlens.first, &gdb.first);
    print_row("Locals, again at that stop", &irlens.again, &gdb.again);
    print_row("Locals, at each later stop", &irlens.later, &gdb.later);
    print_row("last 100 of an Array of 100", &hundred, NULL);
    print_row("last 100 of an Array of 100,000", &huge, NULL);
    return 0;
}
