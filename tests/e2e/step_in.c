// A step in ends in the user's code, whatever lies between.
#include "e2e.h"

#include <unistd.h>

struct hop {
    const char *from, *to;
};

static void expect_hops(struct dap *dap, const char *source, const struct hop *hops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (dap_line(dap) != marker_line(source, hops[i].from))
            dap_continue_to(dap, source, hops[i].from);
        dap_set_breakpoints(dap, source, "[]");
        expect_stop(dap, dap_step(dap, "stepIn"), "step", source, hops[i].to);
    }
}
#define EXPECT_HOPS(dap, source, hops) expect_hops(dap, source, hops, IRL_COUNT(hops))

static struct dap *run_with(const char *engine, const char *program, const char *source,
                            const char *marker, const char *keys)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, program, "%s", replace_all(keys, "'", "\""));
    dap_break_at(dap, source, marker);
    dap_configured(dap);
    dap_stopped(dap);
    dap_set_breakpoints(dap, source, "[]");
    return dap;
}

static struct dap *run_callbacks(const char *engine, const char *marker, const char *keys)
{
    return run_with(engine, "callbacks_gcc", "callbacks.cc", marker, keys);
}

static void step_in_through_runtimes(const char *engine, const char *program)
{
    static const struct hop hops[] = {
        {"function", "added"}, {"sort", "descending"}, {"qsort", "compare"}, {"virtual", "sides"},
        {"long", "libc"},      {"libc", "nested"},     {"nested", "first"},
    };
    AUTO_DAP *dap = run_with(engine, program, "callbacks.cc", "function", "{}");
    EXPECT_HOPS(dap, "callbacks.cc", hops);
    expect_text("an argument", dap_value(dap, "n"), "1");
    dap_continue_to(dap, "callbacks.cc", "throw");
    dap_step(dap, "stepIn");
    expect_text("after a throw", dap_backtrace(dap), "main");
    cr_expect_geq(dap_line(dap), marker_line("callbacks.cc", "catch"));
}
TestVariant(step_in, through_runtimes, gcc, "gdb", "callbacks_gcc");
TestVariant(step_in, through_runtimes, clang_lldb, "lldb", "callbacks_clang");

Test(step_in, into_optimized_code)
{
    static const struct hop hops[] = {
        {"function", "added"}, {"qsort", "compare"}, {"virtual", "sides"}};
    AUTO_DAP *dap = run_with("gdb", "callbacks_optimized", "callbacks.cc", "function", "{}");
    EXPECT_HOPS(dap, "callbacks.cc", hops);
}

EngineTest(step_in, to_the_end_of_main)
{
    static const struct hop hops[] = {{"reset", "destroyed"}, {"leave", "early"}};
    AUTO_DAP *dap = run_callbacks(engine, "reset", "{}");
    EXPECT_HOPS(dap, "callbacks.cc", hops);
    for (dap_resume(dap, "stepIn"); dap_stops_again(dap); dap_resume(dap, "stepIn")) {
        dap_stopped(dap);
        expect_text("source", json_string_at(dap_frames(dap), "0.source.name"), "callbacks.cc");
    }
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(step_in, from_one_callback_to_the_next)
{
    AUTO_DAP *dap = run_callbacks(engine, "qsort", "{}");
    int calls = 0;
    for (int steps = 0; steps < 20 && dap_line(dap) != marker_line("callbacks.cc", "virtual");
         steps++) {
        dap_step(dap, "stepIn");
        expect_text("source", json_string_at(dap_frames(dap), "0.source.name"), "callbacks.cc");
        calls += dap_line(dap) == marker_line("callbacks.cc", "compare");
    }
    cr_expect_geq(calls, 2, "three elements take two comparisons");
    expect_text("stack", dap_backtrace(dap), "main");
}

static void step_in_through_tvm(const char *engine, const char *program, const char *preloaded)
{
    static const struct hop hops[] = {
        {"handles", "arrows"}, {"arrows", "ffi"},   {"ffi", "packed"}, {"rename", "run"},
        {"run", "evaluate"},   {"evaluate", "add"}, {"add", "var"},
    };
    AUTO_DAP *dap = run_with(engine, program, "tvm_mutator.cc", "handles",
                             FORMAT("{'args': ['steps'], 'env': {'LD_PRELOAD': '%s'}}",
                                    preloaded ? program_path(preloaded) : ""));
    EXPECT_HOPS(dap, "tvm_mutator.cc", hops);
    expect_text("the node", dap_value(dap, "op"), "Var: x: int32");
    bool has_base_source = false;
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_equal(json_string_at(frame, "source.name"), "expr_functor.cc")) {
            has_base_source = true;
            expect_text("a base visitor", json_string_at(frame, "presentationHint"), "subtle");
        }
    expect_int("base visitors with lines", has_base_source, preloaded != NULL);
}
TestVariant(step_in, through_tvm, current, "gdb", "tvm_current_mutator", NULL);
TestVariant(step_in, through_tvm, classic_lldb, "lldb", "tvm_classic_mutator", NULL);
TestVariant(step_in, through_tvm, debug_base, "gdb", "tvm_current_mutator", "tvm_base_visitors.so");
TestVariant(step_in, through_tvm, debug_base_lldb, "lldb", "tvm_current_mutator",
            "tvm_base_visitors.so");

EngineTest(step_in, through_mlir)
{
    static const struct hop hops[] = {
        {"accessors", "casts"}, {"casts", "function_ref"}, {"function_ref", "noted"},
        {"walk", "walked"},     {"greedy", "match"},       {"match", "replace"},
    };
    AUTO_DAP *dap = run_with(engine, mlir_program("mlir_rewrites"), "mlir_rewrites.cc", "accessors",
                             FORMAT("{'args': ['%s']}", source_path("rewrites.mlir")));
    EXPECT_HOPS(dap, "mlir_rewrites.cc", hops);
}

EngineTest(step_in, meets_breakpoints_on_the_way)
{
    AUTO_DAP *dap = run_callbacks(engine, "function", "{}");
    dap_ask(dap, "setFunctionBreakpoints",
            "{'breakpoints': [{'name': '_M_invoke', 'condition': 'calls < 0'}, "
            "{'name': 'qsort'}]}");
    expect_stop(dap, dap_step(dap, "stepIn"), "step", "callbacks.cc", "added");
    dap_continue_to(dap, "callbacks.cc", "qsort");
    expect_text("in skipped code", json_string_at(dap_step(dap, "stepIn"), "reason"),
                "function breakpoint");
    expect_match("stack", dap_backtrace(dap), "*qsort < main");
}

EngineTest(step_in, keeps_to_its_thread)
{
    AUTO_DAP *dap = run_callbacks(engine, "shared", "{'args': ['threads']}");
    int thread = dap->thread;
    expect_stop(dap, dap_step(dap, "stepIn"), "step", "callbacks.cc", "tick");
    expect_int("thread", dap->thread, thread);
    expect_text("slowly", dap_value(dap, "slowly"), "true");
    dap_resume(dap, "continue"); // and nothing is left of the step
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(step_in, can_be_paused)
{
    AUTO_DAP *dap = run_callbacks(engine, "sleep", "{'args': ['sleep']}");
    const char *status =
        FORMAT("/proc/%d/status", json_int_at(dap_event(dap, "process"), "systemProcessId"));
    dap_resume(dap, "stepIn");
    for (uint64_t until = irl_now_ms() + HANG_MS;
         irl_now_ms() < until && !strstr(read_file(status), "(sleeping)");)
        usleep(10000);
    expect_text("reason", json_string_at(dap_step(dap, "pause"), "reason"), "pause");
    expect_match("stack", dap_backtrace(dap), "*nanosleep*wait_for_ever < main");
}

static const char *hint_of(struct dap *dap, const char *name)
{
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_matches(name, json_string_at(frame, "name")))
            return json_string_at(frame, "presentationHint");
    test_fail("no %s in %s", name, dap_backtrace(dap));
}

EngineTest(step_in, skip_changes_the_list)
{
    AUTO_DAP *dap = run_callbacks(engine, "function", "{'skip': ['first', '!std::function<*']}");
    dap_step(dap, "stepIn");
    expect_match("taken out", dap_backtrace(dap), "std::function<*>::operator() < main");
    dap_continue_to(dap, "callbacks.cc", "added");
    expect_text("what was taken out", hint_of(dap, "std::function<*"), "");
    expect_text("a default", hint_of(dap, "std::_Function_handler<*"), "subtle");
    dap_continue_to(dap, "callbacks.cc", "nested");
    expect_stop(dap, dap_step(dap, "stepIn"), "step", "callbacks.cc", "second");
}

Test(step_in, skip_takes_files_and_refuses_other_values)
{
    AUTO_DAP *dap = run_callbacks("gdb", "nested", "{'skip': ['programs/*.cc', '!second']}");
    expect_stop(dap, dap_step(dap, "stepIn"), "step", "callbacks.cc", "second");
    expect_text("main", hint_of(dap, "main"), "subtle");
    AUTO_DAP *other = dap_open();
    expect_match("refusal", dap_failure(other, dap_launch(other, "gdb", "flow", "{'skip': 'f'}")),
                 "*`skip` must be an array*");
}

static int target_named(struct dap *dap, const char *labels, const char *label)
{
    IRL_AUTO_BUF all = {0};
    int id = 0;
    IRL_JSON_EACH(
        target, json_at(dap_ask(dap, "stepInTargets", "{'frameId': %d}", dap->frame), "targets")) {
        irl_buf_printf(&all, "%s%s", all.length ? ", " : "", json_string_at(target, "label"));
        id = irl_equal(json_string_at(target, "label"), label) ? json_int_at(target, "id") : id;
    }
    expect_match("targets", irl_buf_text(&all), labels);
    return id;
}

static const cJSON *step_into(struct dap *dap, int target)
{
    dap_ask(dap, "stepIn", "{'threadId': %d, 'targetId': %d}", dap->thread, target);
    return dap_stopped(dap);
}

EngineTest(step_in, targets)
{
    AUTO_DAP *dap = run_callbacks(engine, "sort", "{}");
    expect_stop(dap, step_into(dap, target_named(dap, "std::sort<…>", "std::sort<…>")), "step",
                "callbacks.cc", "descending");
    dap_continue_to(dap, "callbacks.cc", "nested");
    expect_match("a wrong id",
                 dap_refused(dap, "stepIn", "{'threadId': %d, 'targetId': 9999}", dap->thread),
                 "*no call*9999*");
    dap_set_breakpoints(dap, "callbacks.cc", "[{'line': %d, 'condition': 'n < 0'}]",
                        marker_line("callbacks.cc", "first"));
    expect_stop(dap, step_into(dap, target_named(dap, "first, second", "second")), "step",
                "callbacks.cc", "second");
}

Test(step_in, a_virtual_call_as_target)
{
    AUTO_DAP *dap =
        run_with("gdb", "tvm_current_mutator", "tvm_mutator.cc", "sum", "{'args': ['steps']}");
    int second = target_named(dap, "VisitExpr(op->b), VisitExpr(op->b)#2*", "VisitExpr(op->b)#2");
    expect_stop(dap, step_into(dap, second), "step", "tvm_mutator.cc", "var");
    expect_text("the node", dap_value(dap, "op"), "Var: y: int32");
}
