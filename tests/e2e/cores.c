// Core files, sound and spoilt.
#include "e2e.h"
#include "outside.h"

#include <sys/stat.h>
#include <unistd.h>

static int send_core(struct dap *dap, const char *engine, const char *program, const char *core)
{
    return dap_attach(dap, engine, program, "{'coreFile': %s}", json_quote(core));
}

static struct dap *open_core(const char *engine, const char *program, const char *core,
                             const char *signal)
{
    struct dap *dap = dap_open();
    send_core(dap, engine, program, core);
    dap_configured(dap);
    const cJSON *stop = dap_stopped(dap);
    expect_text("reason", json_string_at(stop, "reason"), signal ? "exception" : "entry");
    if (signal)
        expect_match("stop", json_text(stop), FORMAT("*%s*", signal));
    return dap;
}

// Selects the frame of this name in the selected thread, if there is one.
static bool select_frame(struct dap *dap, const char *name)
{
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_equal(json_string_at(frame, "name"), name)) {
            dap->frame = json_int_at(frame, "id");
            return true;
        }
    return false;
}

static void expect_all_threads(struct dap *dap)
{
    const cJSON *threads = json_at(dap_ask(dap, "threads", "{}"), "threads");
    expect_int("threads", cJSON_GetArraySize(threads), 4);
    int in_main = 0, bystanders = 0;
    IRL_JSON_EACH(thread, threads) {
        dap->thread = json_int_at(thread, "id");
        in_main += select_frame(dap, "main");
        if (select_frame(dap, "bystander"))
            bystanders |= 1 << strtol(dap_row(dap, "number").value, NULL, 10);
    }
    expect_int("threads in main", in_main, 1);
    expect_int("bystanders' numbers, as bits", bystanders, 1 << 1 | 1 << 2);
}

static void expect_crash(const char *engine, const char *program, const char *core,
                         const char *signal)
{
    AUTO_DAP *dap = open_core(engine, program, core, signal);
    expect_text("exceptionId",
                json_string_at(dap_ask(dap, "exceptionInfo", "{'threadId': %d}", dap->thread),
                               "exceptionId"),
                signal);
    cr_assert(select_frame(dap, "crash_in_library"), "stack: %s", dap_backtrace(dap));
    expect_text("mark", dap_row(dap, "mark").value, "99");
    expect_text("nowhere", dap_row(dap, "nowhere").value, "<null>");
    cr_assert(select_frame(dap, "culprit"), "stack: %s", dap_backtrace(dap));
    expect_text("text that only the program's file has", dap_row(dap, "motive").value,
                "\"read-only text\"");
    expect_all_threads(dap);
}

Test(cores, from_the_kernel_with_no_debugger_installed)
{
    const char *core = core_from_kernel("crash", NULL);
    setenv("PATH", temp_dir(), true);
    expect_crash(NULL, "crash", core, "SIGSEGV");
}

Test(cores, from_gcore_with_no_debugger_installed)
{
    const char *core = core_from_gcore("crash", NULL, NULL);
    setenv("PATH", temp_dir(), true);
    expect_crash(NULL, "crash", core, "SIGSEGV");
}

DebuggerTest(cores, through_a_debugger)
{
    expect_crash(engine, "crash", core_from_kernel("crash", NULL), "SIGSEGV");
}

Test(cores, after_abort)
{
    expect_crash(NULL, "crash", core_from_kernel("crash", "abort"), "SIGABRT");
}

Test(cores, the_program_is_found_from_the_core)
{
    expect_crash(NULL, NULL, core_from_kernel("crash", NULL), "SIGSEGV");
}

Test(cores, of_a_live_process_has_no_signal)
{
    AUTO_DAP *dap = open_core(NULL, "ticker", core_of_process(ticker_start(NULL).pid), NULL);
    cr_assert(select_frame(dap, "main"), "stack: %s", dap_backtrace(dap));
    expect_text("in_main", dap_row(dap, "in_main").value, "7");
}

Test(cores, cannot_be_run_or_changed)
{
    AUTO_DAP *dap = open_core(NULL, "crash", core_from_kernel("crash", NULL), "SIGSEGV");
    expect_match("continue", dap_refused(dap, "continue", "{'threadId': %d}", dap->thread),
                 "*core*");
    expect_match("setExpression",
                 dap_refused(dap, "setExpression",
                             "{'expression': 'mark', 'value': '1', 'frameId': %d}", dap->frame),
                 "*core*");
    expect_text("mark", dap_value(dap, "mark"), "99");
}

static void expect_library_named(const char *spoiling)
{
    const char *dir = copy_of_crash(), *program = FORMAT("%s/crash", dir);
    const char *core = core_from_kernel(program, NULL);
    shell(dir, "%s", spoiling);
    AUTO_DAP *dap = open_core(NULL, program, core, "SIGSEGV");
    cr_expect(!select_frame(dap, "crash_in_library"), "a file that does not match was trusted");
    expect_match("notes", dap_output(dap, NULL), "*libcrash.so*");
    expect_all_threads(dap);
}

Test(cores, a_missing_library_is_named)
{
    expect_library_named("rm libcrash.so");
}

Test(cores, a_rebuilt_library_is_named)
{
    expect_library_named("cp \"$PROGRAMS/libcrash_rebuilt.so\" libcrash.so");
}

Test(cores, one_that_lost_memory_opens_with_a_note)
{
    const char *core = core_from_kernel("crash", NULL);
    struct stat status;
    cr_assert(stat(core, &status) == 0 && truncate(core, status.st_size / 2) == 0);
    AUTO_DAP *dap = open_core(NULL, "crash", core, "SIGSEGV");
    dap_frames(dap);
    expect_match("notes", dap_output(dap, NULL), "*truncated*");
}

static void expect_bad_cores_refused(const char *engine)
{
    static const struct {
        const char *name, *making, *program, *message;
    } rows[] = {
        {"missing", "true", "crash", "*No such file*"},
        {"empty", ": > bad", "crash", "*not a core file*"},
        {"a program", "cp \"$PROGRAMS/crash\" bad", "crash", "*not a core file*"},
        {"cut before its notes", "head -c 1000 \"$core\" > bad", "crash", "*truncated*"},
        {"of another program", "ln -s \"$core\" bad", "ticker", "*ticker*"},
    };
    const char *core = core_from_kernel("crash", NULL);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *dir = temp_dir();
        shell(dir, "core='%s'; %s", core, rows[i].making);
        AUTO_DAP *dap = dap_open();
        int seq = send_core(dap, engine, rows[i].program, FORMAT("%s/bad", dir));
        dap_send(dap, "configurationDone", "{}"); // so that a wrong success is no hang
        expect_match(rows[i].name, dap_failure(dap, seq), rows[i].message);
    }
}

Test(cores, bad_ones_are_refused_built_in)
{
    expect_bad_cores_refused(NULL);
}

DebuggerTest(cores, bad_ones_are_refused)
{
    expect_bad_cores_refused(engine);
}
