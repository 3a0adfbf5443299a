// Where TVM begins and ends a pass. Pass::operator() calls both hooks, with handles of the context,
// the module and the pass's info. A pass lasts as long as that call does.
#include "stops.h"
#include "tvm.h"

enum { NAME_LIMIT = 256 };
enum { CONTEXT_ARGUMENT, MODULE_ARGUMENT, INFO_ARGUMENT };

static const struct irl_hook begin_hook, end_hook;

static uint64_t object_of(struct irl_session *session, const struct irl_hooked_call *call,
                          size_t argument)
{
    uint64_t object;
    irl_read_word(irl_hook_stop(session), call->arguments[argument], &object);
    return object;
}

static const struct irl_pass_name *name_of(struct irl_session *session, uint64_t info)
{
    struct irl_history *history = irl_session_history(session);
    const char *text = irl_tvm_pass_name(irl_hook_viewer(session), info);
    if (!text || !*text)
        text = "(unnamed)";
    struct irl_pass_name *name = irl_history_name(history, irl_hash_text(text));
    if (name->shown)
        return name;
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_escaped(&valid, text, IRL_MIN(strlen(text), NAME_LIMIT));
    irl_history_spell(history, name, irl_buf_text(&valid));
    const char *dot = strrchr(name->shown, '.');
    if (dot) // the part before it changes from release to release
        irl_history_spell(history, name, dot + 1);
    return name;
}

static struct irl_pass read_pass(struct irl_session *session, const struct irl_hooked_call *call)
{
    uint64_t info = object_of(session, call, INFO_ARGUMENT);
    return (struct irl_pass){.ir = &irl_tvm_ir,
                             .name = name_of(session, info),
                             .subject = object_of(session, call, MODULE_ARGUMENT),
                             .object = info,
                             .context = object_of(session, call, CONTEXT_ARGUMENT)};
}

static void begin_pass(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_hooked_call caller = irl_call_of_caller(session, call);
    struct irl_pass pass = read_pass(session, call);
    pass.data = irl_tvm_pass_data(irl_hook_viewer(session), pass.subject);
    // InstrumentAfterPass is small and has one caller, so a build may well have inlined it.
    pass.ends_on_return = !irl_hook_is_found(session, &end_hook);
    irl_pass_begin(session, &caller, &pass);
}

// Only an instrument can make the hook say that the pass is not to run.
static void on_before(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t context = object_of(session, call, CONTEXT_ARGUMENT);
    if (irl_tvm_may_be_instrumented(irl_hook_viewer(session), context))
        irl_call_await(session, irl_call_keep(session, call));
    else
        begin_pass(session, call);
}

// Two kinds of call are awaited: the hook's own, which says whether the pass is to run, and that of
// Pass::operator(), which gives the address of a handle of the new module.
static void on_return(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_pass *pass = call->pass;
    if (pass) {
        irl_read_word(viewer->stop, result, &pass->subject);
        if (!irl_tvm_is_instance(viewer, pass->subject, "IRModule"))
            pass->subject = 0;
        irl_pass_end(session, pass);
    } else if ((uint8_t)result) {
        begin_pass(session, call);
    }
}

static void on_after(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_pass now = read_pass(session, call);
    const struct irl_hooked_call *kept =
        irl_call_at(session, &begin_hook, irl_call_of_caller(session, call).cfa);
    // It may have begun before the hooks were there.
    bool was_seen = kept && kept->pass && kept->pass->name == now.name;
    struct irl_pass *pass = was_seen ? irl_pass_ref(kept->pass) : irl_pass_create(&now);
    pass->subject = now.subject;
    irl_pass_end(session, pass);
    irl_pass_unref(pass);
}

static const struct irl_hook begin_hook = {
    IRL_PATTERNS("_ZNK3tvm9transform11PassContext20InstrumentBeforePassE*"), on_before, on_return};
static const struct irl_hook end_hook = {
    IRL_PATTERNS("_ZNK3tvm9transform11PassContext19InstrumentAfterPassE*"), on_after};

static enum irl_frame_pass read_frame(struct irl_session *session, struct irl_frame *frame,
                                      struct irl_pass *ret)
{
    enum irl_frame_pass kind = irl_tvm_read_pass_frame(irl_hook_viewer(session), frame, ret);
    if (kind == IRL_FRAME_RUNS_PASS)
        ret->name = name_of(session, ret->object);
    return kind;
}

const struct irl_pass_manager irl_tvm_pass_manager = {
    .mark = "Invalid config option '",
    .begin_hooks = IRL_HOOKS(&begin_hook),
    .end_hooks = IRL_HOOKS(&end_hook),
    .read_frame = read_frame,
};
