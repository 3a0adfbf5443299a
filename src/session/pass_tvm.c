// Where TVM begins and ends a pass. Pass::operator() calls both hooks, with handles of the context,
// the module and the pass's info. A pass lasts as long as that call does.
#include "passes.h"

enum { NAME_LIMIT = 256 };
enum { CONTEXT_ARGUMENT, MODULE_ARGUMENT, INFO_ARGUMENT };

static uint64_t object_of(struct irl_session *session, const struct irl_hooked_call *call,
                          size_t argument)
{
    uint64_t object;
    irl_read_word(session->stop, call->arguments[argument], &object);
    return object;
}

static struct irl_pass read_tvm_pass(struct irl_session *session,
                                     const struct irl_hooked_call *call)
{
    uint64_t info = object_of(session, call, INFO_ARGUMENT);
    const char *text = irl_tvm_pass_name(&session->viewer, info);
    text = text && *text ? text : "(unnamed)";
    struct irl_pass_name *name = irl_pass_name_for(session, irl_hash_text(text));
    if (!name->shown) {
        IRL_AUTO_BUF valid = {0};
        irl_buf_add_escaped(&valid, text, IRL_MIN(strlen(text), NAME_LIMIT));
        name->shown = irl_arena_strdup(&session->arena, irl_buf_text(&valid));
        IRL_PUSH(&session->arena, &name->all, name->shown);
        if (strchr(name->shown, '.')) // the part before it changes from release to release
            IRL_PUSH(&session->arena, &name->all, strrchr(name->shown, '.') + 1);
    }
    return (struct irl_pass){name, .subject = object_of(session, call, MODULE_ARGUMENT),
                             .info = info};
}

static struct irl_hooked_call caller_of(struct irl_session *session,
                                        const struct irl_hooked_call *call)
{
    struct irl_hooked_call caller = *call;
    const struct irl_frame *frame;
    for (size_t i = 0; (frame = irl_stack_frame(session->stop, call->thread, i)) &&
                       (frame->cfa <= call->cfa || frame->is_tail_call);)
        i++;
    caller.awaited = false;
    caller.cfa = frame ? frame->cfa : call->cfa;
    irl_read_word(session->stop, irl_arch_return_slot(caller.cfa), &caller.return_address);
    return caller;
}

// InstrumentAfterPass is small and has one caller, so a build may well have inlined it.
static bool has_end_hook(struct irl_session *session)
{
    IRL_EACH(module, &session->target->modules->loaded)
        if (irl_hook_finds(session, &irl_tvm_pass_ends, *module)->sites.count)
            return true;
    return false;
}

static void begin_tvm(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_hooked_call caller = caller_of(session, call);
    irl_calls_prune(session, &caller);
    struct irl_pass pass = read_tvm_pass(session, call);
    pass.functions = irl_tvm_functions(&session->viewer, pass.subject);
    pass.ends_on_return = !has_end_hook(session);
    struct irl_hooked_call *kept = irl_pass_begin(session, &caller, pass);
    if (pass.ends_on_return && irl_pass_end_is_wanted(session, pass.name))
        irl_call_await(session, kept);
}

// Two kinds of call are awaited: the hook's own, which says whether the pass is to run, and that of
// Pass::operator(), which gives the address of a handle of the new module.
static void leave_tvm(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    struct irl_pass *pass = call->data;
    if (pass) {
        irl_read_word(session->stop, result, &pass->subject);
        if (!irl_tvm_is_instance(&session->viewer, pass->subject, "IRModule"))
            pass->subject = 0;
        irl_pass_end(session, pass);
    } else if ((uint8_t)result) {
        begin_tvm(session, call);
    }
}

// Only an instrument can make the hook say that the pass is not to run.
static void enter_tvm(struct irl_session *session, struct irl_hooked_call *call)
{
    if (irl_tvm_may_be_instrumented(&session->viewer, object_of(session, call, CONTEXT_ARGUMENT)))
        irl_call_await(session, irl_call_keep(session, call));
    else
        begin_tvm(session, call);
}

static void end_tvm(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_pass now = read_tvm_pass(session, call);
    uint64_t cfa = caller_of(session, call).cfa;
    IRL_EACH(each, &session->hooks.calls) {
        struct irl_pass *pass = (*each)->data;
        if ((*each)->hook != &irl_tvm_pass_begins || (*each)->thread != call->thread ||
            (*each)->cfa != cfa || !pass || pass->name != now.name)
            continue;
        pass->subject = now.subject;
        irl_pass_end(session, pass);
        return;
    }
    irl_pass_end(session, &now); // it began before the hooks were there
}

const struct irl_hook irl_tvm_pass_begins = {
    (const char *const[]){"_ZNK3tvm9transform11PassContext20InstrumentBeforePassE*", NULL},
    enter_tvm, leave_tvm, irl_pass_forget};
const struct irl_hook irl_tvm_pass_ends = {
    (const char *const[]){"_ZNK3tvm9transform11PassContext19InstrumentAfterPassE*", NULL}, end_tvm};
