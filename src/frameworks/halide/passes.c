// Halide's lowering steps as passes. It has no pass manager: one function calls each step in turn,
// as `s = storage_folding(s, env)`. So a pass is any function of a Stmt that is called from the
// frame that has called schedule_functions(), which makes the first statement.
#include "halide.h"

#include "irlens/history.h"

#include <elf.h>

// A Stmt is returned through a hidden first argument. A custom pass's `this` comes after that.
enum { RESULT_ARGUMENT, FIRST_ARGUMENT, SECOND_ARGUMENT, THIRD_ARGUMENT };
enum { WORD = 8, MUTATOR_SLOTS = 4 };

#define UNSEEN_STEPS "(inlined steps)"

static const struct irl_hook first_step_hook, step_hook, custom_step_hook;

// ---- A statement, as the history sees it ----

static struct irl_value module_of(struct irl_viewer *viewer, const struct irl_pass *pass,
                                  uint64_t object)
{
    (void)pass;
    return irl_halide_pipeline_value(viewer, object);
}

static const char *text_of(struct irl_viewer *viewer, const struct irl_snapshot *snapshot)
{
    struct irl_value statement = irl_halide_pipeline_value(viewer, snapshot->nodes.at[0].address);
    return irl_document(viewer, &statement);
}

static const struct irl_ir halide_ir = {
    .suffix = "stmt",
    .unit = "nodes",
    .value = irl_halide_pipeline_value,
    .snapshots = &irl_halide_snapshots,
    .text = text_of,
    .module = module_of,
};

// ---- The frame that lowers ----

struct lowering {
    int thread;
    uint64_t cfa, call;    // its own, and where it has called schedule_functions()
    struct irl_pass *last; // the step that has ended last, or NULL
};

struct lowerings {
    IRL_VEC(struct lowering) latest; // of each thread
    struct irl_table steps; // by library: the irl_addresses of the functions that may be steps
    struct irl_arena arena;
};

static void deinit(void *state)
{
    struct lowerings *lowerings = state;
    IRL_EACH(lowering, &lowerings->latest)
        irl_pass_unref(lowering->last);
    free(lowerings->latest.at);
    irl_table_deinit(&lowerings->steps);
    irl_arena_deinit(&lowerings->arena);
}

static struct lowerings *lowerings_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct lowerings), deinit};
    return irl_hook_state(session, &kind);
}

static struct lowering *lowering_of(struct irl_session *session, int thread)
{
    IRL_EACH(lowering, &lowerings_of(session)->latest)
        if (lowering->thread == thread)
            return lowering;
    return NULL;
}

// A later frame may have the same CFA, so it must be in the same stretch of code too.
static bool is_in_code_of(const struct lowering *lowering, uint64_t address)
{
    enum { LONGEST_FUNCTION = 1 << 17 };
    return address - lowering->call + LONGEST_FUNCTION < 2 * LONGEST_FUNCTION;
}

static bool is_step(struct irl_session *session, const struct irl_hooked_call *call)
{
    const struct lowering *lowering = lowering_of(session, call->thread);
    return lowering && is_in_code_of(lowering, call->return_address) &&
           irl_call_of_caller(session, call).cfa == lowering->cfa;
}

static const char *why_unhooked(struct irl_session *session, const struct irl_frame *frame)
{
    const struct lowering *lowering = lowering_of(session, frame->thread);
    if (!lowering)
        return NULL;
    while (frame && frame->cfa < lowering->cfa)
        frame = irl_stack_frame(frame->stop, frame->thread, frame->index + 1);
    if (!frame || frame->cfa != lowering->cfa || !is_in_code_of(lowering, frame->pc) ||
        frame->pc == lowering->call) // the first statement is yet to be made
        return NULL;
    return "Halide is between two steps of lowering, or in one that its build has inlined";
}

// ---- Steps ----

static struct irl_pass pass_named(struct irl_session *session, const char *title,
                                  uint64_t statement)
{
    struct irl_history *history = irl_session_history(session);
    struct irl_pass_name *name = irl_history_name(history, irl_hash_text(title));
    if (!name->shown)
        irl_history_spell(history, name, title);
    return (struct irl_pass){&halide_ir, name, .subject = statement, .ends_on_return = true};
}

// A build with link-time optimisation has inlined some steps. What they did shows only as a
// statement other than the one that the last step gave, so together they become one pass.
static void tell_of_unseen_steps(struct irl_session *session, const struct irl_pass *last,
                                 uint64_t statement)
{
    if (!last || last->subject == statement ||
        !irl_history_wants(irl_session_history(session), IRL_PASS_ENDS))
        return;
    struct irl_pass unseen = pass_named(session, UNSEEN_STEPS, statement);
    unseen.begins_unseen = true;
    struct irl_pass *pass = irl_pass_create(&unseen);
    irl_pass_take_over_ir(pass, last);
    irl_pass_end(session, pass);
    irl_pass_unref(pass);
}

// Then the result of every step must be kept, since it may be their input. `*` keeps it anyway.
static bool unseen_steps_are_named(struct irl_session *session)
{
    irl_strings patterns = irl_history_patterns(irl_session_history(session),
                                                irl_hook_viewer(session)->arena, IRL_PASS_ENDS);
    IRL_EACH(pattern, &patterns)
        if (!irl_equal(*pattern, "*") && irl_matches(*pattern, UNSEEN_STEPS))
            return true;
    return false;
}

static void begin(struct irl_session *session, struct irl_hooked_call *call, const char *title,
                  uint64_t statement)
{
    irl_halide_forget_kernel_nodes(irl_hook_viewer(session), call->thread);
    irl_halide_set_statement(irl_hook_viewer(session), call->thread, statement);
    tell_of_unseen_steps(session, lowering_of(session, call->thread)->last, statement);
    struct irl_pass pass = pass_named(session, title, statement);
    irl_pass_begin(session, call, &pass);
}

/** Where a step puts the code that it moves out of the statement. */
enum destination { STAYS_IN_STATEMENT, GOES_TO_FUNCTIONS, GOES_TO_SUBMODULES, GOES_TO_KERNELS };

static enum destination destination_of(struct irl_stop *stop, const struct irl_hooked_call *call)
{
    const char *symbol = irl_modules_symbol_at(stop->modules, call->address, NULL);
    if (call->hook != &step_hook)
        return STAYS_IN_STATEMENT;
    if (irl_matches("*4StmtERSt6vectorINS0_11LoweredFuncE*", symbol))
        return GOES_TO_FUNCTIONS;
    if (irl_matches("*4StmtERKNS_6TargetERNS_6ModuleE*", symbol))
        return GOES_TO_SUBMODULES;
    return strstr(symbol, "18inject_gpu_offloadE") ? GOES_TO_KERNELS : STAYS_IN_STATEMENT;
}

static void take_in_outlined(struct irl_viewer *viewer, const struct irl_hooked_call *call)
{
    switch (destination_of(viewer->stop, call)) {
    case GOES_TO_FUNCTIONS:
        return irl_halide_add_functions(viewer, call->thread, call->arguments[SECOND_ARGUMENT]);
    case GOES_TO_SUBMODULES:
        return irl_halide_add_submodules(viewer, call->thread, call->arguments[THIRD_ARGUMENT]);
    case GOES_TO_KERNELS: // the caller still holds the input
        return irl_halide_add_kernels(viewer, call->thread, call->pass->subject);
    case STAYS_IN_STATEMENT:
        return;
    }
}

// Which argument of a function is its Stmt, if it has a hidden one for the result; otherwise 0.
// Only the first two parameters count, and another before it must be a reference.
static size_t statement_argument(struct irl_arena *arena, const char *symbol)
{
    const char *signature = irl_demangle(arena, symbol);
    const char *name = signature + strlen("Halide::Internal::");
    while (irl_is_word_char(*name))
        name++;
    if (*name != '(') // a method or a template
        return 0;
    if (irl_starts_with(name + 1, "Halide::Internal::Stmt"))
        return FIRST_ARGUMENT;
    const char *end = irl_argument_end(name + 1);
    return irl_starts_with(end - 1, "&, Halide::Internal::Stmt") ? SECOND_ARGUMENT : 0;
}

static const char *step_name(struct irl_arena *arena, const char *symbol)
{
    return irl_simple_name(arena, irl_demangle(arena, symbol));
}

static void on_step(struct irl_session *session, struct irl_hooked_call *call)
{
    if (!is_step(session, call))
        return;
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const char *symbol = irl_modules_symbol_at(viewer->stop->modules, call->address, NULL);
    size_t argument = statement_argument(viewer->arena, symbol);
    uint64_t statement = irl_halide_statement_in(viewer, call->arguments[argument]);
    if (!argument || !statement)
        return;
    begin(session, call, step_name(viewer->arena, symbol), statement);
    // What it moves out is seen only at its end, and a later stop needs that.
    struct irl_hooked_call *kept = irl_call_at(session, &step_hook, call->cfa);
    if (kept && destination_of(viewer->stop, call) != STAYS_IN_STATEMENT)
        irl_call_await(session, kept);
}

static void on_custom_step(struct irl_session *session, struct irl_hooked_call *call)
{
    if (!is_step(session, call))
        return;
    struct irl_viewer *viewer = irl_hook_viewer(session);
    uint64_t vtable = 0,
             statement = irl_halide_statement_in(viewer, call->arguments[SECOND_ARGUMENT]);
    irl_read_word(viewer->stop, call->arguments[FIRST_ARGUMENT], &vtable);
    const char *class_name = irl_class_of_vtable(viewer->stop, vtable);
    if (statement)
        begin(session, call,
              class_name ? irl_simple_name(viewer->arena, class_name) : "custom_pass", statement);
}

// A function that returns no Stmt leaves the one that it was given.
static void on_return(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    struct lowering *lowering = lowering_of(session, call->thread);
    struct irl_viewer *viewer = irl_hook_viewer(session);
    uint64_t statement = irl_halide_statement_in(viewer, result);
    take_in_outlined(viewer, call);
    if (result == call->arguments[RESULT_ARGUMENT] && statement)
        call->pass->subject = statement;
    irl_halide_set_statement(viewer, call->thread, call->pass->subject);
    irl_pass_end(session, call->pass);
    if (unseen_steps_are_named(session))
        irl_pass_text(viewer, call->pass);
    irl_pass_unref(lowering->last);
    lowering->last = irl_pass_ref(call->pass);
}

// ---- Placing the hooks. Steps are hooked only once a pipeline is lowered. ----

static const irl_addresses *steps_in(struct irl_session *session, struct irl_module *library)
{
    // An inlined step has its symbol too, so nothing tells it from one that was not needed.
    static const char excuse[] =
        "Halide has such a step, but no call of it was seen. Either the pipeline did not need it, "
        "or this build has inlined it, and `trace` lists it under `" UNSEEN_STEPS "`";
    struct lowerings *lowerings = lowerings_of(session);
    irl_addresses *steps = irl_table_get(&lowerings->steps, (uintptr_t)library);
    if (steps)
        return steps;
    steps = IRL_NEW(&lowerings->arena, irl_addresses);
    irl_table_put(&lowerings->steps, (uintptr_t)library, steps);
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(library, &count);
    IRL_AUTO_ARENA arena = {0};
    for (const struct irl_symbol *symbol = symbols; symbol < symbols + count; symbol++)
        if (symbol->type == STT_FUNC && irl_matches("_ZN6Halide8Internal*4StmtE*", symbol->name) &&
            statement_argument(&arena, symbol->name)) {
            IRL_PUSH(&lowerings->arena, steps, symbol->address);
            irl_history_excuse_pass(irl_session_history(session), step_name(&arena, symbol->name),
                                    excuse);
        }
    return steps;
}

static void on_first_step(struct irl_session *session, struct irl_hooked_call *call)
{
    struct lowerings *lowerings = lowerings_of(session);
    struct lowering now = {call->thread, irl_call_of_caller(session, call).cfa,
                           call->return_address};
    struct lowering *before = lowering_of(session, call->thread);
    if (before) {
        irl_pass_unref(before->last);
        *before = now;
    } else {
        IRL_PUSH(NULL, &lowerings->latest, now);
    }
    irl_halide_begin_pipeline(irl_hook_viewer(session), call->thread);
    // The hooks go whenever no pass is wanted, so they are placed for each pipeline.
    struct irl_module *library = irl_modules_at(irl_hook_stop(session)->modules, call->address);
    const irl_addresses *steps = steps_in(session, library);
    IRL_EACH(step, steps)
        irl_hooks_place(session, &step_hook, library->bias + *step);
}

// IRMutator::mutate() is called for every statement, so it is hooked only for a custom pass.
static void on_custom_pass_added(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_stop *stop = irl_hook_stop(session);
    uint64_t vtable = 0, function;
    irl_read_word(stop, call->arguments[1], &vtable);
    for (uint64_t i = 0; i < MUTATOR_SLOTS && irl_read_word(stop, vtable + i * WORD, &function);
         i++) {
        const char *symbol = irl_modules_symbol_at(stop->modules, function, NULL);
        if (symbol && irl_matches("*6mutateERK*4StmtE", symbol))
            irl_hooks_place(session, &custom_step_hook, function);
    }
}

static const struct irl_hook first_step_hook = {
    IRL_PATTERNS("_ZN6Halide8Internal18schedule_functionsE*"), on_first_step};
static const struct irl_hook step_hook = {NULL, on_step, on_return};
static const struct irl_hook custom_step_hook = {NULL, on_custom_step, on_return};
static const struct irl_hook custom_pass_hook = {
    IRL_PATTERNS("_ZN6Halide8Pipeline24add_custom_lowering_passE*"), on_custom_pass_added};

const struct irl_pass_manager irl_halide_pass_manager = {
    .mark = "Creating initial loop nests",
    .begin_hooks = IRL_HOOKS(&first_step_hook, &step_hook, &custom_pass_hook, &custom_step_hook),
    .why_unhooked = why_unhooked,
};
