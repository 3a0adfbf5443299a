// What came of a pattern's last attempt, for a `pattern:` stop. It works with any driver.
#include "failures.h"

/** The `data` of a call of the pattern. */
struct attempt {
    uint64_t key, listener;
    char op_name[IRL_SUMMARY_LIMIT], reason[IRL_MLIR_REASON_LIMIT];
};

static void free_outcomes(void *table)
{
    struct irl_table *outcomes = table;
    for (size_t i = 0; i < outcomes->capacity; i++)
        free(outcomes->slots[i].value);
    irl_table_deinit(outcomes);
}

// By the hash of the pattern's name.
static struct irl_table *outcomes_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct irl_table), free_outcomes};
    return irl_hook_state(session, &kind);
}

static void on_end(struct irl_session *session, struct irl_hooked_call *call, uint64_t succeeded)
{
    const struct attempt *attempt = call->data;
    const char *outcome = attempt->reason;
    if ((uint8_t)succeeded)
        outcome = "applied";
    else if (!*outcome)
        outcome = irl_mlir_no_reason(attempt->listener);
    free(irl_table_get(outcomes_of(session), attempt->key));
    irl_table_put(outcomes_of(session), attempt->key,
                  irl_format("last time, on %s: %s", attempt->op_name, outcome));
}

static const struct irl_hook attempt_hook = {.leave = on_end};

static void on_reason(struct irl_session *session, struct irl_hooked_call *call)
{
    const struct irl_frame *top = irl_stack_frame(irl_hook_stop(session), call->thread, 0);
    const struct irl_hooked_call *around = irl_call_around(session, top, &attempt_hook, NULL);
    if (!around)
        return;
    struct attempt *attempt = around->data;
    const char *reason = irl_mlir_hear(session, call, attempt->listener, attempt->reason);
    if (reason)
        snprintf(attempt->reason, sizeof attempt->reason, "%s", reason);
}

const struct irl_hook irl_attempt_reason_hook = {.enter = on_reason};

void irl_mlir_follow_attempt(struct irl_session *session, const struct irl_hooked_call *call,
                             const char *pattern)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct attempt *attempt = irl_alloc(sizeof *attempt);
    attempt->key = irl_hash_text(pattern);
    attempt->listener = irl_mlir_listen(session, call->arguments[2], &irl_attempt_reason_hook);
    const char *op_name = irl_mlir_op_name(viewer, call->arguments[1]);
    snprintf(attempt->op_name, sizeof attempt->op_name, "%s", op_name ? op_name : "an op");
    struct irl_hooked_call *kept = irl_call_keep(session, call);
    kept->hook = &attempt_hook;
    kept->data = attempt;
    irl_call_await(session, kept);

    const char *last = irl_table_get(outcomes_of(session), attempt->key);
    if (!last)
        return;
    struct irl_tried *tried = IRL_NEW(viewer->arena, struct irl_tried);
    IRL_PUSH(viewer->arena, &tried->attempts, {pattern, irl_arena_strdup(viewer->arena, last)});
    irl_halt_show_tried(session, tried);
}
