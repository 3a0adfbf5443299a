// A step with a full pane; and whether time and memory follow the job, over stops and stack depth.
#include "measure.h"

enum { SESSIONS = 3, STEPS = 20, OPEN_ROWS = 20, LONG_RUN = 10000, STRETCH = 1000 };
static const char program[] = BUILD_DIR "/bench/programs/steps",
                  source[] = SOURCE_DIR "/bench/programs/steps.cc",
                  one_step[] = "a step with 200 locals and 20 open rows, ms";

// Like an editor, it asks for the children of all open rows at once.
static double step_and_refresh(struct dap *dap)
{
    double begin = now_ms();
    dap_step(dap, "next");
    row_list locals = dap_locals(dap);
    int asked[OPEN_ROWS], count = 0;
    IRL_EACH(row, &locals)
        if (irl_starts_with(row->name, "open") && count < OPEN_ROWS)
            asked[count++] =
                dap_send(dap, "variables", "{'variablesReference': %d}", row->reference);
    for (int i = 0; i < count; i++)
        if (rows_of(dap_success(dap, asked[i])).count < 8)
            test_fail("a vector does not show its elements");
    if (count < OPEN_ROWS || locals.count < 200)
        test_fail("%zu locals, of which %d are open", locals.count, count);
    double took = now_ms() - begin;
    dap_forget(dap);
    return took;
}

static struct dap *start(enum adapter adapter, const char *engine)
{
    struct dap *dap = adapter_open(adapter);
    dap_launch_to(dap, engine, program, source, "loop");
    dap_set_breakpoints(dap, source, "[]");
    step_and_refresh(dap);
    return dap;
}

static void measure_steps(enum adapter adapter, const char *engine, const char *who)
{
    struct dap *dap = start(adapter, engine);
    for (int i = 0; i < STEPS; i++)
        record(one_step, who, step_and_refresh(dap));
    record("the same, peak MB with the engine", who, peak_megabytes(dap->pid));
    adapter_close(dap);
}

static void measure_bare_steps(void)
{
    struct bare_gdb gdb = bare_gdb_start(program);
    bare_gdb_run(&gdb, FORMAT("-break-insert -t %s:%d", source, marker_line(source, "loop")),
                 "^done");
    bare_gdb_run(&gdb, "-exec-run", "*stopped");
    for (int i = 0; i < STEPS; i++) {
        double begin = now_ms();
        bare_gdb_run(&gdb, "-exec-next", "*stopped");
        record(one_step, "bare GDB, no pane", now_ms() - begin);
    }
    bare_gdb_end(&gdb);
}

static void measure_long_run(void)
{
    struct dap *dap = start(IRLENS, "native");
    for (int step = 1; step <= LONG_RUN; step++) {
        const char *who = step <= STRETCH ? "irlens, the first 1,000" : "irlens, the last 1,000";
        double took = step_and_refresh(dap);
        if (step <= STRETCH || step > LONG_RUN - STRETCH)
            record("10,000 such steps, ms each", who, took);
        if (step == STRETCH || step == LONG_RUN)
            record("10,000 such steps, MB in irlens afterwards", who, resident_megabytes(dap->pid));
    }
    adapter_close(dap);
}

static void measure_depth(int depth)
{
    struct dap *dap = adapter_open(IRLENS);
    dap_launch(dap, "native", program, "{'args': ['%d']}", depth);
    dap_break_at(dap, source, "bottom");
    dap_configured(dap);
    dap_stopped(dap);
    double begin = now_ms();
    int frames = cJSON_GetArraySize(dap_frames(dap));
    record("a whole stack, ms", FORMAT("irlens, %d frames", frames), now_ms() - begin);
    adapter_close(dap);
}

int main(void)
{
    for (int i = 0; i < SESSIONS; i++) {
        for (enum adapter adapter = 0; adapter < ADAPTER_COUNT; adapter++)
            measure_steps(adapter, "native", adapter_names[adapter]);
        measure_steps(IRLENS, "gdb", "irlens on GDB");
        measure_steps(IRLENS, "lldb", "irlens on LLDB");
        measure_bare_steps();
        measure_depth(900);
        measure_depth(9000);
    }
    measure_long_run();
    report();
    return 0;
}
