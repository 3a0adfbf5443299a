// `irlens doctor` says what it finds, and what to do about the rest.
#include "e2e.h"
#include "outside.h"

// The first dotted number that a command prints.
static const char *version_of(const char *program)
{
    const char *text = RUN(program, "--version").out;
    return replace_all(split(text, '\n').at[0], "^[^0-9]*([0-9]+\\.[0-9]+).*$", "\\1");
}

Test(doctor, names_the_engines_and_their_versions)
{
    struct outcome doctor = RUN(irlens_path(), "doctor");
    expect_int("status", doctor.status, 0);
    expect_match("GDB", doctor.out, FORMAT("*gdb*%s*", version_of("gdb")));
    expect_match("LLDB", doctor.out, "*lldb-dap*19*");
}

Test(doctor, fails_with_no_engine)
{
    struct outcome doctor = RUN("env", FORMAT("PATH=%s", temp_dir()), irlens_path(), "doctor");
    expect_int("status", doctor.status, 1);
    expect_match("advice", doctor.out, "*install*");
}

Test(doctor, examines_a_program)
{
    static const struct {
        const char *making, *report;
        int status;
    } rows[] = {
        {"cp \"$PROGRAMS/ticker\" program", "*debug info*", 0},
        {"strip -o program \"$PROGRAMS/ticker\"", "*no debug info*-g*", 1},
        {"echo text > program", "*/program*", 1},
        {"true", "*/program*No such file*", 1},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *dir = temp_dir();
        shell(dir, "%s", rows[i].making);
        struct outcome doctor = RUN(irlens_path(), "doctor", FORMAT("%s/program", dir));
        expect_int(rows[i].making, doctor.status, rows[i].status);
        expect_match(rows[i].making, FORMAT("%s%s", doctor.out, doctor.err), rows[i].report);
    }
}
