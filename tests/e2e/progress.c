// Progress events for requests that take long.
#include "e2e.h"

static struct dap *open_showing_progress(void)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsProgressReporting': true}");
    return dap;
}

static const cJSON *progress_of(struct dap *dap, int seq)
{
    const cJSON *start;
    while (json_int_at(start = dap_event(dap, "progressStart"), "requestId") != seq)
        dap_event(dap, "progressEnd");
    return start;
}

Test(progress, a_slow_launch_shows_it_to_a_client_that_asks)
{
    for (int asks = 0; asks < 2; asks++) {
        AUTO_DAP *dap = asks ? open_showing_progress() : dap_open();
        int seq = dap_launch(dap, "gdb", "flow", "{'initCommands': ['shell sleep 0.6']}");
        dap_configured(dap);
        expect_int("any", dap_event_count(dap, "progressStart") > 0, asks);
        if (asks)
            expect_text("title", json_string_at(progress_of(dap, seq), "title"),
                        "Starting the program");
        dap_exited(dap);
        expect_int("ends", dap_event_count(dap, "progressEnd"),
                   dap_event_count(dap, "progressStart"));
    }
}

Test(progress, cancelling_it_ends_the_request)
{
    AUTO_DAP *dap = open_showing_progress();
    dap_launch_to(dap, "gdb", "ticker", "ticker.c", "tick");
    int seq =
        dap_send(dap, "evaluate",
                 "{'expression': '(int)sleep(60)', 'context': 'repl', 'frameId': %d}", dap->frame);
    const cJSON *start = progress_of(dap, seq);
    cr_expect(cJSON_IsTrue(json_at(start, "cancellable")));
    dap_ask(dap, "cancel", "{'progressId': '%s'}", json_string_at(start, "progressId"));
    expect_text("message", dap_failure(dap, seq), "cancelled");
    expect_text("id", json_string_at(dap_event(dap, "progressEnd"), "progressId"),
                json_string_at(start, "progressId"));
    expect_text("afterwards", dap_value(dap, "1 + 1"), "2");
}
