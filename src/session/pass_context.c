// Which pass a frame is in, or why that is not known.
#include "hooks.h"

enum { FRAME_LIMIT = 4096 };

// Unless its hook stays on the stack, only a frame in the pass manager's library hints at a pass.
static bool hints_at_unseen_pass(struct irl_session *session,
                                 const struct irl_pass_manager *manager,
                                 const struct irl_frame *frame)
{
    const struct irl_hook *hook = manager->begin_hooks[0];
    const struct irl_hook_finds *finds = irl_hook_finds(session, hook, frame->module);
    if (!finds->sites.count || !manager->hook_spans_pass)
        return finds->sites.count;
    uint64_t start = 0;
    irl_modules_symbol_at(frame->stop->modules, frame->pc, &start);
    IRL_EACH(site, &finds->sites)
        if (site->address == start) {
            const struct irl_hooked_call *seen = irl_call_around(session, frame, hook, NULL);
            return !seen || seen->cfa != frame->cfa;
        }
    return false;
}

static bool may_be_in_pass(struct irl_session *session, const struct irl_frame *frame)
{
    const struct irl_frameworks *frameworks = session->catalog->frameworks;
    for (size_t depth = 0; frame && depth < FRAME_LIMIT; depth++) {
        for (size_t i = 0; frame->module && i < frameworks->count; i++) {
            const struct irl_pass_manager *manager = frameworks->at[i]->pass_manager;
            if (manager && hints_at_unseen_pass(session, manager, frame))
                return true;
        }
        frame = irl_stack_frame(frame->stop, frame->thread, frame->index + 1);
    }
    return false;
}

// Why the hooks may have missed the start of a pass, or NULL.
static const char *why_missed(const struct irl_launch *launch)
{
    if (launch->engine.core)
        return "a core file does not tell which pass was running";
    if (launch->no_pass_hooks)
        return "passHooks is false";
    if (!launch->engine.launched || launch->engine.follow_child)
        return "a pass may have begun before irlens attached";
    return NULL;
}

static bool has_passes(struct irl_session *session)
{
    const struct irl_service *service = &session->catalog->before_pass;
    if (irl_service_is_placed(session, service))
        return true;
    for (const struct irl_hook *const *hook = service->hooks; *hook; hook++)
        if (irl_hook_is_found(session, *hook))
            return true;
    return false;
}

static const struct irl_pass *pass_around(struct irl_session *session,
                                          const struct irl_frame *frame, size_t outwards)
{
    // At a pass's own stop, every frame of the thread shows that pass.
    const struct irl_pass *current = session->halt.pass;
    if (current && current->thread != frame->thread)
        current = NULL;
    if (current && !outwards--)
        return current;
    if (current)
        frame = irl_stack_frame(session->stop, frame->thread, 0);
    for (const struct irl_hooked_call *call = NULL;
         (call = irl_call_around(session, frame, NULL, call));) {
        const struct irl_pass *pass = call->pass;
        if (!pass || pass == current || (current && pass->phase == IRL_PASS_AFTER))
            continue;
        if (!outwards--)
            return pass;
    }
    return NULL;
}

struct irl_ir_context irl_pass_context(void *arg, const struct irl_frame *frame, size_t outwards)
{
    struct irl_session *session = arg;
    struct irl_ir_context context = {.has_passes = !session->target->foreign && has_passes(session),
                                     .pass = pass_around(session, frame, outwards)};
    if (frame->thread == session->stop->thread)
        context.object = session->halt.object;
    const char *why = why_missed(&session->launch);
    if (!why && session->hooks.has_recorded)
        why = "the record of its start has been overwritten";
    if (!context.pass && context.has_passes && why && may_be_in_pass(session, frame))
        context.unknown = why;
    return context;
}
