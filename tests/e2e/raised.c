// Stops where an error is raised. The oracle is what the program goes on to print.
#include "hosted.h"

static struct dap *run_to_error(const char *engine, const char *program, const char *filter,
                                const char *keys)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, program, "%s", replace_all(keys, "'", "\""));
    dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['%s']}", filter);
    dap_configured(dap);
    return dap;
}

// The frame that VS Code selects.
static const cJSON *focused_frame(struct dap *dap)
{
    IRL_JSON_EACH(frame, dap_frames(dap)) {
        if (json_at(frame, "source") && !json_at(frame, "source.presentationHint"))
            return frame;
        expect_text(json_string_at(frame, "name"), json_string_at(frame, "presentationHint"),
                    "subtle");
    }
    test_fail("no frame has the focus in %s", dap_backtrace(dap));
}

// Gives the description.
static const char *expect_error(struct dap *dap, const char *id, const char *description,
                                const char *source, int line)
{
    const cJSON *stop = dap_stopped(dap),
                *info = dap_ask(dap, "exceptionInfo", "{'threadId': %d}", dap->thread);
    expect_text("reason", json_string_at(stop, "reason"), "exception");
    expect_text("id", json_string_at(info, "exceptionId"), id);
    expect_match("description", json_string_at(info, "description"), description);
    expect_text("text", json_string_at(stop, "text"), json_string_at(info, "description"));
    expect_text("focus", json_string_at(focused_frame(dap), "source.name"), source);
    expect_int("its line", json_int_at(focused_frame(dap), "line"), line);
    return json_string_at(info, "description");
}

static void expect_printed(struct dap *dap, const char *text)
{
    dap_resume(dap, "continue");
    dap_await_output(dap, "stderr", text);
}

static void raised_tvm(const char *engine, const char *program, const char *how, const char *marker,
                       const char *description)
{
    AUTO_DAP *dap = run_to_error(engine, program, "tvm_error", FORMAT("{'args': ['%s']}", how));
    const char *id = FORMAT("%.*s", (int)strcspn(description, ":"), description);
    const char *said =
        expect_error(dap, id, description, "tvm_mutator.cc", marker_line("tvm_mutator.cc", marker));
    expect_printed(dap, strstr(said, "Check failed"));
}
TestVariant(raised, tvm, current, "gdb", "tvm_current_mutator", "check", "current_check",
            "InternalError: Check failed: lanes == 4 (3 vs. 4) : too few lanes");
TestVariant(raised, tvm, current_library_lldb, "lldb", "tvm_current_mutator", "library", "mismatch",
            "TypeError: *mismatched types. int32 vs. float32");
TestVariant(raised, tvm, classic_lldb, "lldb", "tvm_classic_mutator", "check", "classic_check",
            "InternalError: Check failed: lanes == 4 (3 vs. 4) : too few lanes");
TestVariant(raised, tvm, classic_library, "gdb", "tvm_classic_mutator", "library", "mismatch",
            "InternalError: *mismatched types. int32 vs. float32");

// Each error is thrown again by the call around it, and both have the same text.
Test(raised, tvm_wheel_once_for_each_error)
{
    const char *script = write_file(FORMAT("%s/fails.py", temp_dir()),
                                    "import tvm, tvm_ffi\n"
                                    "def look_up():\n"
                                    "    tvm.ir.Op.get('no.such')\n"
                                    "for turn in range(2):\n"
                                    "    try:\n"
                                    "        tvm_ffi.get_global_func('testing.apply')(look_up)\n"
                                    "    except Exception as error:\n"
                                    "        print('caught:', error, flush=True)\n");
    AUTO_DAP *dap =
        run_to_error("gdb", python_with_tvm(), "tvm_error", FORMAT("{'args': ['%s']}", script));
    const char *said = NULL;
    for (int turn = 0; turn < 2; turn++) {
        said = expect_error(dap, "AttributeError", "*Check failed*no.such is not registered",
                            "fails.py", 3);
        dap_resume(dap, "continue");
    }
    expect_int("exit code", dap_exited(dap), 0);
    expect_match("output", dap_output(dap, "stdout"), FORMAT("*%s*", strchr(said, ' ') + 1));
}

static void raised_mlir(const char *engine, const char *filter, const char *how, const char *marker,
                        const char *id, const char *description, const char *printed_from)
{
    AUTO_DAP *dap =
        run_to_error(engine, mlir_program("mlir_rewrites"), filter,
                     FORMAT("{'args': ['%s', '%s']}", source_path("rewrites.mlir"), how));
    const char *said = expect_error(dap, id, description, "mlir_rewrites.cc",
                                    marker_line("mlir_rewrites.cc", marker));
    expect_printed(dap, strstr(said, printed_from));
}
TestVariant(raised, mlir, diagnostic, "gdb", "mlir_error", "diagnostic", "emit", "MLIR error",
            "*/rewrites.mlir:9:1: error: 'user.sink' op has 2 faults in 'i32'", "error:");
TestVariant(raised, mlir, assertion, "gdb", "assert", "assert", "assert", "Assertion failed",
            "*mlir_rewrites.cc:*: Assertion `*\"asked for\"' failed", "Assertion");
TestVariant(raised, mlir, cast_lldb, "lldb", "assert", "cast", "cast", "Assertion failed",
            "*Casting.h:*incompatible type*", "Assertion");
TestVariant(raised, mlir, fatal, "gdb", "llvm_fatal", "fatal", "fatal", "LLVM error",
            "LLVM ERROR: no way to fatal 7", "LLVM");
TestVariant(raised, mlir, unreachable, "gdb", "llvm_fatal", "unreachable", "unreachable",
            "LLVM error", "UNREACHABLE executed: no such kind", "no such");
TestVariant(raised, mlir, fatal_lldb, "lldb", "llvm_fatal", "fatal", "fatal", "LLVM error",
            "LLVM ERROR: no way to fatal 7", "LLVM");

// The functions are verified on a pool, whose diagnostics are emitted again when it is joined.
EngineTest(raised, mlir_opt_once_for_each_error)
{
    const char *input =
        write_file(FORMAT("%s/bad.mlir", temp_dir()), "func.func @good() { return }\n"
                                                      "func.func @bad(%a: i32) -> f32 {\n"
                                                      "  return %a : i32\n"
                                                      "}\n");
    AUTO_DAP *dap =
        run_to_error(engine, mlir_opt(), "mlir_error", FORMAT("{'args': ['%s']}", input));
    const char *said =
        expect_error(dap, "MLIR error", "*bad.mlir:3:3: error: *'i32'*", "bad.mlir", 3);
    dap_resume(dap, "continue");
    expect_int("exit code", dap_exited(dap), 1);
    expect_match("output", dap_output(dap, "stderr"), FORMAT("%s\n*", said));
}
