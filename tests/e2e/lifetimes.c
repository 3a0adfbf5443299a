// Variables that are in scope for the debug info, but hold no object.
#include "e2e.h"

static const char source[] = "lifetimes.cc";

// Continues to a constructor or a destructor, and selects its caller. Gives the caller's line.
static int continue_to_call_of(struct dap *dap, const char *marker)
{
    dap_continue_to(dap, source, marker);
    const cJSON *caller = json_at(dap_frames(dap), "1");
    dap->frame = json_int_at(caller, "id");
    return json_int_at(caller, "line");
}

Test(lifetimes, a_brace_that_gcc_passes_on_the_way)
{
    AUTO_DAP *dap = dap_run_to("native", "lifetimes_gcc", source, "start");
    int brace = marker_line(source, "brace");
    for (int copy = 0; copy < 2; copy++) {
        expect_int("the line of the copy", continue_to_call_of(dap, "copy"), brace);
        expect_text("declared before", dap_value(dap, "early.id"), "1");
        expect_text("being built", dap_value(dap, "list"), "<not yet initialised>");
        expect_text("declared after", dap_value(dap, "late"), "<not yet initialised>");
        expect_text("a number", dap_value(dap, "number"), "<not yet initialised>");
    }
    dap_continue_to(dap, source, "declared");
    expect_stop(dap, dap_step(dap, "next"), "step", source, "brace");
    expect_text("at the real end", dap_value(dap, "late.id * 100 + number * 10 + list.size"),
                "373");
}

static void lifetimes_early_return(const char *program)
{
    AUTO_DAP *dap = dap_run_to("native", program, source, "return");
    continue_to_call_of(dap, "destroy");
    expect_text("declared before", dap_value(dap, "early.id"), "1");
    expect_text("jumped over", dap_value(dap, "late"), "<destroyed, or never initialised>");
    dap_continue_to(dap, source, "stayed");
    continue_to_call_of(dap, "destroy");
    expect_text("in its destructor", dap_value(dap, "late.id"), "3");
}

TestVariant(lifetimes, early_return, gcc, "lifetimes_gcc");
TestVariant(lifetimes, early_return, clang, "lifetimes_clang");

static const char destroyed[] = "<destroyed, or never initialised>";

static bool is_in(struct dap *dap, const char *function)
{
    return irl_starts_with(dap_backtrace(dap), function);
}

// The program's own count tells how many destructors have run.
static void lifetimes_follow_the_destructors(const char *program)
{
    AUTO_DAP *dap = dap_run_to("native", program, source, "give");
    long before = strtol(dap_value(dap, "live"), NULL, 10), gone = 0;
    while (is_in(dap, "give")) {
        gone = before - strtol(dap_value(dap, "live"), NULL, 10);
        expect_text("the result", dap_value(dap, "result.id"), "4");
        expect_text("helper", dap_value(dap, "helper"), gone == 3 ? destroyed : "{id = 5}");
        if (!gone)
            expect_text("an array", dap_value(dap, "pair[1].id"), "7");
        if (gone == 3 && irl_ends_with(program, "gcc"))
            expect_text("an array", dap_value(dap, "pair"), destroyed);
        if (gone == 3)
            break;
        dap_ask(dap, "next", "{'threadId': %d, 'granularity': 'instruction'}", dap->thread);
        dap_stopped(dap);
    }
    expect_int("destructors", gone, 3);

    dap_continue_to(dap, source, "revisit");
    before = strtol(dap_value(dap, "live"), NULL, 10);
    for (; is_in(dap, "revisit"); dap_step(dap, "next")) {
        gone = before - strtol(dap_value(dap, "live"), NULL, 10);
        expect_text("bag", dap_value(dap, "bag"), gone >= 3 ? destroyed : "{size = 2}");
        expect_text("early", dap_value(dap, "early"), gone == 4 ? destroyed : "{id = 1}");
        expect_text("late", dap_value(dap, "late"), gone ? destroyed : "{id = 2}");
        expect_text("number", dap_value(dap, "number"), "7");
    }

    for (int turn = 0; turn < 2; turn++) {
        dap_continue_to(dap, source, "turn");
        expect_text("guard", dap_value(dap, "guard"), "{}");
        expect_text("node", dap_value(dap, "node.id"), FORMAT("%d", turn));
    }
}

TestVariant(lifetimes, follow_the_destructors, gcc, "lifetimes_gcc");
TestVariant(lifetimes, follow_the_destructors, clang, "lifetimes_clang");
