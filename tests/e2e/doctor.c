// `irlens doctor` says what it finds, and what to do about the rest.
#include "hosted.h"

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

Test(doctor, needs_no_debugger)
{
    struct outcome doctor = RUN("env", FORMAT("PATH=%s", temp_dir()), irlens_path(), "doctor");
    expect_int("status", doctor.status, 0);
    expect_match("advice", doctor.out, "*ok*native engine*gdb*install*lldb-dap*install*attach*");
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

Test(doctor, finds_the_frameworks_that_a_program_links)
{
    const char *version =
        replace_all(RUN("mlir-opt-19", "--version").out, "^[^0-9]*([0-9.]+)(.|\n)*", "\\1");
    struct outcome doctor = RUN(irlens_path(), "doctor", "mlir-opt-19");
    expect_int("status", doctor.status, 0);
    expect_match(
        "MLIR", doctor.out,
        FORMAT("*MLIR: version %s, assertions off*placed for pass:, after-pass:, op:*", version));
    expect_match(
        "LLVM", doctor.out,
        FORMAT("*LLVM: version %s, *libLLVM*placed for pass:llvm:, after-pass:llvm:, llvm_fatal*",
               version));
    cr_expect_null(strstr(doctor.out, " -g"), "%s", doctor.out);
}

Test(doctor, runs_a_command_to_see_what_it_loads)
{
    struct outcome doctor = RUN(irlens_path(), "doctor", "--", python_with_tvm(), "-B", "-c",
                                "import tvm; print(tvm.__version__)");
    const char *version = replace_all(doctor.err, "^([0-9]+\\.[0-9]+)(.|\n)*", "\\1");
    expect_int("status", doctor.status, 0);
    expect_match(
        "TVM", doctor.out,
        FORMAT("*TVM: version %s.*pass:*\nok       TVM: * facts about layouts are settled*",
               version));
    cr_expect_null(strstr(doctor.out, "build"), "%s", doctor.out);
}

Test(doctor, checks_layouts_on_the_ir_of_a_run)
{
    struct outcome doctor =
        RUN(irlens_path(), "doctor", "--", "mlir-opt-19", "--cse", source_path("passes.mlir"));
    expect_int("status", doctor.status, 0);
    expect_match("facts", doctor.out, "*MLIR: * facts about layouts are settled*read in full*");
}

Test(doctor, says_what_is_wrong_with_a_command)
{
    expect_int("no command", RUN(irlens_path(), "doctor", "--").status, 2);
    expect_int("a program too", RUN(irlens_path(), "doctor", "true", "--", "true").status, 2);
    expect_int("no such program", RUN(irlens_path(), "doctor", "--", "/no/such").status, 1);
    expect_match("one that fails", RUN(irlens_path(), "doctor", "--", "false", "-h").out,
                 "*loaded no TVM, MLIR, LLVM or Halide*exited with code 1*");
}
