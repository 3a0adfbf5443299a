// Goes past the limits that take much memory to reach, with 2 GB of address space. It fails unless
// each gives its refusal, and prints the peaks.
#include "measure.h"

#include <sys/resource.h>

static const struct {
    const char *what, *shape;
    int count;
    const char *expression, *refusal;
} limits[] = {
    {"$find down a chain", "chain", 4300000, "$find(chain, \"*\")", "*the limit is 4194304 values"},
    {"$find in a list", "listed", 4300000, "$find(listed, \"*\")", "*the limit is 4194304 values"},
    {"$ir down a chain", "chain", 4300000, "$ir(chain)", "*left out, at the limit of 32 MB>"},
    {"$ir of a vector", "wide", 4300000, "$ir(wide)", "*left out, at the limit of 32 MB>"},
    {"a view's list", "linked", 4300000, "linked", "*more items than the limit*"},
    {"a search for a key", "table", 1100000, "table[\"none\"]", "*not among the first*"},
    {"$graph of a tree", "tree", 1000000, "$graph(tree, 100000)", "*Truncated*"},
    {"$graph of strings", "strings", 4300000, "$graph(strings, 100000)", "*Truncated*"},
};

static struct dap *open_capped(const char *shape, int count)
{
    struct dap *dap = adapter_open(IRLENS);
    dap->reader.limit = SIZE_MAX;
    const rlim_t cap = 2000000000;
    if (prlimit(dap->pid, RLIMIT_AS, &(struct rlimit){cap, cap}, NULL) != 0)
        test_fail("cannot limit irlens: %m");
    launch_long_ir(dap, shape, count);
    return dap;
}

static void finish(struct dap *dap, const char *what, const char *got, const char *refusal)
{
    if (!irl_matches(refusal, got))
        test_fail("%s: wanted %s, and got %.200s", what, refusal, got);
    record(FORMAT("%s, MB", what), "irlens", own_peak_megabytes(dap->pid));
    adapter_close(dap);
}

static void page_past_the_last_frame(void)
{
    struct dap *dap = open_capped("deep", 1100000);
    const cJSON *page = dap_ask(
        dap, "stackTrace", "{'threadId': %d, 'startFrame': 1090000, 'levels': 20}", dap->thread);
    finish(dap, "a stack", json_text(page), "*stackFrames*");
}

static void send_many_values(void)
{
    struct dap *dap = open_capped("chain", 1);
    IRL_AUTO_BUF body = {0};
    irl_buf_puts(&body,
                 "{\"seq\":900,\"type\":\"request\",\"command\":\"threads\",\"arguments\":[0");
    while (body.length < IRL_MESSAGE_LIMIT - strlen(",0]}"))
        irl_buf_puts(&body, ",0");
    dap_send_raw(dap, FORMAT("Content-Length: %zu\r\n\r\n%s]}", body.length + 2, body.data));
    finish(dap, "a request of 16 MiB", dap_failure(dap, 900), "*JSON values*");
}

int main(void)
{
    send_many_values();
    page_past_the_last_frame();
    for (size_t i = 0; i < IRL_COUNT(limits); i++) {
        struct dap *dap = open_capped(limits[i].shape, limits[i].count);
        finish(dap, limits[i].what, dap_evaluate(dap, "clipboard", limits[i].expression).value,
               limits[i].refusal);
    }
    report();
    return 0;
}
