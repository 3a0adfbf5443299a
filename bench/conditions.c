// What a hidden stop costs, beside a bare stop, register read and continue on the same engine.
#include "measure.h"

enum { SESSIONS = 3, PASSES = 200 };

/** A run with one pass called `first`, then PASSES of `repeated`, then one called `last`. */
struct workload {
    const char *name, *program, *arguments[5];
    const char *first, *repeated, *last;
    const char *hook, *condition;
};

static const char *launch_keys(const struct workload *work)
{
    const char *list = "";
    for (const char *const *argument = work->arguments; *argument; argument++)
        list = FORMAT("%s%s%s", list, *list ? ", " : "", json_quote(*argument));
    return FORMAT("{\"args\": [%s]}", list);
}

static void record_cost(const struct workload *work, const char *engine, const char *who,
                        double begin)
{
    record(FORMAT("%s under %s, microseconds for each pass", work->name, engine), who,
           (now_ms() - begin) * 1000 / PASSES);
}

static void measure_irlens(const struct workload *work, const char *engine, const char *who,
                           const char *prefix, const char *condition)
{
    struct dap *dap = adapter_open(IRLENS);
    dap_launch(dap, engine, work->program, "%s", launch_keys(work));
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'pass:%s'}]}", work->first);
    dap_configured(dap);
    dap_stopped(dap);
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': 'pass:%s'}, {'name': '%s%s', 'condition': %s}]}", work->last,
            prefix, work->repeated, json_quote(condition));
    double begin = now_ms();
    dap_resume(dap, "continue");
    const char *description = json_string_at(dap_event(dap, "stopped"), "description");
    record_cost(work, engine, who, begin);
    if (!strstr(description, work->last))
        test_fail("it stopped at %s", description);
    adapter_close(dap);
}

static void measure_bare_gdb(const struct workload *work)
{
    struct bare_gdb gdb = bare_gdb_start(work->program);
    const char *arguments = "";
    for (const char *const *argument = work->arguments; *argument; argument++)
        arguments = FORMAT("%s '%s'", arguments, *argument);
    bare_gdb_run(&gdb, FORMAT("-exec-arguments%s >/dev/null", arguments), "^done");
    bare_gdb_run(&gdb, "-gdb-set print frame-arguments none", "^done");
    bare_gdb_run(&gdb, FORMAT("-break-insert -t -f %s", work->hook), "^done");
    bare_gdb_run(&gdb, "-exec-run", "*stopped");
    bare_gdb_run(&gdb, FORMAT("-break-insert *%s", work->hook), "^done");
    bare_gdb_run(&gdb, "-exec-continue", "*stopped");
    double begin = now_ms();
    for (int i = 1; i < PASSES; i++) {
        bare_gdb_run(&gdb, "-exec-continue", "*stopped,reason=\"breakpoint-hit\"");
        bare_gdb_run(&gdb, "-data-list-register-values x 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16",
                     "^done");
    }
    record_cost(work, "gdb", "bare", begin);
    bare_gdb_end(&gdb);
}

static void measure_bare_lldb(const struct workload *work)
{
    struct dap *dap = adapter_open(LLDB_DAP);
    dap_launch(dap, NULL, work->program, "%s", launch_keys(work));
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': '%s'}]}", work->hook);
    dap_configured(dap);
    int thread = json_int_at(dap_event(dap, "stopped"), "threadId");
    double begin = now_ms();
    for (int i = 0; i < PASSES; i++) {
        dap_ask(dap, "continue", "{'threadId': %d}", thread);
        dap_event(dap, "stopped");
        dap_ask(dap, "evaluate", "{'expression': '`register read -f bytes', 'context': 'repl'}");
        dap_forget(dap);
    }
    record_cost(work, "lldb", "bare", begin);
    adapter_close(dap);
}

static void measure(const struct workload *work)
{
    static const char *const engines[] = {"native", "gdb", "lldb"};
    measure_bare_gdb(work);
    measure_bare_lldb(work);
    for (size_t i = 0; i < IRL_COUNT(engines); i++) {
        measure_irlens(work, engines[i], "no breakpoint", "pass:none", "");
        measure_irlens(work, engines[i], "pass:, false", "pass:", work->condition);
        measure_irlens(work, engines[i], "after-pass: (two stops), false",
                       "after-pass:", work->condition);
    }
}

static const char *mlir_input(void)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < PASSES; i++)
        irl_buf_printf(&text,
                       "func.func @f%d(%%a: i32) -> i32 {\n  %%0 = arith.addi %%a, %%a : i32\n"
                       "  return %%0 : i32\n}\n",
                       i);
    return write_file(FORMAT("%s/input.mlir", temp_dir()), text.data);
}

int main(int argc, char **argv)
{
    setenv("PYTHONPATH", tvm_wheel_path(), 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    const struct workload workloads[] = {
        {"mlir-opt",
         mlir_opt(),
         {"--mlir-disable-threading",
          "--pass-pipeline=builtin.module(strip-debuginfo,func.func(cse),symbol-dce)",
          "-o=/dev/null", mlir_input()},
         "strip-debuginfo",
         "cse",
         "symbol-dce",
         "_ZN4mlir6detail17OpToOpPassAdaptor3runEPNS_4PassEPNS_9OperationENS_15AnalysisManagerEbj",
         "$len($find($op, \"scf.while\")) > 0"},
        {"TVM",
         "/usr/bin/python3",
         {"-B", SOURCE_DIR "/bench/programs/many_passes.py", FORMAT("%d", PASSES)},
         "AnnotateEntryFunc",
         "RemoveNoOp",
         "VerifyMemory",
         "_ZNK3tvm9transform11PassContext20InstrumentBeforePassERKNS_8IRModuleERKNS0_8PassInfoE",
         "$len($find($module, \"While\")) > 0"}};
    for (int i = 0; i < SESSIONS; i++)
        for (size_t k = 0; k < IRL_COUNT(workloads); k++)
            if (argc < 2 || irl_equal(argv[1], workloads[k].name))
                measure(&workloads[k]);
    report();
    return 0;
}
