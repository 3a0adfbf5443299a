// Where MLIR begins and ends a pass, and what it calls it.
#include "irlens/emulator.h"
#include "irlens/failure.h"
#include "stops.h"
#include "uniqued.h"

enum { NAME_LIMIT = 256, SLOT_LIMIT = 16, ALIAS_LIMIT = 8 };

// A pass's names are the results of virtual functions. Most return a literal, but a pass that was
// made in Python or with the C API keeps its names in members.
static const struct getter {
    const char *symbol_end;
    size_t usual_slot;
} get_name = {"7getNameEv", 2}, get_argument = {"11getArgumentEv", 4};

static bool has_symbol(struct irl_stop *stop, uint64_t function, const char *end)
{
    struct irl_module *module = irl_modules_at(stop->modules, function);
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = module ? irl_module_symbols_at(module, function, symbols, ALIAS_LIMIT) : 0;
    for (size_t i = 0; i < count; i++)
        if (irl_ends_with(symbols[i]->name, end))
            return true;
    return false;
}

static uint64_t function_in(struct irl_stop *stop, uint64_t vtable, size_t slot)
{
    uint64_t function;
    irl_read_word(stop, vtable + slot * sizeof function, &function);
    return function;
}

static uint64_t find_getter(struct irl_stop *stop, uint64_t vtable, const struct getter *getter)
{
    uint64_t usual = function_in(stop, vtable, getter->usual_slot);
    if (has_symbol(stop, usual, getter->symbol_end))
        return usual;
    for (size_t slot = 0; slot < SLOT_LIMIT; slot++) {
        uint64_t function = function_in(stop, vtable, slot);
        if (!irl_modules_is_code(stop->modules, function)) // the next vtable begins
            break;
        if (has_symbol(stop, function, getter->symbol_end))
            return function;
    }
    return usual;
}

// In the stop's arena; NULL if it is empty or no name.
static const char *name_from(struct irl_stop *stop, uint64_t pass, uint64_t vtable,
                             const struct getter *getter)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    struct irl_emulated_call call = {find_getter(stop, vtable, getter), {pass}};
    char bytes[NAME_LIMIT];
    if (irl_emulator_call(emulator, &call))
        return NULL;
    size_t length = IRL_MIN(call.results[1], sizeof bytes);
    if (!length || !irl_emulator_read(emulator, call.results[0], bytes, length) ||
        memchr(bytes, '\0', length))
        return NULL;
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_escaped(&valid, bytes, length);
    return irl_arena_strdup(&stop->arena, irl_buf_text(&valid));
}

// An adaptor only runs other passes on the ops inside its own. It gets no `shown` name.
static const struct irl_pass_name *read_name(struct irl_session *session, uint64_t pass,
                                             uint64_t vtable)
{
    struct irl_history *history = irl_session_history(session);
    struct irl_stop *stop = irl_hook_stop(session);
    const char *argument = name_from(stop, pass, vtable, &get_argument);
    const char *own = name_from(stop, pass, vtable, &get_name);
    const char *both = IRL_JOIN(&stop->arena, argument ? argument : "", "\n", own ? own : "");
    struct irl_pass_name *name = irl_history_name(history, irl_hash(vtable, both, strlen(both)));
    if (name->shown || name->class_name)
        return name;
    const char *class = irl_class_of_vtable(stop, vtable);
    bool is_external = own && irl_equal(class, "mlir::ExternalPass");
    name->class_name = irl_history_keep_text(history, class && !is_external ? class : own);
    if (irl_equal(name->class_name, "mlir::detail::OpToOpPassAdaptor"))
        return name;
    name->argument = irl_history_keep_text(history, argument);
    irl_history_spell(history, name, argument);
    if (own && !is_external && strstr(own, "::")) // PassWrapper gives the name of the class
        irl_history_spell(history, name, irl_simple_name(&stop->arena, own));
    irl_history_spell(history, name, own);
    irl_history_spell(history, name, class ? irl_simple_name(&stop->arena, class) : NULL);
    irl_history_spell(history, name, irl_without_anonymous(class));
    irl_history_spell(history, name, class);
    if (!name->all.count)
        irl_history_spell(history, name, "(unnamed)");
    return name;
}

/** The names that do not depend on the pass's members, by vtable. */
struct constant_names {
    struct irl_table by_vtable;
    unsigned generation; // of the modules
};

static void deinit_names(void *state)
{
    irl_table_deinit(&((struct constant_names *)state)->by_vtable);
}

static bool is_constant(struct irl_stop *stop, uint64_t vtable, const struct getter *getter)
{
    struct irl_emulated_call with_no_pass = {find_getter(stop, vtable, getter)};
    return !irl_emulate(stop, &with_no_pass);
}

static const struct irl_pass_name *name_of(struct irl_session *session, uint64_t pass)
{
    static const struct irl_hook_state kind = {sizeof(struct constant_names), deinit_names};
    struct constant_names *known = irl_hook_state(session, &kind);
    struct irl_stop *stop = irl_hook_stop(session);
    if (known->generation != stop->modules->generation)
        deinit_names(known);
    known->generation = stop->modules->generation;
    uint64_t vtable;
    irl_read_word(stop, pass, &vtable);
    const struct irl_pass_name *name = irl_table_get(&known->by_vtable, vtable);
    if (name)
        return name;
    name = read_name(session, pass, vtable);
    if (is_constant(stop, vtable, &get_argument) && is_constant(stop, vtable, &get_name))
        irl_table_put(&known->by_vtable, vtable, (void *)name);
    return name;
}

// The addresses of a context's types and attributes may be those of others once it is gone.
static void on_context_end(struct irl_session *session, struct irl_hooked_call *call)
{
    irl_history_tell(irl_session_history(session),
                     &(struct irl_history_event){IRL_CONTEXT_ENDS, irl_hook_viewer(session),
                                                 .object = {&irl_mlir_ir, call->arguments[0]}});
    irl_mlir_end_era(irl_mlir_eras(irl_mlir_of(irl_hook_viewer(session))));
}

static const struct irl_hook context_end_hook = {IRL_PATTERNS("_ZN4mlir11MLIRContextD2Ev"),
                                                 on_context_end};

// An observer keeps the hook in place for the whole run, as a breakpoint might not.
static void watch_contexts(struct irl_session *session)
{
    if (!irl_history_wants(irl_session_history(session), IRL_PASS_ENDS))
        return;
    struct irl_mlir_eras *eras = irl_mlir_eras(irl_mlir_of(irl_hook_viewer(session)));
    eras->is_watched = eras->is_watched || irl_hook_is_found(session, &context_end_hook);
}

// As --mlir-disable-threading does. The pass manager has yet to hand out any work when it first
// gets here, and its output does not depend on threads.
static void keep_to_one_thread(struct irl_stop *stop, uint64_t neighbour)
{
    struct irl_module *module = irl_modules_at(stop->modules, neighbour);
    uint64_t function = module ? irl_module_function(module, IRL_MLIR_HAS_THREADS) : 0;
    if (!function)
        function = irl_modules_function(stop->modules, IRL_MLIR_HAS_THREADS);
    uint8_t code[sizeof irl_arch.return_zero];
    if (irl_read(stop, function, code, sizeof code) &&
        memcmp(code, irl_arch.return_zero, sizeof code) != 0)
        irl_error_destroy(irl_write(stop, function, irl_arch.return_zero, sizeof code));
}

// Its arguments begin with the pass and the op.
static void on_run(struct irl_session *session, struct irl_hooked_call *call)
{
    static const struct irl_hook_state last_patched = {sizeof(uint64_t)};
    uint64_t *patched = irl_hook_state(session, &last_patched);
    if (irl_session_launch(session)->serial_passes && *patched != call->address)
        keep_to_one_thread(irl_hook_stop(session), call->address);
    *patched = call->address;
    struct irl_pass pass = {.ir = &irl_mlir_ir,
                            .name = name_of(session, call->arguments[0]),
                            .object = call->arguments[0],
                            .subject = call->arguments[1],
                            .ends_on_return = true};
    watch_contexts(session);
    if (pass.name->shown)
        irl_pass_begin(session, call, &pass);
    else
        irl_call_keep(session, call); // so that its frame does not look like a pass that was missed
}

static void on_return(struct irl_session *session, struct irl_hooked_call *call, uint64_t succeeded)
{
    call->pass->failed = !(uint8_t)succeeded;
    irl_pass_end(session, call->pass);
}

static const struct irl_hook run_hook = {IRL_PATTERNS("_ZN4mlir6detail17OpToOpPassAdaptor3runE*"),
                                         on_run, on_return, .may_be_late = true};

// ---- The same from the frame of that function ----

enum { PASS_WORDS = 32 };

// A pass that runs has a state, which begins with its op and ends with a callback in @p frame.
static uint64_t op_of_pass(struct irl_viewer *viewer, const struct irl_frame *frame, uint64_t pass)
{
    enum { FAILED_BIT = 4 };
    uint64_t words[PASS_WORDS] = {0}, op = 0;
    uint64_t sp = irl_frame_registers(frame)->values[irl_arch.sp];
    irl_read_some(viewer->stop, pass, words, sizeof words);
    if (!irl_modules_at(viewer->stop->modules, words[0]))
        return 0;
    for (size_t i = 1; i < PASS_WORDS; i++) {
        if (op && words[i] >= sp && words[i] < frame->cfa)
            return op;
        if (!op && irl_mlir_op_name(viewer, words[i] & ~(uint64_t)FAILED_BIT))
            op = words[i] & ~(uint64_t)FAILED_BIT;
    }
    return 0;
}

// The passes before this one have had their frames in the same place, and keep their states. But
// each call pairs its own pass with the id of its thread, for instrumentations. A core file from a
// container may know the thread by another id.
static uint64_t pass_in(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    irl_frame_words words = irl_frame_words_of(frame);
    uint64_t only = 0, thread = irl_frame_kernel_thread(frame);
    bool several = false;
    for (size_t i = 1; i < words.count; i++) {
        uint64_t pass = words.at[i].value;
        if (irl_frame_words_count(&words, pass) < 2 || !op_of_pass(viewer, frame, pass))
            continue;
        if (words.at[i - 1].slot && words.at[i - 1].value == thread && thread)
            return pass;
        several |= only && only != pass;
        only = pass;
    }
    return several ? 0 : only;
}

static enum irl_frame_pass read_frame(struct irl_session *session, struct irl_frame *frame,
                                      struct irl_pass *ret)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    if (!irl_equal(irl_frame_name(frame), "mlir::detail::OpToOpPassAdaptor::run"))
        return IRL_FRAME_RUNS_NO_PASS;
    uint64_t given[IRL_COUNT(irl_arch.arguments)];
    if (irl_frame_entry_arguments(frame, given)) {
        ret->object = given[0];
        ret->subject = given[1];
    } else {
        ret->object = pass_in(viewer, frame);
        ret->subject = op_of_pass(viewer, frame, ret->object);
    }
    if (!ret->subject)
        return IRL_FRAME_RUNS_UNKNOWN_PASS;
    ret->ir = &irl_mlir_ir;
    ret->name = name_of(session, ret->object);
    ret->ends_on_return = true;
    return ret->name->shown ? IRL_FRAME_RUNS_PASS : IRL_FRAME_RUNS_NO_PASS;
}

const struct irl_pass_manager irl_mlir_pass_manager = {
    .mark = "trying to schedule a pass on an",
    .begin_hooks = IRL_HOOKS(&run_hook),
    .end_hooks = IRL_HOOKS(&context_end_hook),
    .read_frame = read_frame,
};
