// `pass:` and `after-pass:` breakpoints, and the record of the passes that are running.
#include "passes.h"

enum { COSTLY_PASSES = 5000 };

static bool is_tracking(struct irl_session *session)
{
    return !session->launch.no_pass_hooks;
}

static const char pending[] =
    "pending: no module that is loaded has symbols for TVM's or MLIR's pass manager";
static const struct irl_hook *const beginnings[] = {&irl_tvm_pass_begins, &irl_mlir_pass_runs,
                                                    NULL};
static const struct irl_hook *const ends[] = {&irl_tvm_pass_begins, &irl_tvm_pass_ends,
                                              &irl_mlir_pass_runs, NULL};

static bool is_tracing(struct irl_session *session)
{
    return session->listener.pass != NULL;
}

const struct irl_service irl_before_pass = {.prefix = "pass:",
                                            .wanted = is_tracking,
                                            .hooks = beginnings,
                                            .pending = pending,
                                            .exited = irl_pass_report_unseen},
                         irl_after_pass = {.prefix = "after-pass:",
                                           .wanted = is_tracing,
                                           .hooks = ends,
                                           .pending = pending,
                                           .exited = irl_pass_report_unseen};

struct irl_pass_name *irl_pass_name_for(struct irl_session *session, uint64_t key)
{
    struct irl_passes *passes = &session->passes;
    struct irl_pass_name *name = irl_table_get(&passes->names_by_key, key);
    if (!name) {
        name = IRL_NEW(&session->arena, struct irl_pass_name);
        irl_table_put(&passes->names_by_key, key, name);
        IRL_PUSH(&session->arena, &passes->names, name);
    }
    return name;
}

static bool awaits(const struct irl_breakpoint *breakpoint, const struct irl_pass_name *name)
{
    return breakpoint->service == &irl_after_pass && !breakpoint->refusal &&
           irl_breakpoint_fits(breakpoint, &name->all);
}

bool irl_pass_end_is_wanted(const struct irl_session *session, const struct irl_pass_name *name)
{
    IRL_EACH(breakpoint, &session->breakpoints)
        if (awaits(*breakpoint, name))
            return true;
    return session->listener.pass != NULL;
}

static bool mentions_changes(const char *text)
{
    return text && (strstr(text, "$diff") || strstr(text, "$changes"));
}

// Printing the IR is the dearest part of a hidden stop, so it is done only for whoever may look.
static bool text_is_wanted(const struct irl_session *session, const struct irl_pass_name *name)
{
    IRL_EACH(each, &session->breakpoints) {
        const struct irl_breakpoint_spec *spec = &(*each)->spec;
        if (awaits(*each, name) && (!spec->log_message || mentions_changes(spec->log_message) ||
                                    mentions_changes(spec->condition)))
            return true;
    }
    return session->listener.pass != NULL;
}

static void keep_text(struct irl_session *session, struct irl_pass *pass)
{
    const char *text = irl_pass_text(&session->viewer, pass);
    pass->before = irl_interrupted() ? NULL : irl_strdup(text);
}

static void tell(struct irl_session *session, enum irl_pass_event event,
                 const struct irl_pass *pass)
{
    if (session->listener.pass)
        session->listener.pass(session->listener.arg, event, pass,
                               event == IRL_PASS_WAS_LEFT ? NULL : &session->viewer);
}

// A pass that an exception has left must not pass for the parent of the next. This frees records,
// and all of them if the stack has gone with the process, so the caller must hold none.
static void forget_left_passes(struct irl_session *session)
{
    if (session->listener.pass)
        irl_calls_check(session, irl_stack_frame(session->stop, session->stop->thread, 0));
}

static void tell_of(struct irl_session *session, enum irl_pass_event event, struct irl_pass *pass)
{
    if (!session->listener.pass)
        return;
    const struct irl_frame *top = irl_stack_frame(session->stop, session->stop->thread, 0);
    if (event == IRL_PASS_BEGINS)
        for (const struct irl_hooked_call *call = NULL;
             (call = irl_call_around(session, top, NULL, call));)
            pass->depth += irl_pass_of(call) && irl_pass_of(call) != pass;
    irl_program_pump(session, true);
    tell(session, event, pass);
}

static bool offer(struct irl_session *session, const struct irl_service *service,
                  struct irl_pass *pass)
{
    session->passes.at_hook = pass;
    session->passes.at_thread = session->stop->thread;
    session->passes.at_stop = session->stop->serial;
    if (!irl_service_hit(session, service, &pass->name->all))
        return false;
    irl_halt_describe(session, "%s pass %s%s", pass->phase == IRL_PASS_AFTER ? "after" : "before",
                      irl_pass_title(&session->viewer, pass), pass->failed ? ", which failed" : "");
    return true;
}

static void count_cost(struct irl_session *session)
{
    bool asked_for = session->listener.pass != NULL;
    IRL_EACH(breakpoint, &session->breakpoints)
        asked_for |=
            (*breakpoint)->service == &irl_before_pass || (*breakpoint)->service == &irl_after_pass;
    if (!asked_for && ++session->passes.unasked == COSTLY_PASSES)
        irl_session_say(session,
                        "irlens: the program has been stopped at the start of %d passes, to keep "
                        "the IR scope up to date. It runs faster with \"passHooks\": false.",
                        COSTLY_PASSES);
}

struct irl_hooked_call *irl_pass_begin(struct irl_session *session,
                                       const struct irl_hooked_call *call, struct irl_pass pass)
{
    forget_left_passes(session);
    struct irl_hooked_call *kept = irl_call_keep(session, call);
    struct irl_pass *running = kept->data = irl_alloc(sizeof pass);
    *running = pass;
    count_cost(session);
    tell_of(session, IRL_PASS_BEGINS, running);
    bool stops = offer(session, &irl_before_pass, running);
    if (stops || text_is_wanted(session, pass.name))
        keep_text(session, running);
    return kept;
}

void irl_pass_end(struct irl_session *session, struct irl_pass *pass)
{
    pass->phase = IRL_PASS_AFTER;
    // The record may go before the stop does.
    struct irl_pass *copy = irl_arena_copy(&session->stop->arena, pass, sizeof *pass);
    copy->before = irl_arena_strdup(&session->stop->arena, pass->before);
    copy->functions = (irl_addresses){0};
    forget_left_passes(session);
    tell_of(session, IRL_PASS_ENDS, copy);
    offer(session, &irl_after_pass, copy);
}

void irl_pass_forget(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_pass *pass = call->data;
    if (!pass)
        return;
    if (session->passes.at_hook == pass)
        session->passes.at_hook = NULL;
    if (pass->phase != IRL_PASS_AFTER)
        tell(session, IRL_PASS_WAS_LEFT, pass);
    free((char *)pass->before);
    free(pass->functions.at);
}

struct irl_pass *irl_pass_of(const struct irl_hooked_call *call)
{
    return call->hook->forget == irl_pass_forget ? call->data : NULL;
}

void irl_passes_resume(struct irl_session *session)
{
    IRL_EACH(each, &session->hooks.calls) {
        struct irl_hooked_call *call = *each;
        struct irl_pass *pass = irl_pass_of(call);
        if (pass && pass->phase == IRL_PASS_BEFORE)
            pass->phase = IRL_PASS_DURING;
        if (pass && pass->ends_on_return && !call->awaited &&
            irl_pass_end_is_wanted(session, pass->name))
            irl_call_await(session, call);
    }
}

void irl_passes_reset(struct irl_session *session)
{
    irl_table_deinit(&session->passes.names_by_key);
    irl_ir_source_deinit(&session->passes.source);
    session->passes = (struct irl_passes){0};
}
