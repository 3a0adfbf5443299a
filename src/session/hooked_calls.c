// The hooked calls that each thread is in. Most end unseen, by a return that nobody awaits or by an
// exception, so the record is checked against the stack whenever it is used.
#include "hooks.h"

static void destroy(struct irl_session *session, struct irl_hooked_call *call)
{
    if (call->pass && call->pass->phase != IRL_PASS_AFTER)
        irl_history_tell(session->history,
                         &(struct irl_history_event){IRL_PASS_WAS_LEFT, .pass = call->pass});
    irl_pass_unref(call->pass);
    free(call->data);
    free(call);
}

static void drop(struct irl_session *session, size_t index)
{
    destroy(session, session->hooks.calls.at[index]);
    IRL_REMOVE(&session->hooks.calls, index);
}

struct irl_hooked_call irl_call_of_caller(struct irl_session *session,
                                          const struct irl_hooked_call *call)
{
    struct irl_hooked_call caller = *call;
    const struct irl_frame *frame;
    for (size_t i = 0; (frame = irl_stack_frame(session->stop, call->thread, i)); i++)
        if (frame->cfa > call->cfa && !frame->is_tail_call) {
            caller.cfa = frame->cfa;
            irl_read_word(session->stop, irl_arch_return_slot(caller.cfa), &caller.return_address);
            break;
        }
    return caller;
}

struct irl_hooked_call *irl_call_keep(struct irl_session *session,
                                      const struct irl_hooked_call *call)
{
    struct irl_hooked_call *kept = irl_alloc(sizeof *kept);
    *kept = *call;
    IRL_PUSH(NULL, &session->hooks.calls, kept);
    return kept;
}

void irl_call_await(struct irl_session *session, struct irl_hooked_call *kept)
{
    kept->awaited = true;
    struct irl_module *module = irl_modules_at(session->target->modules, kept->return_address);
    irl_hook_site_add(session,
                      (struct irl_hook_site){.module = module, .address = kept->return_address});
}

struct irl_hooked_call *irl_call_at(struct irl_session *session, const struct irl_hook *hook,
                                    uint64_t cfa)
{
    IRL_EACH(call, &session->hooks.calls)
        if ((*call)->hook == hook && (*call)->thread == session->stop->thread &&
            (*call)->cfa == cfa)
            return *call;
    return NULL;
}

// A tail call takes over the frame of its caller, which then lasts as long as it does.
void irl_calls_prune(struct irl_session *session, const struct irl_hooked_call *call)
{
    struct irl_hooks *hooks = &session->hooks;
    for (size_t i = hooks->calls.count; i-- > 0;) {
        const struct irl_hooked_call *old = hooks->calls.at[i];
        bool is_same_hook = old->hook == call->hook && old->symbol == call->symbol;
        bool replaced =
            old->cfa == call->cfa && (is_same_hook || old->return_address != call->return_address);
        if (old->thread == call->thread && (old->cfa < call->cfa || replaced))
            drop(session, i);
    }
}

void irl_calls_forget(struct irl_session *session, const struct irl_hook *hook)
{
    struct irl_hooks *hooks = &session->hooks;
    for (size_t i = hooks->calls.count; i-- > 0;)
        if (!hook || hooks->calls.at[i]->hook == hook)
            drop(session, i);
}

void irl_calls_end_thread(struct irl_session *session, int thread)
{
    for (size_t i = session->hooks.calls.count; i-- > 0;)
        if (session->hooks.calls.at[i]->thread == thread)
            drop(session, i);
}

// The innermost call of the thread that has been left, taken out of the record.
static struct irl_hooked_call *take_left(struct irl_hooks *hooks, int thread, uint64_t sp)
{
    for (size_t i = hooks->calls.count; i-- > 0;) {
        struct irl_hooked_call *call = hooks->calls.at[i];
        if (call->thread == thread && call->cfa <= sp) {
            IRL_REMOVE(&hooks->calls, i);
            return call;
        }
    }
    return NULL;
}

bool irl_calls_return(struct irl_session *session, uint64_t address)
{
    struct irl_stop *stop = session->stop;
    const struct irl_frame *frame = irl_stack_frame(stop, stop->thread, 0);
    if (!frame)
        return true;
    const uint64_t *registers = irl_frame_registers(frame)->values;
    uint64_t sp = registers[irl_arch.sp];
    bool needed = false;
    for (struct irl_hooked_call *call; (call = take_left(&session->hooks, stop->thread, sp));) {
        if (call->awaited && call->cfa == sp && call->return_address == address) {
            needed = true;
            call->hook->leave(session, call, registers[irl_arch.result]);
        }
        destroy(session, call);
    }
    IRL_EACH(call, &session->hooks.calls)
        needed |= (*call)->awaited && (*call)->return_address == address;
    return needed;
}

// Where the stack cannot be followed as far as the call, nothing speaks against it.
static bool is_on_stack(const struct irl_frame *from, const struct irl_hooked_call *call)
{
    const struct irl_frame *frame = from;
    while (frame && frame->cfa < call->cfa)
        frame = irl_stack_frame(from->stop, from->thread, frame->index + 1);
    uint64_t return_address;

    return (!frame || frame->cfa == call->cfa) &&
           irl_read_word(from->stop, irl_arch_return_slot(call->cfa), &return_address) &&
           return_address == call->return_address;
}

struct irl_hooked_call *irl_call_around(struct irl_session *session, const struct irl_frame *frame,
                                        const struct irl_hook *hook,
                                        const struct irl_hooked_call *inner)
{
    for (size_t i = session->hooks.calls.count; frame && i-- > 0;) {
        struct irl_hooked_call *call = session->hooks.calls.at[i];
        if (inner)
            inner = call == inner ? NULL : inner;
        else if (call->thread == frame->thread && (!hook || call->hook == hook) &&
                 is_on_stack(frame, call))
            return call;
    }
    return NULL;
}

void irl_calls_check(struct irl_session *session, const struct irl_frame *top)
{
    for (size_t i = session->hooks.calls.count; top && i-- > 0;) {
        const struct irl_hooked_call *call = session->hooks.calls.at[i];
        if (call->thread == top->thread && !is_on_stack(top, call))
            drop(session, i);
    }
}
