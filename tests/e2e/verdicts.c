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

Test(verdicts, a_pass_ends_without_a_symbol_for_the_hook_after_it)
{
    const char *program = program_path("tvm_current_passes");
    struct outcome with = RUN(irlens_path(), "trace", "--diff", "--", program);
    struct outcome without = RUN(irlens_path(), "trace", "--diff", "--", "env",
                                 preload_without("InstrumentAfterPass"), program);
    expect_match("with the symbol", with.out,
                 "*my.ForToWhile * changed: *ConvertSSA * unchanged\n*pipeline * changed: *");
    expect_lines("without it", without.out, with.out);
}
