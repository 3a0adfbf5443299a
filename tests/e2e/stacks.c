// Frames and threads.
#include "e2e.h"

EngineTest(stacks, pages_make_up_the_whole)
{
    enum { FRAMES = 52, PAGE = 20 };
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "bottom");
    int seen = 0;
    for (int start = 0; start < FRAMES + PAGE; start += PAGE) {
        const cJSON *page =
            dap_ask(dap, "stackTrace", "{'threadId': %d, 'startFrame': %d, 'levels': %d}",
                    dap->thread, start, PAGE);
        IRL_JSON_EACH(frame, json_at(page, "stackFrames")) {
            bool last = seen == FRAMES - 1;
            dap->frame = json_int_at(frame, "id");
            expect_text("name", json_string_at(frame, "name"), last ? "main" : "descend");
            expect_text("source", json_string_at(frame, "source.path"), source_path("flow.c"));
            if (!last)
                expect_text("depth", dap_value(dap, "depth"), FORMAT("%d", seen));
            seen++;
        }
        expect_int("frames so far", seen, IRL_MIN(start + PAGE, FRAMES));
    }
    expect_int("frames unpaged", cJSON_GetArraySize(dap_frames(dap)), FRAMES);
}

EngineTest(stacks, inlined_frames_have_their_own_lines_and_locals)
{
    static const struct {
        const char *marker, *locals, *variable, *value;
    } rows[] = {
        {"leaf", "value", "value", "8"},
        {"inner", "b doubled", "doubled", "8"},
        {"outer", "a", "a", "3"},
        {"inlined", "argc argv total once", "once", "100"},
    };
    AUTO_DAP *dap = dap_run_to(engine, "flow", "flow.c", "leaf");
    expect_text("stack", dap_backtrace(dap), "leaf < inner < outer < main");
    const cJSON *frames = dap_frames(dap);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const cJSON *frame = cJSON_GetArrayItem(frames, (int)i);
        dap->frame = json_int_at(frame, "id");
        expect_int(rows[i].marker, json_int_at(frame, "line"),
                   marker_line("flow.c", rows[i].marker));
        expect_text(rows[i].marker, row_names(dap_locals(dap)), rows[i].locals);
        expect_text(rows[i].variable, dap_value(dap, rows[i].variable), rows[i].value);
    }
}

static const cJSON *threads(struct dap *dap)
{
    return json_at(dap_ask(dap, "threads", "{}"), "threads");
}

// The `id` in the selected thread's frame of work(), or 0.
static int worker_id(struct dap *dap)
{
    IRL_JSON_EACH(frame, dap_frames(dap)) {
        dap->frame = json_int_at(frame, "id");
        if (irl_equal(irl_json_string(frame, "name"), "work"))
            return (int)strtol(dap_value(dap, "id"), NULL, 10);
    }
    return 0;
}

EngineTest(stacks, each_thread_has_its_own)
{
    AUTO_DAP *dap = dap_run_to(engine, "workers", "workers.c", "last");
    int stopped_thread = dap->thread;
    expect_int("the worker that stopped", worker_id(dap), 3);
    char seen[] = "----";
    IRL_JSON_EACH(thread, threads(dap)) {
        dap->thread = json_int_at(thread, "id");
        int id = worker_id(dap);
        seen[id & 3] = (char)('0' + id);
        if (id)
            expect_match("name", json_string_at(thread, "name"), FORMAT("*worker-%d*", id));
    }
    expect_text("threads seen", seen, "0123");

    dap->thread = stopped_thread;
    expect_stop(dap, dap_step(dap, "next"), "step", "workers.c", "stepped");
    expect_int("the thread that stepped", dap->thread, stopped_thread);
    dap_continue_to(dap, "workers.c", "joined");
    expect_int("threads left", cJSON_GetArraySize(threads(dap)), 1);
}

static struct dap *run_deep(int depth)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "gdb", "deep", "{'args': ['%d']}", depth);
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

// The calls of down() that are listed, and those that a label stands for.
static int count_calls(const cJSON *frames)
{
    int calls = 0;
    IRL_JSON_EACH(frame, frames) {
        const char *name = json_string_at(frame, "name");
        calls += irl_equal(name, "down");
        if (irl_equal(json_string_at(frame, "presentationHint"), "label"))
            calls += (int)strtol(name + strlen(IRL_ELLIPSIS), NULL, 10);
    }
    return calls;
}

static void stacks_a_deep_one_keeps_its_outermost_frames(int depth)
{
    AUTO_DAP *dap = run_deep(depth);
    const cJSON *whole = dap_ask(dap, "stackTrace", "{'threadId': %d}", dap->thread);
    const cJSON *frames = json_at(whole, "stackFrames");
    expect_int("rows", cJSON_GetArraySize(frames), 10000);
    expect_int("calls", count_calls(frames), depth);
    expect_text("the last row", json_string_at(frames, "9999.name"), "main");
    dap->frame = json_int_at(frames, "9998.id");
    expect_text("the outermost call", dap_value(dap, "depth"), FORMAT("%d", depth));
    const cJSON *page =
        dap_ask(dap, "stackTrace", "{'threadId': %d, 'startFrame': %d, 'levels': 5}", dap->thread,
                json_int_at(whole, "totalFrames") - 1);
    expect_text("the last page", json_string_at(page, "stackFrames.0.name"), "main");
}
TestVariant(stacks, a_deep_one_keeps_its_outermost_frames, unpaged, 12000);
TestVariant(stacks, a_deep_one_keeps_its_outermost_frames, past_all_that_is_kept, 1100000);

Test(stacks, rules_that_the_index_hides_are_found)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "native", "hidden_rules", "{}");
    dap_configured(dap);
    dap_stopped(dap);
    expect_match("stack", dap_backtrace(dap), "*abort < hidden < main");
}

Test(stacks, a_spoilt_one_says_that_it_is_cut)
{
    AUTO_DAP *dap = run_deep(0);
    expect_match("stack", dap_backtrace(dap), "*abort < spoil < victim < … the stack is cut: *");
}
