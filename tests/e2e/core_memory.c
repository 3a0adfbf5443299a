// What a core file leaves out: mapped files, and anonymous memory that was never touched.
#include "e2e.h"
#include "outside.h"

// Its second page starts with the second text.
static const char *make_input(const char *dir)
{
    shell(dir, "printf 'first page' >input; truncate -s 4096 input; printf 'second page' >>input");
    return FORMAT("%s/input", dir);
}

static struct dap *open_in_main(const char *engine, const char *core, const char *extra)
{
    struct dap *dap = dap_open();
    dap_attach(dap, engine, "mapped", "{'coreFile': %s%s}", json_quote(core), extra);
    dap_configured(dap);
    dap_stopped(dap);
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_equal(json_string_at(frame, "name"), "main"))
            dap->frame = json_int_at(frame, "id");
    return dap;
}

static void expect_all_read(const char *engine, const char *core)
{
    static const struct expected_row rows[] = {
        {"private", "\"first page\""},
        {"private + 4096", "\"second page\""},
        {"shared", "\"second page\""},
        {"edited", "\"First page\""},
        {"private[2 * 4096]", "<invalid: cannot read 0x?...>"},
        {"untouched[100]", "0"},
    };
    AUTO_DAP *dap = open_in_main(engine, core, "");
    EXPECT_RESULTS(dap, "watch", rows);
}

static void core_memory_of_the_kernel(const char *engine)
{
    const char *core = core_from_kernel("mapped", make_input(temp_dir()));
    expect_all_read(engine, core);
    AUTO_DAP *dap = open_in_main(engine, core, "");
    expect_match("no access", dap_value(dap, "*forbidden"), "<invalid: cannot read *");
}
TestVariant(core_memory, of_the_kernel, built_in, NULL);
TestVariant(core_memory, of_the_kernel, gdb, "gdb");
TestVariant(core_memory, of_the_kernel, lldb, "lldb");

Test(core_memory, of_gcore)
{
    const char *dir = temp_dir();
    shell(dir, "'%s' -nx -batch -ex run -ex 'gcore core' --args '%s' '%s'; test -s core",
          gdb_path(), program_path("mapped"), make_input(dir));
    expect_all_read(NULL, FORMAT("%s/core", dir));
}

Test(core_memory, a_file_that_is_not_the_same_says_so)
{
    static const char *const cases[][2] = {
        {"rm input", "No such file or directory"},
        {"rm input; mkfifo input", "it is not a regular file"},
        {"echo other >input; touch -d tomorrow input", "it is newer than the core file"},
    };
    for (size_t i = 0; i < IRL_COUNT(cases); i++) {
        const char *dir = temp_dir(), *core = core_from_kernel("mapped", make_input(dir));
        shell(dir, "%s", cases[i][0]);
        AUTO_DAP *dap = open_in_main(NULL, core, "");
        expect_match(cases[i][0], dap_value(dap, "private"),
                     FORMAT("*<invalid: *the mapped file input: %s>", cases[i][1]));
        expect_text("what was dumped", dap_value(dap, "edited"), "\"First page\"");
    }
}

Test(core_memory, a_file_is_found_under_the_sysroot)
{
    const char *dir = temp_dir(), *root = temp_dir();
    const char *core = core_from_kernel("mapped", make_input(dir));
    shell(root, "mkdir -p '.%s'; mv '%s/input' '.%s'", dir, dir, dir);
    AUTO_DAP *dap = open_in_main(NULL, core, FORMAT(", \"sysroot\": %s", json_quote(root)));
    expect_text("private", dap_value(dap, "private"), "\"first page\"");
}

Test(core_memory, what_the_filter_left_out_is_not_zeros)
{
    const char *dir = temp_dir();
    shell(dir,
          "ulimit -c unlimited; echo 0x10 >/proc/self/coredump_filter; '%s' '%s' || mv core* dump",
          program_path("mapped"), make_input(temp_dir()));
    AUTO_DAP *dap = open_in_main(NULL, FORMAT("%s/dump", dir), "");
    expect_match("the stack", dap_value(dap, "*(long *)$rsp"), "<invalid: *coredump_filter*>");
}
