// TVM's released wheel, which has no debug info, inside Python.
#include "hosted.h"

static const char script[] = "hosted_compile.py";

static void expect_pass_arguments(struct dap *dap)
{
    static const struct expected_row rows[] = {
        {"$rdi", "PassContext: ..."},
        {"$rsi", "IRModule: ...add_one..."},
        {"$rdx/name", "\"tirx.RemoveNoOp\""},
    };
    EXPECT_ROWS(dap, rows);
    expect_rows_evaluate(dap, dap_locals(dap), 1);
    expect_text("by name", dap_value(dap, "$rdx.name"), "\"tirx.RemoveNoOp\"");
    struct row word = row_named(dap_children(dap, dap_scope(dap, "Registers")), "rdx");
    expect_match("the register", word.value, "0x*");
    expect_text("the register again", dap_value(dap, word.evaluate_name), word.value);
    expect_match("Python's frames", python_backtrace(dap),
                 FORMAT("*Pass.__call__:* < lower:%d < <module>:*", marker_line(script, "pass")));
}

static void expect_only_ffi_dimmed(struct dap *dap)
{
    const cJSON *frames = dap_frames(dap);
    expect_text("innermost", json_string_at(frames, "0.name"), PASS_HOOK);
    expect_text("its hint", json_string_at(frames, "0.presentationHint"), "");
    int in_ffi = 0;
    IRL_JSON_EACH(frame, frames)
        if (irl_starts_with(json_string_at(frame, "name"), "core.")) {
            expect_text("the FFI's hint", json_string_at(frame, "presentationHint"), "subtle");
            in_ffi++;
        }
    cr_expect_gt(in_ffi, 0, "stack: %s", dap_backtrace(dap));
}

EngineTest(python_tvm, a_pending_breakpoint_binds_behind_a_wrapper)
{
    const char *dir = temp_dir();
    write_file(
        FORMAT("%s/run", dir),
        FORMAT("#!/bin/sh\nhere=$(dirname \"$0\")\nexec env %s \"$@\"\n", python_with_tvm()));
    shell(dir, "chmod +x run");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, FORMAT("%s/run", dir), "{'args': [%s]}",
               json_quote(source_path(script)));
    cr_expect(cJSON_IsFalse(json_at(break_in(dap, PASS_HOOK), "verified")));
    dap_configured(dap);
    expect_text("reason", json_string_at(dap_stopped(dap), "reason"), "function breakpoint");
    cr_expect(cJSON_IsTrue(json_at(dap_event(dap, "breakpoint"), "breakpoint.verified")));
    expect_pass_arguments(dap);
    expect_only_ffi_dimmed(dap);
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': []}");
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 0);
}

EngineTest(python_tvm, can_be_attached_to)
{
    struct process python = process_start(ARGV(python_with_tvm(), source_path(script), "wait"));
    process_await(python, "lowered");
    struct dap *dap = dap_open();
    dap_attach(dap, engine, NULL, "{'pid': %d}", python.pid);
    break_in(dap, PASS_HOOK);
    dap_configured(dap);
    dap_stopped(dap);
    expect_pass_arguments(dap);
    dap_close(dap);
    process_await_rest(python.pid);
}

Test(python_tvm, a_core_shows_the_same)
{
    const char *dir = temp_dir();
    shell(dir,
          "'%s' -nx -batch -ex 'set breakpoint pending on' -ex 'break %s' -ex 'run %s' "
          "-ex 'gcore core' '%s'",
          gdb_path(), PASS_HOOK, source_path(script), python_with_tvm());
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, NULL, NULL, "{'coreFile': '%s/core'}", dir);
    dap_configured(dap);
    dap_stopped(dap);
    expect_pass_arguments(dap);
}

// The program has debug info, so it is the FFI's names that dim its frames.
Test(python_tvm, long_names_are_shortened_and_the_ffi_is_dimmed)
{
    AUTO_DAP *dap = dap_run_to("gdb", "long_names", "long_names.cc", "inside");
    expect_text("stack", dap_backtrace(dap),
                "Box<int>::operator< < Box<Box<…> >::operator<< < tvm::ffi::Forward < main");
    const cJSON *frames = dap_frames(dap);
    expect_text("the program's hint", json_string_at(frames, "1.presentationHint"), "");
    expect_text("the FFI's hint", json_string_at(frames, "2.presentationHint"), "subtle");
    expect_text("locals", row_names(dap_locals(dap)), "this limit");
}
