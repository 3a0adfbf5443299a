// A pattern's reason for not applying. It gives that to the rewriter's listener, which drops it in
// a release build.
#include "failures.h"

enum { WORD = 8, SLOT_LIMIT = 24 };
enum { LISTENER_IN_REWRITER = 16 }; // after the vtable pointer and the context

// A driver's method may have no symbol, but the conversion's has one. It is the last of a
// listener's, and may have been folded with the others that do nothing.
static size_t find_reason_slot(struct irl_stop *stop)
{
    enum { SLOTS_IN_VTABLE = 2 * WORD };
    uint64_t vtable =
        irl_modules_object(stop->modules, "_ZTVN4mlir6detail29ConversionPatternRewriterImplE");
    struct irl_module *module = irl_modules_at(stop->modules, vtable);
    uint64_t method =
        module ? irl_module_function(
                     module, "_ZN4mlir6detail29ConversionPatternRewriterImpl18notifyMatchFailure"
                             "ENS_8LocationEN4llvm12function_refIFvRNS_10DiagnosticEEEE")
               : 0;
    size_t found = 0;
    uint64_t function;
    for (size_t slot = 0; slot < SLOT_LIMIT &&
                          irl_read_word(stop, vtable + SLOTS_IN_VTABLE + slot * WORD, &function) &&
                          irl_modules_is_code(stop->modules, function);
         slot++)
        if (function == method)
            found = slot;
    return found;
}

uint64_t irl_mlir_listen(struct irl_session *session, uint64_t rewriter,
                         const struct irl_hook *hook)
{
    static const struct irl_hook_state kind = {sizeof(size_t)};
    struct irl_stop *stop = irl_hook_stop(session);
    size_t *slot = irl_hook_state(session, &kind);
    if (!*slot)
        *slot = find_reason_slot(stop);
    uint64_t listener, vtable, method;
    if (!*slot || !irl_read_word(stop, rewriter + LISTENER_IN_REWRITER, &listener) ||
        !irl_read_word(stop, listener, &vtable) ||
        !irl_read_word(stop, vtable + *slot * WORD, &method))
        return 0;
    irl_hooks_place(session, hook, method);
    return listener;
}

// The arguments are the listener, a location, and the two words of a function_ref. A linker may
// have folded the method with any other function that does nothing.
const char *irl_mlir_hear(struct irl_session *session, const struct irl_hooked_call *call,
                          uint64_t listener, const char *before)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const uint64_t *given = call->arguments;
    if (given[0] != listener || !irl_modules_is_code(viewer->stop->modules, given[2]) ||
        !irl_mlir_is_location_at(viewer, given[1]) ||
        (before && strlen(before) > IRL_MLIR_REASON_LIMIT))
        return NULL;
    const char *reason = irl_mlir_reason_of(viewer, given[2], given[3]);
    if (!reason)
        reason = "gave a reason that cannot be read";
    return before && *before ? IRL_JOIN(viewer->arena, before, "; ", reason) : reason;
}

const char *irl_mlir_no_reason(uint64_t listener)
{
    return listener ? "did not match, and gave no reason"
                    : "did not match; its reason cannot be read in this build";
}
