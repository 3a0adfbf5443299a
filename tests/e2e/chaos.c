// Requests in a random order, at the wrong moments and with stale ids: each gets one answer.
#include "e2e.h"

#include <unistd.h>

enum { REQUESTS = 400, REQUESTS_BETWEEN_STOPS = 50, STALENESS = 6 };

// In these, `@t` stands for a thread, `@n` for an id from some time before, and `@s` for a `seq`.
static const char *const requests[][2] = {
    {"continue", "{'threadId': @t}"},
    {"next", "{'threadId': @t}"},
    {"next", "{'threadId': @t, 'granularity': 'instruction'}"},
    {"stepIn", "{'threadId': @t}"},
    {"stepIn", "{'threadId': @t, 'targetId': @n}"},
    {"stepOut", "{'threadId': @t}"},
    {"pause", "{'threadId': @t}"},
    {"pause", "{'threadId': @t}"},
    {"cancel", "{'requestId': @s}"},
    {"threads", "{}"},
    {"stackTrace", "{'threadId': @t}"},
    {"stackTrace", "{'threadId': @n, 'startFrame': @n, 'levels': 1}"},
    {"scopes", "{'frameId': @n}"},
    {"variables", "{'variablesReference': @n}"},
    {"variables", "{'variablesReference': @n, 'filter': 'indexed', 'start': @n, 'count': 2}"},
    {"evaluate", "{'expression': '$locals', 'context': 'watch'}"},
    {"evaluate", "{'expression': '(int)getpid()', 'context': 'repl', 'frameId': @n}"},
    {"evaluate", "{'expression': '`info threads', 'context': 'repl'}"},
    {"setVariable", "{'variablesReference': @n, 'name': 'absent', 'value': '1'}"},
    {"completions", "{'text': '$l', 'column': 3, 'frameId': @n}"},
    {"stepInTargets", "{'frameId': @n}"},
    {"locations", "{'locationReference': @n}"},
    {"source", "{'sourceReference': @n}"},
    {"dataBreakpointInfo", "{'variablesReference': @n, 'name': 'absent'}"},
    {"readMemory", "{'memoryReference': '@n', 'count': 8}"},
    {"exceptionInfo", "{'threadId': @t}"},
    {"modules", "{}"},
    {"setFunctionBreakpoints", "{'breakpoints': [{'name': 'usleep', 'hitCondition': '@n'}]}"},
    {"setFunctionBreakpoints", "{'breakpoints': [{'name': 'usleep', 'condition': '0'}]}"},
    {"setFunctionBreakpoints", "{'breakpoints': []}"},
    {"setExceptionBreakpoints", "{'filters': []}"},
    {"configurationDone", "{}"},
    {"initialize", "{'adapterID': 'again'}"},
};

struct chaos {
    struct dap *dap;
    unsigned seed;
    int newest_id;
};

static int pick(struct chaos *chaos, int count)
{
    return rand_r(&chaos->seed) % count;
}

static int send_any(struct chaos *chaos, const char *engine)
{
    struct dap *dap = chaos->dap;
    switch (pick(chaos, 120)) {
    case 0:
        return dap_send(dap, "restart", "{}");
    case 1:
        return dap_launch(dap, engine, "ticker", "{'stopOnEntry': true}");
    default:
        break;
    }
    const char *const *request = requests[pick(chaos, IRL_COUNT(requests))];
    const char *text = replace_all(request[1], "@t", FORMAT("%d", dap->thread));
    text = replace_all(text, "@n", FORMAT("%d", chaos->newest_id - pick(chaos, STALENESS) + 1));
    text = replace_all(text, "@s", FORMAT("%d", dap->seq - pick(chaos, STALENESS)));
    return dap_send(dap, request[0], "%s", replace_all(text, "'", "\""));
}

// Now and then the client catches up, and so learns ids that are good for a moment.
static void catch_up(struct chaos *chaos)
{
    struct dap *dap = chaos->dap;
    dap->thread = json_int_at(dap_try(dap, "threads", "{}"), "body.threads.0.id");
    const cJSON *stack = dap_try(dap, "stackTrace", "{'threadId': %d}", dap->thread);
    const cJSON *locals = dap_try(dap, "evaluate", "{'expression': '$locals'}");
    int id = pick(chaos, 2) ? json_int_at(stack, "body.stackFrames.0.id")
                            : json_int_at(locals, "body.variablesReference");
    chaos->newest_id = id > 0 ? id : chaos->newest_id;
}

// Whatever came before, the program can be stopped and looked at. So however the timing falls, some
// of the requests meet a stopped program.
static void expect_usable(struct dap *dap)
{
    dap_try(dap, "configurationDone", "{}");
    for (uint64_t deadline = irl_now_ms() + HANG_MS; irl_now_ms() < deadline; usleep(5000)) {
        dap->thread = json_int_at(dap_try(dap, "threads", "{}"), "body.threads.0.id");
        dap_try(dap, "pause", "{'threadId': %d}", dap->thread);
        const cJSON *stack = dap_try(dap, "stackTrace", "{'threadId': %d}", dap->thread);
        if (json_at(stack, "body.stackFrames.0"))
            return;
    }
    test_fail("the program cannot be stopped after request %d", dap->seq);
}

static void chaos_each_request_gets_one_answer(const char *engine, unsigned seed)
{
    struct chaos chaos = {dap_run_to(engine, "ticker", "ticker.c", "tick"), seed, 1};
    struct dap *dap = chaos.dap;
    for (int i = 1; i <= REQUESTS; i++) {
        send_any(&chaos, engine);
        if (!pick(&chaos, 6))
            catch_up(&chaos);
        if (i % REQUESTS_BETWEEN_STOPS == 0)
            expect_usable(dap);
    }
    dap_ask(dap, "disconnect", "{}");
    int *answers = irl_arena_alloc(&test_arena, (dap->seq + 1) * sizeof *answers);
    IRL_EACH(message, &dap->received) {
        int seq = json_int_at(message->json, "request_seq");
        cr_assert(seq <= dap->seq);
        answers[IRL_MAX(seq, 0)]++;
    }
    for (int seq = 1; seq <= dap->seq; seq++)
        cr_expect(answers[seq] == 1, "request %d got %d answers", seq, answers[seq]);
    dap_close(dap);
}
TestVariant(chaos, each_request_gets_one_answer, gdb_1, "gdb", 1);
TestVariant(chaos, each_request_gets_one_answer, gdb_2, "gdb", 2);
TestVariant(chaos, each_request_gets_one_answer, lldb_3, "lldb", 3);
TestVariant(chaos, each_request_gets_one_answer, lldb_4, "lldb", 4);
