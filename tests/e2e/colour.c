// `irlens show` on a terminal. The other tests of it see that a pipe gets no colour.
#include "e2e.h"

static const char *on_a_terminal(const char *setting, const char *option)
{
    const char *command =
        FORMAT("'%s' show %s --depth 0 --at tvm_locals.cc:%d -e index -e none '%s' 2>/dev/null",
               irlens_path(), option, marker_line("tvm_locals.cc", "locals"),
               program_path("tvm_current_gcc"));
    struct outcome outcome =
        RUN("env", "-u", "NO_COLOR", "TERM=xterm", setting, "script", "-qec", command, "/dev/null");
    expect_int(setting, outcome.status, 0);
    return replace_all(outcome.out, "\r", "");
}

Test(colour, is_for_a_terminal_that_does_not_refuse_it)
{
    const char *plain = "index = Add: i * 4 + 1\nnone = <null>\n";
    expect_text("colour", on_a_terminal("NO_COLOR=", ""),
                "\033[36mindex\033[m = \033[1mAdd:\033[m i * 4 + 1\n"
                "\033[36mnone\033[m = \033[2m<null>\033[m\n");
    expect_text("NO_COLOR", on_a_terminal("NO_COLOR=1", ""), plain);
    expect_text("TERM", on_a_terminal("TERM=dumb", ""), plain);
    cr_expect(!strchr(on_a_terminal("NO_COLOR=", "--json"), '\033'));
}
