// When `engine: auto` needs a debugger, it takes GDB, else LLDB under whatever name it is
// installed.
#include "e2e.h"
#include "outside.h"

Test(engine_choice, auto_takes_what_is_on_the_path)
{
    static const struct {
        const char *installed, *command, *banner;
    } rows[] = {
        {"lldb-dap-19", "`version", "*lldb version*"},
        {"lldb-dap-19 gdb", "`show version", "*GNU gdb*"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *dir = temp_dir();
        shell(dir, "for name in %s; do ln -s \"$(command -v $name)\" $name; done",
              rows[i].installed);
        AUTO_DAP *dap = dap_spawn(ARGV("env", FORMAT("PATH=%s", dir), irlens_path()));
        dap_initialize(dap, "{}");
        dap_launch_to(dap, "auto", "everyday", "everyday.cc", "edit");
        expect_match(rows[i].installed, dap_evaluate(dap, "repl", rows[i].command).value,
                     rows[i].banner);
    }
}
