// What a breakpoint that is never hit costs a Python script, in its hottest function, beside
// debugpy. $IRLENS_TEST_PYTHON names another Python than Debian's.
#include "measure.h"

enum { RUNS = 3 };

static const char script[] = SOURCE_DIR "/bench/programs/hot_loop.py";

static void record_run(const char *who, const char *output, double begin)
{
    record("a script with one breakpoint: from start to exit, ms", who, now_ms() - begin);
    record("a script with one breakpoint: by its own clock, ms", who, strtod(output, NULL));
}

static void run_to_end(struct dap *dap, const char *who, double begin)
{
    dap_break_at(dap, script, "never");
    dap_configured(dap);
    const char *output = dap_await_output(dap, "stdout", " ms");
    dap_event(dap, "exited");
    record_run(who, output, begin);
    adapter_close(dap);
}

static void measure_irlens(const char *python, const char *engine)
{
    double begin = now_ms();
    struct dap *dap = adapter_open(IRLENS);
    dap_launch(dap, engine, python, "{'args': [%s]}", json_quote(script));
    run_to_end(dap, FORMAT("irlens on %s", engine), begin);
}

static void measure_debugpy(const char *python)
{
    double begin = now_ms();
    struct dap *dap = dap_spawn(ARGV("env", FORMAT("PYTHONPATH=%s", cached_path("dap-schema")),
                                     python, "-m", "debugpy.adapter"));
    dap->is_slow = true;
    dap_ask(dap, "initialize", "{'adapterID': 'debugpy', 'pathFormat': 'path'}");
    dap_launch(dap, NULL, script, "{'python': %s}", json_quote(python));
    dap_event(dap, "initialized"); // only once the script has been started
    run_to_end(dap, "debugpy", begin);
}

int main(void)
{
    const char *python = getenv("IRLENS_TEST_PYTHON");
    python = python ? python : "/usr/bin/python3";
    for (int i = 0; i < RUNS; i++) {
        double begin = now_ms();
        record_run("bare", RUN(python, script).out, begin);
        measure_irlens(python, "native");
        measure_irlens(python, "gdb");
    }
    measure_debugpy(python); // once, since it takes many times as long
    report();
    return 0;
}
