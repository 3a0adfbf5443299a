// What `trace` and the IR scope say of a pass when a hook or a part of the IR is missing.
#include "passes.h"

// A setting for `env` that makes tvm_current_passes load a TVM without the function.
static const char *preload_without(const char *function)
{
    const char *dir = temp_dir();
    // The library looks for those that it needs beside itself.
    shell(dir,
          "ln -s $(ldd \"$PROGRAMS/tvm_current_passes\" | awk '/tvm-current/ {print $3}') . && "
          "cp --remove-destination \"$(readlink libtvm_compiler.so)\" . && "
          "python3 \"$SOURCES/hide_function.py\" libtvm_compiler.so %s",
          function);
    return FORMAT("LD_PRELOAD=%s/libtvm_compiler.so", dir);
}

Test(verdicts, trace_and_doctor_fail_on_a_pass_manager_that_cannot_be_hooked)
{
    static const char reason[] = "*the pass manager of TVM in libtvm_compiler.so cannot be hooked*";
    const char *program = program_path("tvm_current_passes");
    const char *preload = preload_without("InstrumentBeforePass");
    struct outcome trace = RUN(irlens_path(), "trace", "--", "env", preload, program);
    expect_int("trace", trace.status, 1);
    expect_match("its reason", trace.err, reason);
    struct outcome doctor = RUN(irlens_path(), "doctor", "--", "env", preload, program);
    expect_int("doctor", doctor.status, 1);
    expect_match("its reason", doctor.out, reason);
}

Test(verdicts, there_is_none_on_a_node_whose_fields_are_not_known)
{
    struct outcome run =
        RUN(irlens_path(), "trace", "--", python_with_tvm(), "-B", source_path("wheel_opaque.py"));
    expect_match("verdicts", run.out,
                 "*Swap * not compared: part of the IR reads <no debug info for *>\n"
                 "*Words * unchanged\n");
    expect_match("the summary", run.err, "*0 of 2 passes changed the IR, and 1 were not compared*");
}

Test(verdicts, a_pass_ends_without_a_symbol_for_the_hook_after_it)
{
    const char *program = program_path("tvm_current_passes");
    struct outcome with = RUN(irlens_path(), "trace", "--diff", "--", program);
    struct outcome without = RUN(irlens_path(), "trace", "--diff", "--", "env",
                                 preload_without("InstrumentAfterPass"), program);
    expect_match("with the symbol", with.out,
                 "*my.ForToWhile * changed: *ConvertSSA * unchanged\n*pipeline * changed: *");
    static const char time[] = " *[0-9.]+ ms";
    expect_lines("without it", replace_all(without.out, time, ""), replace_all(with.out, time, ""));
}
