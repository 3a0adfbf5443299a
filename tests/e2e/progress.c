// Progress events for requests that take long.
#include "e2e.h"
#include "outside.h"

#include <sys/socket.h>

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

// Opens a core whose library has its debug info only on a server that never answers.
static struct dap *open_with_silent_debuginfod(void)
{
    const char *dir = copy_of_crash(), *program = FORMAT("%s/crash", dir);
    shell(dir, "strip -g libcrash.so");
    const char *core = core_from_kernel(program, NULL);
    int port;
    cr_assert_eq(listen(loopback_bind(&port), 8), 0);
    setenv("DEBUGINFOD_URLS", FORMAT("http://127.0.0.1:%d", port), true);
    setenv("DEBUGINFOD_CACHE_PATH", FORMAT("%s/cache", dir), true);
    setenv("DEBUGINFOD_TIMEOUT", "3600", true);
    struct dap *dap = open_showing_progress();
    dap_attach(dap, NULL, program, "{'coreFile': %s}", json_quote(core));
    dap_configured(dap);
    dap->thread = json_int_at(dap_event(dap, "stopped"), "threadId");
    return dap;
}

Test(progress, a_download_that_stalls_can_be_cancelled)
{
    AUTO_DAP *dap = open_with_silent_debuginfod();
    int seq = dap_send(dap, "stackTrace", "{'threadId': %d}", dap->thread);
    expect_text("message", json_string_at(progress_of(dap, seq), "message"),
                "Downloading the debug info of libcrash.so");
    dap_ask(dap, "cancel", "{'requestId': %d}", seq);
    expect_match("stack", dap_backtrace(dap), "crash_in_library*culprit*");
    expect_match("notes", dap_output(dap, NULL), "*libcrash.so*download*interrupted*");
}
