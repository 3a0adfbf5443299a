// Stacks that go through code from a JIT, and the address of a crash.
#include "hosted.h"
#include "outside.h"

static const char lli[] = "/usr/lib/llvm-19/bin/lli";

static const char *compile_for_lli(const char *flags)
{
    const char *directory = temp_dir();
    shell(directory, "clang-19 -S -emit-llvm %s \"$SOURCES\"/jitted.c -o jitted.ll", flags);
    return FORMAT("%s/jitted.ll", directory);
}

static void expect_crash(struct dap *dap, const char *description, const char *stack)
{
    dap_configured(dap);
    dap_stopped(dap);
    const cJSON *info = dap_ask(dap, "exceptionInfo", "{'threadId': %d}", dap->thread);
    expect_match("description", json_string_at(info, "description"), description);
    expect_match("stack", dap_backtrace(dap), stack);
}

static const char lli_crash[] = "SIGSEGV: Segmentation fault at address 0x1234";

EngineTest(generated_code, has_names_lines_and_variables)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, lli, "{'args': [%s]}", json_quote(compile_for_lli("-g")));
    expect_crash(dap, lli_crash, "store < middle < main < llvm::orc::runAsMain < *main");
    expect_int("line", dap_line(dap), marker_line("jitted.c", "store"));
    expect_match("argument", dap_value(dap, "where"), "0x1234*");
    expect_text("local", dap_value(dap, "scratch[n]"), "1");
}

static void generated_code_takes_breakpoints(const char *engine, const char *kind)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, lli, "{'args': ['--jit-kind=%s', %s]}", kind,
               json_quote(compile_for_lli("-g")));
    dap_break_at(dap, "jitted.c", "store");
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", "jitted.c", "store");
    expect_text("argument", dap_value(dap, "n"), "1");
    cr_expect(cJSON_IsTrue(json_at(break_in(dap, "middle"), "verified")));
}

TestVariant(generated_code, takes_breakpoints, orc, "native", "orc");
TestVariant(generated_code, takes_breakpoints, mcjit, "native", "mcjit");
TestVariant(generated_code, takes_breakpoints, gdb, "gdb", "orc");

// MCJIT lays its code out in another way, and this has no frame pointers.
Test(generated_code, from_mcjit_optimised)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, NULL, lli, "{'args': ['--jit-kind=mcjit', %s]}",
               json_quote(compile_for_lli("-O2")));
    expect_crash(dap, lli_crash, "store < middle < main < llvm::MCJIT::runFunction < *main");
}

Test(generated_code, in_a_core)
{
    const char *core = core_from_kernel(lli, compile_for_lli("-O2"));
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, NULL, lli, "{'coreFile': %s}", json_quote(core));
    expect_crash(dap, lli_crash, "store < middle < main < llvm::orc::runAsMain < *main");
    const cJSON *code =
        dap_ask(dap, "disassemble", "{'memoryReference': '%s', 'instructionCount': 1}",
                json_string_at(dap_frames(dap), "0.instructionPointerReference"));
    expect_match("the store", json_string_at(code, "instructions.0.instruction"), "mov*%e*,*");
}

// TVM's JIT tells debuggers nothing, and its kernels keep no frame pointer.
Test(generated_code, a_kernel_leads_to_its_script)
{
    const char *directory = temp_dir();
    write_file(FORMAT("%s/run", directory),
               FORMAT("#!/bin/sh\nexec env %s \"$@\"\n", python_with_tvm()));
    shell(directory, "chmod +x run");
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, NULL, FORMAT("%s/run", directory), "{'args': [%s]}",
               json_quote(source_path("wheel_kernel.py")));
    expect_crash(dap, "SIGSEGV: Segmentation fault at address 0x*", "generated code at 0x*");
    expect_match("Python's frames", python_backtrace(dap),
                 FORMAT("*run:%d < <module>:*", marker_line("wheel_kernel.py", "call")));
}

static const char *const faults[][3] = {
    {"generated", "SIGSEGV: Segmentation fault at address 0x5678", "0x* < run_generated < main"},
    {"null", "SIGSEGV: Segmentation fault at address 0x0", "main"},
    {"wild", "SIGSEGV: Segmentation fault", "main"},
    {"sent", "SIGSEGV: Segmentation fault", "*raise < main"}};

EngineTest(generated_code, only_a_fault_has_an_address)
{
    for (size_t i = 0; i < IRL_COUNT(faults); i++) {
        AUTO_DAP *dap = dap_open();
        dap_launch(dap, engine, "faults", "{'args': ['%s']}", faults[i][0]);
        expect_crash(dap, faults[i][1], faults[i][2]);
    }
}

Test(generated_code, only_a_fault_has_an_address_in_a_core)
{
    for (size_t i = 0; i < IRL_COUNT(faults); i++) {
        const char *core = core_from_kernel("faults", faults[i][0]);
        AUTO_DAP *dap = dap_open();
        dap_attach(dap, NULL, "faults", "{'coreFile': %s}", json_quote(core));
        expect_crash(dap, faults[i][1], faults[i][2]);
    }
}
