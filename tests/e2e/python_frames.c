// Python's calls in the stack, against what Python itself says of them.
#include "hosted.h"

static const char script[] = "hosted_calls.py";

static struct dap *run_to_getppid(const char *engine)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, any_python(), "{'args': [%s]}", json_quote(source_path(script)));
    break_in(dap, "getppid");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static void expect_both_threads(struct dap *dap, const char *printed)
{
    const char *bystander = FORMAT("bystander:%d < *run:*", marker_line(script, "bystander"));
    const cJSON *threads = json_at(dap_ask(dap, "threads", "{}"), "threads");
    expect_int("threads", cJSON_GetArraySize(threads), 2);
    int bystanders = 0;
    IRL_JSON_EACH(thread, threads) {
        dap->thread = json_int_at(thread, "id");
        if (irl_matches(bystander, python_backtrace(dap)))
            bystanders++;
        else
            expect_text("stack", FORMAT("%s\n", python_backtrace(dap)), printed);
    }
    expect_int("bystanders", bystanders, 1);
}

EngineTest(python_frames, are_those_of_pythons_own_traceback)
{
    AUTO_DAP *dap = run_to_getppid(engine);
    expect_both_threads(dap, dap_await_output(dap, "stdout", "\n"));
}

Test(python_frames, are_in_a_core_too)
{
    const char *printed;
    AUTO_DAP *dap = open_core_of_script(script, &printed);
    expect_both_threads(dap, printed);
}

Test(python_frames, have_ids_of_their_own_and_come_in_pages)
{
    AUTO_DAP *dap = run_to_getppid("gdb");
    IRL_AUTO_TABLE ids = {0};
    int row = 0;
    IRL_JSON_EACH(frame, dap_frames(dap)) {
        const cJSON *page =
            dap_ask(dap, "stackTrace", "{'threadId': %d, 'startFrame': %d, 'levels': 1}",
                    dap->thread, row++);
        expect_text("page", json_text(json_at(page, "stackFrames")),
                    FORMAT("[%s]", json_text(frame)));
        dap->frame = json_int_at(frame, "id");
        cr_expect_null(irl_table_get(&ids, dap->frame), "id %d is given twice", dap->frame);
        irl_table_put(&ids, dap->frame, dap);
        if (!irl_equal(json_string_at(frame, "name"), "descend"))
            continue;
        expect_text("path", json_string_at(frame, "source.path"), source_path(script));
        expect_text("hint", json_string_at(frame, "presentationHint"), "");
        expect_text("locals", row_names(dap_locals(dap)), "depth");
    }
    expect_match("stack", dap_backtrace(dap), "*descend < descend < descend < descend < <module>*");
}

// Py_Version is read from the file, so a copy with another number stands for a later release.
Test(python_frames, of_an_unknown_version_stay_c_frames)
{
    const char *dir = temp_dir();
    shell(dir,
          "cp /usr/bin/python3 python3; '%s' -nx -batch -write python3 "
          "-ex 'set var ((char *)&Py_Version)[2] = 99'",
          gdb_path());
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", FORMAT("%s/python3", dir), "{'args': [%s]}",
               json_quote(source_path(script)));
    break_in(dap, "getppid");
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("Python's frames", python_backtrace(dap), "");
    expect_match("stack", dap_backtrace(dap), "*_PyEval_EvalFrameDefault*");
    static const char why[] = "this Python 3.99 cannot be read: only 3.10 to 3.14 can be";
    expect_text("breakpoint", json_string_at(dap_break_at(dap, script, "bystander"), "message"),
                why);
    dap_await_output(dap, "console", why);
}
