// What it costs to run a program under the native engine, beside the bare program and the peers.
// An argument picks one of the five measurements, and $BENCH_ALONE leaves out the peers.
#include "measure.h"

enum { SESSIONS = 3 };
static const char python[] = "/usr/bin/python3";

static struct dap *open_adapter_for(enum adapter adapter, const char **engine)
{
    *engine = adapter == IRLENS ? "native" : NULL;
    return adapter_open(adapter);
}

static void time_command(const char *work, const char *who, const char *const *argv)
{
    double begin = now_ms();
    struct outcome outcome = run_command(argv);
    record(work, who, now_ms() - begin);
    if (outcome.status)
        test_fail("%s ended with status %d: %s", argv[0], outcome.status, outcome.err);
}

static void launch_to_locals(enum adapter adapter)
{
    const char *engine;
    double begin = now_ms();
    struct dap *dap = open_adapter_for(adapter, &engine);
    dap->is_slow = true;
    dap_launch_to(dap, engine, BUILD_DIR "/bench/programs/large_200",
                  SOURCE_DIR "/bench/programs/large_main.cc", "locals");
    if (!strstr(row_named(dap_locals(dap), "title").value, "the large program"))
        test_fail("`title` is not shown");
    record("launch to Locals, 700 MB, ms", adapter_names[adapter], now_ms() - begin);
    record("launch to Locals, 700 MB, peak MB", adapter_names[adapter], peak_megabytes(dap->pid));
    adapter_close(dap);
}

// The peers stop in the function that runs a pass, since they know of no passes.
static void first_pass(enum adapter adapter)
{
    static const char work[] = "to the first pass of Triton, ms";
    static const char script[] = SOURCE_DIR "/bench/programs/first_pass.py";
    const char *triton = getenv("BENCH_TRITON");
    if (!triton)
        test_fail("set BENCH_TRITON, as `make bench` does");
    setenv("PYTHONPATH", triton, 1);
    setenv("TRITON_CACHE_DIR", temp_dir(), 1);
    if (adapter == IRLENS)
        time_command(work, "bare", ARGV(python, script, "stop"));
    const char *engine;
    double begin = now_ms();
    struct dap *dap = open_adapter_for(adapter, &engine);
    dap->is_slow = true;
    dap_launch(dap, engine, python, "{'args': ['%s']}", script);
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': '%s'}]}",
            adapter == IRLENS ? "pass:*" : "mlir::detail::OpToOpPassAdaptor::run");
    dap_configured(dap);
    dap_event(dap, "stopped");
    record(work, adapter_names[adapter], now_ms() - begin);
    adapter_close(dap);
}

static void false_condition(enum adapter adapter)
{
    static const char source[] = SOURCE_DIR "/bench/programs/hot_loop.cc";
    int hits = adapter == IRLENS ? 20000 : 1000;
    const char *engine;
    struct dap *dap = open_adapter_for(adapter, &engine);
    dap_launch(dap, engine, BUILD_DIR "/bench/programs/hot_loop", "{'args': ['%d']}", hits);
    dap_break_at(dap, source, "before");
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, source, "[{'line': %d, 'condition': 'i == %d'}]",
                        marker_line(source, "turn"), hits - 1);
    double begin = now_ms();
    dap_step(dap, "continue");
    record("a breakpoint whose condition is false, us a hit", adapter_names[adapter],
           (now_ms() - begin) * 1000 / hits);
    if (!irl_equal(row_named(dap_locals(dap), "i").value, FORMAT("%d", hits - 1)))
        test_fail("%s has stopped at another turn", adapter_names[adapter]);
    adapter_close(dap);
}

static const char pipeline[] = "--pass-pipeline=builtin.module(func.func(canonicalize,cse,sccp))";

// Each function has something for the first two passes to do.
static const char *many_functions(int count)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < count; i++)
        irl_buf_printf(&text,
                       "func.func @f%d(%%a: i32) -> i32 {\n"
                       "  %%zero = arith.constant 0 : i32\n"
                       "  %%0 = arith.addi %%a, %%zero : i32\n"
                       "  %%1 = arith.muli %%0, %%a : i32\n"
                       "  %%2 = arith.muli %%0, %%a : i32\n"
                       "  %%3 = arith.xori %%1, %%0 : i32\n"
                       "  %%4 = arith.addi %%2, %%3 : i32\n"
                       "  return %%4 : i32\n}\n",
                       i);
    return write_file(FORMAT("%s/input.mlir", temp_dir()), text.data);
}

static void no_breakpoint(enum adapter adapter)
{
    static const char work[] = "a launch with no breakpoint, 10,000 functions, ms";
    const char *input = many_functions(10000), *engine;
    if (adapter == IRLENS)
        time_command(work, "bare", ARGV(mlir_opt(), pipeline, "-o=/dev/null", input));
    double begin = now_ms();
    struct dap *dap = open_adapter_for(adapter, &engine);
    dap_launch(dap, engine, mlir_opt(), "{'args': ['%s', '-o=/dev/null', '%s']}", pipeline, input);
    dap_configured(dap);
    int status = json_int_at(dap_event(dap, "exited"), "exitCode");
    record(work, adapter_names[adapter], now_ms() - begin);
    if (status)
        test_fail("mlir-opt ended with status %d", status);
    adapter_close(dap);
}

// The peers have nothing like it.
static void trace(enum adapter adapter)
{
    static const char work[] = "trace, 2,000 functions, text from memory, ms";
    if (adapter != IRLENS)
        return;
    const char *input = many_functions(2000);
    time_command(work, "bare", ARGV(mlir_opt(), pipeline, "-o=/dev/null", input));
    time_command(work, adapter_names[IRLENS],
                 ARGV(irlens_path(), "trace", "--engine", "native", "--text", "memory", "--",
                      mlir_opt(), pipeline, "-o=/dev/null", input));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*measure)(enum adapter);
    } measurements[] = {{"locals", launch_to_locals},
                        {"triton", first_pass},
                        {"condition", false_condition},
                        {"launch", no_breakpoint},
                        {"trace", trace}};
    for (size_t i = 0; i < IRL_COUNT(measurements); i++) {
        if (argc > 1 && !irl_equal(argv[1], measurements[i].name))
            continue;
        for (int session = 0; session < SESSIONS; session++)
            measurements[i].measure(IRLENS);
        // A peer takes so long that one session says enough.
        for (enum adapter peer = GDB_DAP; peer < ADAPTER_COUNT && !getenv("BENCH_ALONE"); peer++)
            measurements[i].measure(peer);
    }
    report();
    return 0;
}
