// Start-up and the first sight of a class, in a program with 700 MB of debug info and in a tenth
// of it. Each has a core file beside it.
#include "measure.h"

enum { SESSIONS = 3, CLASSES = 10 };
static const char source[] = SOURCE_DIR "/bench/programs/large_main.cc";

struct subject {
    const char *label, *program;
};

static void see_locals(struct dap *dap)
{
    if (!strstr(row_named(dap_locals(dap), "title").value, "the large program"))
        test_fail("`title` is not shown");
}

static void record_start(const char *work, struct subject subject, const char *who, double begin,
                         pid_t pid)
{
    record(FORMAT("%s, %s, ms", work, subject.label), who, now_ms() - begin);
    record(FORMAT("%s, %s, peak MB", work, subject.label), who, peak_megabytes(pid));
}

// Each of these nodes is of a class of its own, in a unit that nothing has read yet.
static void measure_first_sights(struct dap *dap, struct subject subject)
{
    for (int i = 1; i <= CLASSES; i++) {
        double begin = now_ms();
        struct row node = dap_evaluate(dap, "hover", FORMAT("nodes[%d]", 3 * i));
        row_named(dap_children(dap, node.reference), "operands");
        record("first sight of a class, ms", FORMAT("irlens, %s", subject.label), now_ms() - begin);
    }
    double begin = now_ms();
    if (!irl_starts_with(dap_evaluate(dap, "hover", "nowhere").value, "error"))
        test_fail("`nowhere` has a value");
    record("a name that nothing defines, the first time, ms", FORMAT("irlens, %s", subject.label),
           now_ms() - begin);
    record("the same, peak MB", FORMAT("irlens, %s", subject.label), peak_megabytes(dap->pid));
}

static void measure_core(enum adapter adapter, struct subject subject)
{
    double begin = now_ms();
    struct dap *dap = adapter_open(adapter);
    dap_attach(dap, NULL, subject.program, "{'coreFile': %s}",
               json_quote(FORMAT("%s.core", subject.program)));
    dap_configured(dap);
    dap_stopped(dap);
    see_locals(dap);
    record_start("core file to Locals", subject, adapter_names[adapter], begin, dap->pid);
    if (adapter == IRLENS)
        measure_first_sights(dap, subject);
    adapter_close(dap);
}

static void measure_launch(enum adapter adapter, const char *engine, const char *who,
                           struct subject subject)
{
    double begin = now_ms();
    struct dap *dap = adapter_open(adapter);
    dap_launch_to(dap, engine, subject.program, source, "locals");
    see_locals(dap);
    record_start("launch to Locals", subject, who, begin, dap->pid);
    adapter_close(dap);
}

static void measure_bare_launch(struct subject subject)
{
    double begin = now_ms();
    struct bare_gdb gdb = bare_gdb_start(subject.program);
    bare_gdb_run(&gdb, FORMAT("-break-insert %s:%d", source, marker_line(source, "locals")),
                 "^done");
    bare_gdb_run(&gdb, "-exec-run", "*stopped");
    bare_gdb_run(&gdb, "-stack-list-variables --simple-values", "^done");
    record_start("launch to Locals", subject, "bare GDB", begin, gdb.pid);
    bare_gdb_end(&gdb);
}

int main(void)
{
    static const struct subject large = {"700 MB", BUILD_DIR "/bench/programs/large_200"},
                                tenth = {"70 MB", BUILD_DIR "/bench/programs/large_20"};
    for (int i = 0; i < SESSIONS; i++) {
        for (enum adapter adapter = 0; adapter < ADAPTER_COUNT; adapter++) {
            measure_core(adapter, large);
            measure_launch(adapter, "native", adapter_names[adapter], tenth);
        }
        measure_core(IRLENS, tenth);
        measure_bare_launch(tenth);
        measure_launch(IRLENS, "gdb", "irlens on GDB", tenth);
    }
    report();
    return 0;
}
