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
