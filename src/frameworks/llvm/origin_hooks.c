// The hooks that tell the history of each instruction.
#include "passes.h"

#define CLONE "_ZNK4llvm11Instruction5cloneEv"

static const char *builder_symbols[] = {
    "_ZN4llvm*C1E*",          "_ZN4llvm*C2E*",
    "_ZN*4llvm*Create*",      "_ZN4llvm11Instruction15eraseFromParentEv",
    "_ZNK4llvm*9cloneImplEv", CLONE};
static const irl_strings builders = {builder_symbols, IRL_COUNT(builder_symbols)};

// The hooked function only carries the work out, and so do the constructors and builders around it.
static size_t count_own_frames(struct irl_stop *stop)
{
    size_t count = 0;
    const struct irl_frame *frame;
    for (size_t i = 0; (frame = irl_stack_frame(stop, stop->thread, i)); i++) {
        if (frame->depth || frame->is_tail_call)
            continue;
        const char *symbol = irl_modules_symbol_at(stop->modules, frame->pc, NULL);
        if (count && (!symbol || !irl_matches_one_of(&builders, symbol)))
            break;
        count++;
    }
    return count;
}

static void tell(struct irl_session *session, enum irl_history_event_kind kind, uint64_t object,
                 irl_addresses others)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_history_event event = {kind, viewer, .object = {&irl_ll_ir, object},
                                      .cause.own_frames = count_own_frames(viewer->stop),
                                      .others = others};
    irl_history_tell(irl_session_history(session), &event);
}

static void on_clone(struct irl_session *session, struct irl_hooked_call *call)
{
    irl_call_keep(session, call);
}

static const struct irl_hook clone_hook = {IRL_PATTERNS(CLONE), on_clone,
                                           .wanted = irl_ll_passes_are_wanted};

static void on_construct(struct irl_session *session, struct irl_hooked_call *call)
{
    enum { THIS, TYPE, OPCODE };
    irl_ll_note_newborn(irl_hook_viewer(session), call->arguments[THIS], call->arguments[TYPE],
                        call->arguments[OPCODE]);
    const struct irl_frame *top = irl_stack_frame(irl_hook_stop(session), call->thread, 0);
    struct irl_hooked_call *clone = irl_call_around(session, top, &clone_hook, NULL);
    irl_addresses original = {0};
    if (clone)
        original = (irl_addresses){&clone->arguments[THIS], 1};
    tell(session, IRL_OBJECT_WAS_CREATED, call->arguments[THIS], original);
}

static void on_replace(struct irl_session *session, struct irl_hooked_call *call)
{
    tell(session, IRL_OBJECT_IS_REPLACED, call->arguments[0],
         (irl_addresses){&call->arguments[1], 1});
}

static void on_destroy(struct irl_session *session, struct irl_hooked_call *call)
{
    tell(session, IRL_OBJECT_IS_ERASED, call->arguments[0], (irl_addresses){0});
}

static const struct irl_hook construct_hook = {IRL_PATTERNS("_ZN4llvm11InstructionC2EPNS_4TypeEj*"),
                                               on_construct, .wanted = irl_ll_passes_are_wanted};
static const struct irl_hook replace_hook = {
    IRL_PATTERNS("_ZN4llvm5Value18replaceAllUsesWithEPS0_"), on_replace,
    .wanted = irl_ll_passes_are_wanted};
static const struct irl_hook destroy_hook = {
    IRL_PATTERNS("_ZN4llvm5Value11deleteValueEv", "_ZN4llvm8FunctionD2Ev", "_ZN4llvm6ModuleD2Ev"),
    on_destroy, .wanted = irl_ll_passes_are_wanted};

const struct irl_service irl_ll_origin_service = {
    .events = IRL_OBJECT_EVENTS,
    .hooks = IRL_HOOKS(&construct_hook, &clone_hook, &replace_hook, &destroy_hook)};
