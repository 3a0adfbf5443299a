// Which passes a frame is in, or why that is not known. Hooks have seen most begin. The others, as
// in a core file, are read from the stack.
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
            if (manager && !manager->read_frame && hints_at_unseen_pass(session, manager, frame))
                return true;
        }
        frame = irl_stack_frame(frame->stop, frame->thread, frame->index + 1);
    }
    return false;
}

// Why the hooks may have missed the start of a pass, or NULL.
static const char *why_missed(const struct irl_session *session)
{
    const struct irl_launch *launch = &session->launch;
    if (launch->engine.core)
        return "the core file does not tell which pass was running";
    if (launch->no_pass_hooks)
        return "passHooks is false";
    if (!launch->engine.launched || launch->engine.follow_child)
        return "a pass may have begun before irlens attached";
    if (session->hooks.has_recorded)
        return "the record of its start has been overwritten";
    return NULL;
}

// A back end's hooks are placed only on request. Beside another pass manager, the stack is searched
// for its passes only at a failure, since that is slow.
static const char *why_back_end_missed(struct irl_session *session)
{
    if (session->halt.raised || session->halt.signal || !irl_has_front_passes(session))
        return "no pass breakpoint was set as this pipeline began";
    return NULL;
}

static const char *why_unhooked(struct irl_session *session, const struct irl_frame *frame)
{
    const char *why = NULL;
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks)
        if (!why && framework->pass_manager && framework->pass_manager->why_unhooked)
            why = framework->pass_manager->why_unhooked(session, frame);
    return why;
}

bool irl_has_passes(struct irl_session *session)
{
    const struct irl_service *service = &session->catalog->before_pass;
    if (irl_service_is_placed(session, service))
        return true;
    for (const struct irl_hook *const *hook = service->hooks; *hook; hook++)
        if (irl_hook_is_found(session, *hook))
            return true;
    return false;
}

// ---- Passes that are read from the stack ----

struct found_pass {
    int thread;
    uint64_t cfa;
    struct irl_pass *pass; // NULL if the frame does not tell which it runs
};

struct irl_found_passes {
    IRL_VEC(struct found_pass) all; // each thread's from the innermost on
    IRL_VEC(int) threads;           // that have been searched
};

static void read_frame(struct irl_session *session, struct irl_frame *frame,
                       struct irl_found_passes *into)
{
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
        const struct irl_pass_manager *manager = framework->pass_manager;
        if (!manager || !manager->read_frame || (!manager->prefix && !why_missed(session)) ||
            !irl_hook_finds(session, manager->begin_hooks[0], frame->module)->sites.count)
            continue;
        struct irl_pass pass = {
            .phase = IRL_PASS_DURING, .thread = frame->thread, .module = frame->module};
        enum irl_frame_pass kind = manager->read_frame(session, frame, &pass);
        if (kind != IRL_FRAME_RUNS_NO_PASS)
            IRL_PUSH(&session->stop->arena, &into->all,
                     {frame->thread, frame->cfa,
                      kind == IRL_FRAME_RUNS_PASS ? irl_pass_create(&pass) : NULL});
    }
}

static const struct irl_found_passes *search_thread(struct irl_session *session, int thread)
{
    struct irl_stop *stop = session->stop;
    if (!session->halt.found_passes)
        session->halt.found_passes = IRL_NEW(&stop->arena, struct irl_found_passes);
    struct irl_found_passes *found = session->halt.found_passes;
    IRL_EACH(searched, &found->threads)
        if (*searched == thread)
            return found;
    IRL_PUSH(&stop->arena, &found->threads, thread); // first, since a view may ask for the pass
    struct irl_frame *frame;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, thread, i)); i++)
        if (frame->module && !frame->depth && !frame->is_tail_call)
            read_frame(session, frame, found);
    if (irl_stack_frame(stop, thread, FRAME_LIMIT) || irl_stack_cut(stop, thread))
        IRL_PUSH(&stop->arena, &found->all, {thread, UINT64_MAX}); // the rest may have more
    return found;
}

void irl_found_passes_release(struct irl_session *session)
{
    if (!session->halt.found_passes)
        return;
    IRL_EACH(found, &session->halt.found_passes->all)
        irl_pass_unref(found->pass);
    session->halt.found_passes = NULL;
}

// ---- Both kinds ----

// With no pass in the result, its `cfa` is that of the outermost one that a hook has seen, and
// @p outwards has been lowered by their number.
static struct irl_pass_at_frame hooked_pass(struct irl_session *session,
                                            const struct irl_frame *frame, size_t *outwards)
{
    // At a pass's own stop, every frame of the thread shows that pass.
    const struct irl_pass *current = session->halt.pass;
    if (current && current->thread != frame->thread)
        current = NULL;
    if (current && !(*outwards)--)
        return (struct irl_pass_at_frame){current};
    if (current)
        frame = irl_stack_frame(session->stop, frame->thread, 0);
    struct irl_pass_at_frame outermost = {0};
    for (const struct irl_hooked_call *call = NULL;
         (call = irl_call_around(session, frame, NULL, call));) {
        const struct irl_pass *pass = call->pass;
        if (pass)
            outermost.cfa = call->cfa;
        if (!pass || pass == current || (current && pass->phase == IRL_PASS_AFTER))
            continue;
        if (!(*outwards)--)
            return (struct irl_pass_at_frame){pass, call->cfa};
    }
    return outermost;
}

struct irl_pass_at_frame irl_pass_at_frame(struct irl_session *session,
                                           const struct irl_frame *frame, size_t outwards)
{
    bool is_innermost = !outwards;
    struct irl_pass_at_frame hooked = hooked_pass(session, frame, &outwards);
    if (hooked.pass)
        return hooked;
    const char *unhooked = is_innermost ? why_unhooked(session, frame) : NULL;
    if (unhooked)
        return (struct irl_pass_at_frame){.unknown = unhooked};
    const char *why = why_missed(session);
    if (!why)
        why = why_back_end_missed(session);
    if (!why || session->target->foreign || !irl_has_passes(session))
        return (struct irl_pass_at_frame){0};
    IRL_EACH(found, &search_thread(session, frame->thread)->all) {
        if (found->thread != frame->thread || found->cfa < frame->cfa || found->cfa <= hooked.cfa)
            continue;
        if (!outwards--)
            return (struct irl_pass_at_frame){found->pass, found->cfa, found->pass ? NULL : why};
    }
    bool is_unknown = why_missed(session) && may_be_in_pass(session, frame);
    return (struct irl_pass_at_frame){.unknown = is_unknown ? why : NULL};
}
