// Files that are overwritten or truncated in place while irlens has them open.
#include "e2e.h"
#include "outside.h"

#define CHANGED " has been overwritten or truncated"
#define BUILD "gcc -g -shared -fPIC \"$SOURCES/plugin.c\" -o libplugin.so"

static const char emptied[] = ": >", overwritten[] = "cat \"$PROGRAMS/long_ir\" >";

static struct dap *stop_in_plugin(const char *engine, const char *dir)
{
    struct dap *dap = dap_open();
    const char *library = json_quote(FORMAT("%s/libplugin.so", dir));
    dap_launch(dap, engine, "plugin_host", "{'args': [%s, %s]}", library, library);
    dap_break_at(dap, "plugin.c", "plugin");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static void changed_files_rows_say_so(const char *engine, const char *build, const char *spoil,
                                      const char *file)
{
    const char *dir = temp_dir(), *says = FORMAT("*%s" CHANGED "*", file);
    shell(dir, "%s", build);
    AUTO_DAP *dap = stop_in_plugin(engine, dir);
    int locals = dap_scope(dap, "Locals");
    struct row own = dap_row(dap, "own");
    expect_text("before", own.value, "{level = 3, name = \"plugin\"}");

    shell(dir, "%s%s", spoil, file);
    expect_match("Locals", row_named(dap_children(dap, locals), "[note]").value, says);
    expect_text("a row that was open", row_names(dap_children(dap, own.reference)), "");
    expect_match("a watch", dap_value(dap, "own.level"), says);
    expect_match("a global", dap_value(dap, "defaults"), says);
    expect_match("the console", dap_output(dap, "console"), says);
    dap_ask(dap, "modules", "{}");
    dap_break_at(dap, "plugin_host.c", "closed");
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_equal(json_string_at(frame, "name"), "main"))
            dap->frame = json_int_at(frame, "id");
    expect_text("another module", dap_value(dap, "argc"), "3");
}
TestVariant(changed_files, rows_say_so, truncated_library, "gdb", BUILD, emptied, "libplugin.so");
TestVariant(changed_files, rows_say_so, overwritten_library, "gdb", BUILD, overwritten,
            "libplugin.so");
TestVariant(changed_files, rows_say_so, under_lldb, "lldb", BUILD, overwritten, "libplugin.so");
TestVariant(changed_files, rows_say_so, debug_file, "gdb",
            BUILD "; objcopy --only-keep-debug libplugin.so plugin.debug; "
                  "objcopy -S --add-gnu-debuglink=plugin.debug libplugin.so",
            emptied, "plugin.debug");
TestVariant(changed_files, rows_say_so, split_debug_file, "gdb",
            "gcc -g -gsplit-dwarf -fPIC -c \"$SOURCES/plugin.c\"; gcc -shared *.o -o libplugin.so",
            overwritten, "plugin.dwo");

Test(changed_files, touching_or_replacing_one_changes_nothing)
{
    const char *dir = temp_dir();
    shell(dir, BUILD);
    AUTO_DAP *dap = stop_in_plugin("gdb", dir);
    shell(dir, "touch -d tomorrow libplugin.so");
    expect_text("touched", dap_value(dap, "own.name"), "\"plugin\"");
    shell(dir, "rm libplugin.so; echo >libplugin.so");
    expect_text("replaced", dap_value(dap, "defaults.level"), "3");
}

Test(changed_files, a_library_that_was_closed_may_be_written_again)
{
    const char *dir = temp_dir();
    shell(dir, "sed 's/{3,/{4,/; s/int level;/long level;/' \"$SOURCES/plugin.c\" >plugin.c; "
               "gcc -g -shared -fPIC plugin.c -o next.so; " BUILD);
    AUTO_DAP *dap = stop_in_plugin("gdb", dir);
    expect_text("the first", dap_value(dap, "own.level"), "3");
    dap_continue_to(dap, "plugin_host.c", "closed");
    shell(dir, "cp next.so libplugin.so");
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'run_plugin'}]}");
    dap_step(dap, "continue");
    expect_text("the second", dap_value(dap, "defaults.level"), "4");
    expect_text("its type", dap_value(dap, "sizeof(defaults.level)"), "8");
    cr_expect(!strstr(dap_output(dap, "console"), CHANGED));
}

static struct dap *open_crash(const char *dir)
{
    const char *program = FORMAT("%s/crash", dir);
    shell(dir, "mv '%s' core", core_from_kernel(program, NULL));
    struct dap *dap = dap_open();
    dap_attach(dap, NULL, program, "{'coreFile': %s}", json_quote(FORMAT("%s/core", dir)));
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

// The kernel protects the executable of a process that runs, but not that of a core.
Test(changed_files, the_executable)
{
    const char *dir = copy_of_crash();
    AUTO_DAP *dap = open_crash(dir);
    expect_match("before", dap_backtrace(dap), "crash_in_library < culprit < *");
    shell(dir, ": >crash");
    expect_text("the library", dap_value(dap, "mark"), "99");
    dap->frame = json_int_at(dap_frames(dap), "1.id");
    expect_match("Locals", dap_row(dap, "[note]").value, "crash" CHANGED "*");
}

Test(changed_files, the_core)
{
    const char *const spoilers[] = {emptied, "yes | head -c 90000000 >"};
    for (size_t i = 0; i < IRL_COUNT(spoilers); i++) {
        const char *dir = copy_of_crash();
        AUTO_DAP *dap = open_crash(dir);
        expect_text("before", dap_value(dap, "mark"), "99");
        shell(dir, "%score", spoilers[i]);
        expect_match("memory", dap_value(dap, "*(long *)($rsp - 8192)"),
                     "<invalid: *the core file" CHANGED ">");
        dap_ask(dap, "threads", "{}");
    }
}
