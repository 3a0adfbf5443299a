// `pass:` and `after-pass:` breakpoints, and the passes that each thread is in.
#include "hooks.h"
#include "irlens/copies.h"

enum { COSTLY_PASSES = 5000 };

static bool end_is_wanted(struct irl_session *session, const struct irl_pass *pass)
{
    IRL_EACH_BREAKPOINT(breakpoint, session, &session->catalog->after_pass)
        if (irl_pass_name_fits(pass->name, breakpoint->pattern))
            return true;
    return irl_history_wants(session->history, IRL_PASS_ENDS) ||
           irl_pass_step_awaits(session, pass);
}

static bool mentions_changes(const char *text)
{
    return text && (strstr(text, "$diff") || strstr(text, "$changes"));
}

// Keeping the IR is the dearest part of a hidden stop, so it is done only for whoever may look.
static bool changes_are_wanted(struct irl_session *session, const struct irl_pass *pass)
{
    IRL_EACH_BREAKPOINT(breakpoint, session, &session->catalog->after_pass) {
        const struct irl_breakpoint_spec *spec = &breakpoint->spec;
        bool may_look = !spec->log_message || mentions_changes(spec->log_message) ||
                        mentions_changes(spec->condition);
        if (may_look && irl_pass_name_fits(pass->name, breakpoint->pattern))
            return true;
    }
    return false;
}

static unsigned count_running_passes(const struct irl_session *session, int thread)
{
    unsigned count = 0;
    IRL_EACH(call, &session->hooks.calls)
        count +=
            (*call)->thread == thread && (*call)->pass && (*call)->pass->phase != IRL_PASS_AFTER;
    return count;
}

// A pass that an exception has left must not pass for the parent of the next. This frees records,
// and all of them if the stack has gone with the process, so the caller must hold none.
static void forget_left_passes(struct irl_session *session)
{
    // Unwinding is the dearest part of a small pass's stop, and most are inside no other.
    if (irl_history_wants(session->history, IRL_PASS_EVENTS) &&
        count_running_passes(session, session->stop->thread))
        irl_calls_check(session, irl_stack_frame(session->stop, session->stop->thread, 0));
}

static void make_current(struct irl_session *session, struct irl_pass *pass)
{
    irl_pass_ref(pass);
    irl_pass_unref(session->halt.pass);
    session->halt.pass = pass;
}

static void tell(struct irl_session *session, enum irl_history_event_kind kind,
                 struct irl_pass *pass)
{
    if (!irl_history_wants(session->history, kind))
        return;
    irl_program_pump(session, true); // what the program wrote before comes before
    irl_history_tell(session->history, &(struct irl_history_event){kind, &session->viewer, pass});
}

static bool offer(struct irl_session *session, const struct irl_service *service,
                  struct irl_pass *pass)
{
    bool stops = false;
    IRL_EACH_BREAKPOINT(breakpoint, session, service)
        if (irl_pass_name_fits(pass->name, breakpoint->pattern))
            stops |= irl_breakpoint_hit(session, breakpoint);
    if (irl_pass_step_arrives(session, pass)) {
        stops = true;
        if (!session->halt.reason)
            session->halt.reason = "step";
    }
    session->halt.is_for_pass = stops;
    if (stops)
        irl_halt_describe(
            session, "%s pass %s%s", pass->phase == IRL_PASS_AFTER ? "after" : "before",
            irl_pass_title(&session->viewer, pass), pass->failed ? ", which failed" : "");
    return stops;
}

static void count_cost(struct irl_session *session)
{
    const struct irl_catalog *catalog = session->catalog;
    bool asked_for = session->pass_step.pass ||
                     irl_history_wants(session->history, IRL_PASS_ENDS) ||
                     irl_service_next(session, &catalog->before_pass, &(size_t){0}) ||
                     irl_service_next(session, &catalog->after_pass, &(size_t){0});
    if (!asked_for && ++session->unasked_passes == COSTLY_PASSES)
        irl_session_say(session,
                        "irlens: the program has been stopped at the start of %d passes, to keep "
                        "the IR scope up to date. It runs faster with \"passHooks\": false.",
                        COSTLY_PASSES);
}

void irl_pass_begin(struct irl_session *session, const struct irl_hooked_call *call,
                    const struct irl_pass *pass)
{
    irl_calls_prune(session, call);
    forget_left_passes(session);
    struct irl_pass *running = irl_pass_create(pass);
    running->thread = call->thread;
    running->module = irl_modules_at(session->target->modules, call->address);
    running->depth = count_running_passes(session, call->thread);
    struct irl_hooked_call *kept = irl_call_keep(session, call);
    kept->pass = running;
    kept->awaited = false;
    if (session->hooks.is_replaying) {
        running->phase = IRL_PASS_DURING;
        return;
    }
    make_current(session, running);
    count_cost(session);
    tell(session, IRL_PASS_BEGINS, running);
    if (offer(session, &session->catalog->before_pass, running) ||
        changes_are_wanted(session, running))
        irl_pass_keep_ir(&session->viewer, running);
    if (running->ends_on_return && end_is_wanted(session, running))
        irl_call_await(session, kept);
}

void irl_pass_end(struct irl_session *session, struct irl_pass *pass)
{
    pass->phase = IRL_PASS_AFTER;
    pass->thread = session->stop->thread;
    make_current(session, pass); // its call's record may go before the stop does
    forget_left_passes(session);
    tell(session, IRL_PASS_ENDS, pass);
    offer(session, &session->catalog->after_pass, pass);
}

void irl_passes_resume(struct irl_session *session)
{
    IRL_EACH(each, &session->hooks.calls) {
        struct irl_hooked_call *call = *each;
        struct irl_pass *pass = call->pass;
        if (pass && pass->phase == IRL_PASS_BEFORE)
            pass->phase = IRL_PASS_DURING;
        if (pass && pass->ends_on_return && !call->awaited && end_is_wanted(session, pass))
            irl_call_await(session, call);
    }
}

bool irl_has_front_passes(struct irl_session *session)
{
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
        const struct irl_pass_manager *manager = framework->pass_manager;
        if (manager && !manager->prefix && irl_hook_is_found(session, manager->begin_hooks[0]))
            return true;
    }
    return false;
}

bool irl_back_end_is_asked_for(struct irl_session *session, const struct irl_pass_manager *manager)
{
    const struct irl_pass *stepped = irl_pass_being_stepped(session);
    if (stepped && irl_equal(stepped->name->prefix, manager->prefix))
        return true;
    IRL_AUTO_ARENA arena = {0};
    irl_strings patterns = irl_history_patterns(session->history, &arena, IRL_PASS_ENDS);
    IRL_EACH_BREAKPOINT(breakpoint, session, &session->catalog->before_pass)
        IRL_PUSH(&arena, &patterns, breakpoint->pattern);
    IRL_EACH_BREAKPOINT(breakpoint, session, &session->catalog->after_pass)
        IRL_PUSH(&arena, &patterns, breakpoint->pattern);
    IRL_EACH(pattern, &patterns) {
        if (!strchr(*pattern, '*') && !irl_history_has_front_pass(session->history, *pattern))
            return true;
        if (irl_starts_with(*pattern, manager->prefix))
            return true;
    }
    return patterns.count && !irl_has_front_passes(session);
}

void irl_pass_report_unseen(struct irl_session *session, const struct irl_service *service,
                            const char *pattern)
{
    // One may have run before the breakpoint was set, or without reaching its end.
    if (irl_history_has_pass(session->history, pattern))
        return;
    struct irl_arena *arena = &session->arena;
    const char *words = irl_history_explain_unseen(session->history, arena, pattern);
    if (!words && irl_service_is_placed(session, service))
        words = "no pass of that name ran. Nor did any other in this process";
    else if (!words)
        words = IRL_JOIN(arena, "no pass of that name ran. The program loaded no pass manager of ",
                         irl_pass_manager_names(arena, session->catalog->frameworks),
                         " that has symbols");
    irl_session_say(session, "irlens: %s%s: %s.", service->prefix, pattern, words);
}
