// Which pass a frame is in, or why that is not known.
#include "passes.h"

enum { FRAME_LIMIT = 4096 };

static bool is_unseen_mlir_pass(struct irl_session *session, const struct irl_frame *frame)
{
    const struct irl_hook_finds *finds =
        irl_hook_finds(session, &irl_mlir_pass_runs, frame->module);
    uint64_t start = 0;
    if (finds->sites.count)
        irl_modules_symbol_at(frame->stop->modules, frame->pc, &start);
    IRL_EACH(site, &finds->sites)
        if (site->address == start) {
            const struct irl_hooked_call *seen = irl_call_around(session, frame, site->hook, NULL);
            return !seen || seen->cfa != frame->cfa;
        }
    return false;
}

// MLIR's hook is on the stack while its pass runs. Of a TVM pass, only its library is sure to be.
static bool may_be_in_pass(struct irl_session *session, const struct irl_frame *frame)
{
    for (size_t i = 0; frame && i < FRAME_LIMIT; i++) {
        if (frame->module &&
            (irl_hook_finds(session, &irl_tvm_pass_begins, frame->module)->sites.count ||
             is_unseen_mlir_pass(session, frame)))
            return true;
        frame = irl_stack_frame(frame->stop, frame->thread, frame->index + 1);
    }
    return false;
}

static const char *why_unknown(struct irl_session *session, const struct irl_frame *frame)
{
    const struct irl_launch *launch = &session->launch;
    const char *why = launch->engine.core     ? "a core file does not tell which pass was running"
                      : launch->no_pass_hooks ? "passHooks is false"
                      : launch->engine.launched && !launch->engine.follow_child
                          ? NULL
                          : "a pass may have begun before irlens attached";
    return why && may_be_in_pass(session, frame) ? why : NULL;
}

static bool has_passes(struct irl_session *session)
{
    if (irl_service_is_placed(session, &irl_before_pass))
        return true;
    IRL_EACH(module, &session->target->modules->loaded)
        if (irl_hook_finds(session, &irl_tvm_pass_begins, *module)->sites.count ||
            irl_hook_finds(session, &irl_mlir_pass_runs, *module)->sites.count)
            return true;
    return false;
}

struct irl_ir_context irl_pass_context(struct irl_ir_source *source, const struct irl_frame *frame,
                                       size_t outwards)
{
    struct irl_session *session = IRL_CONTAINER(source, struct irl_session, passes.source);
    struct irl_passes *passes = &session->passes;
    struct irl_ir_context context = {.has_passes =
                                         !session->target->foreign && has_passes(session)};
    bool stopped_here = frame->thread == session->stop->thread;
    context.op = stopped_here ? session->halt.op : 0;
    // At a pass's own stop, every frame of the thread shows that pass.
    const struct irl_pass *first =
        frame->thread == passes->at_thread && passes->at_stop == session->stop->serial
            ? passes->at_hook
            : NULL;
    if (first && !outwards--) {
        context.pass = first;
        return context;
    }
    frame = first ? irl_stack_frame(session->stop, frame->thread, 0) : frame;
    for (const struct irl_hooked_call *call = NULL;
         !context.pass && (call = irl_call_around(session, frame, NULL, call));) {
        const struct irl_pass *pass = irl_pass_of(call);
        context.op = context.op ? context.op : call->op;
        bool is_first = pass == first || (first && pass && pass->phase == IRL_PASS_AFTER);
        if (pass && !is_first && !outwards--)
            context.pass = pass;
    }
    if (!context.pass && context.has_passes)
        context.unknown = why_unknown(session, frame);
    return context;
}
