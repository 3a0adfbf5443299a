// LLVM's new pass manager. It runs each pass through a function of a PassModel, which seldom has a
// symbol. So as a manager or an adaptor starts, that function is hooked for each pass that it
// holds.
#include "passes.h"

// A pass's result, or a parser's error, is returned through a hidden first argument.
enum { THIS_ARGUMENT = 1, UNIT_ARGUMENT = 2, MANAGER_ARGUMENT = 2, ELEMENT_ARGUMENT = 3 };
enum {
    WORD = 8,
    RUN_SLOT = 2, // of a PassConcept's vtable, after the destructors
    NAME_SLOT = 4,
    MEMBER_LIMIT = 8, // words of a PassConcept that has no vtable
    LOOP_PASSES = 72, // a loop pass manager has two vectors, after a BitVector
    LOOP_NEST_PASSES = 96,
    PASS_LIMIT = 1 << 16,
    TEXT_LIMIT = 4096,
};

static const char *const manager_symbols[] = {
    "_ZN4llvm11PassManagerINS_6ModuleE*E3runER*",
    "_ZN4llvm11PassManagerINS_13LazyCallGraph3SCCE*E3runER*",
    "_ZN4llvm11PassManagerINS_8FunctionE*E3runER*",
    "_ZN4llvm11PassManagerINS_4LoopE*E3runER*",
    "_ZN4llvm11PassManagerINS_15MachineFunctionE*E3runER*",
    "_ZN4llvm33ModuleToPostOrderCGSCCPassAdaptor3runE*",
    "_ZN4llvm21DevirtSCCRepeatedPass3runE*",
    "_ZN4llvm27ModuleToFunctionPassAdaptor3runE*",
    "_ZN4llvm26CGSCCToFunctionPassAdaptor3runE*",
    "_ZN4llvm25FunctionToLoopPassAdaptor3runE*",
    "_ZN4llvm36FunctionToMachineFunctionPassAdaptor3runE*",
    NULL};
// What the passes of each of those run on.
static const enum irl_ll_unit_kind manager_units[] = {
    LL_MODULE_UNIT, LL_SCC_UNIT,      LL_FUNCTION_UNIT, LL_LOOP_UNIT, LL_MACHINE_UNIT, LL_SCC_UNIT,
    LL_SCC_UNIT,    LL_FUNCTION_UNIT, LL_FUNCTION_UNIT, LL_LOOP_UNIT, LL_MACHINE_UNIT};

struct held_pass {
    uint64_t object;
    enum irl_ll_unit_kind unit;
};

typedef IRL_VEC(struct held_pass) held_passes;

// ---- One pass ----

// Up to LLVM 23 a pass has a vtable. Later it holds pointers to static functions.
struct model {
    uint64_t key, run; // 0 if no pass is there
    uint64_t vtable;
    const char *symbol; // of `run`, if there is no vtable
};

static struct model model_of(struct irl_stop *stop, uint64_t pass)
{
    for (uint64_t i = 0; i < MEMBER_LIMIT; i++) {
        uint64_t word = irl_ll_peek(stop, pass + i * WORD);
        const char *symbol = NULL;
        if (irl_modules_is_code(stop->modules, word))
            symbol = irl_modules_symbol_at(stop->modules, word, NULL);
        if (symbol && irl_matches("_ZN4llvm6detail9PassModel*7runImplE*", symbol))
            return (struct model){word, word, .symbol = symbol};
        if (i > 0 || irl_starts_with(symbol, "_ZN") || !irl_modules_at(stop->modules, word))
            continue;
        uint64_t run = irl_ll_peek(stop, word + RUN_SLOT * (uint64_t)WORD);
        if (irl_modules_is_code(stop->modules, run))
            return (struct model){word, run, word};
    }
    return (struct model){0};
}

// As the pass's own name() has it.
static const char *class_of(struct irl_stop *stop, uint64_t pass, const struct model *model)
{
    if (model->vtable) {
        IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
        struct irl_emulated_call call = {
            irl_ll_peek(stop, model->vtable + NAME_SLOT * (uint64_t)WORD), {pass}};
        irl_emulator_call(emulator, &call);
        return irl_ll_returned_name(stop, emulator, &call);
    }
    const char *arguments = strchr(irl_demangle(&stop->arena, model->symbol), '<');
    if (!arguments)
        return NULL;
    const char *second = irl_argument_end(arguments + 1) + strlen(", ");
    if (irl_starts_with(second, "llvm::"))
        second += strlen("llvm::");
    return irl_arena_strndup(&stop->arena, second, irl_argument_end(second) - second);
}

static bool only_runs_others(struct irl_arena *arena, const char *class_name)
{
    const char *name = class_name ? irl_simple_name(arena, class_name) : "";
    return irl_ends_with(name, "PassManager") || irl_ends_with(name, "PassAdaptor") ||
           irl_among(name, "DevirtSCCRepeatedPass RepeatedPass ModuleInlinerWrapperPass");
}

static void on_pass(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    uint64_t object = call->arguments[THIS_ARGUMENT];
    struct irl_ll_pass_kind *kind = irl_ll_pass_kind(session, model_of(viewer->stop, object).key);
    // The linker may have given the same code to another function.
    if (kind->run != call->address || kind->only_runs_others)
        return;
    irl_ll_begin_pass(
        session, call, kind, object,
        irl_ll_note_unit(viewer, kind->library, kind->unit, call->arguments[UNIT_ARGUMENT]));
}

// ---- Managers ----

// False unless a vector is there.
static bool add_vector(struct irl_stop *stop, uint64_t vector, enum irl_ll_unit_kind unit,
                       held_passes *into)
{
    uint64_t begin = irl_ll_peek(stop, vector), end = irl_ll_peek(stop, vector + WORD);
    if (end - begin > (uint64_t)PASS_LIMIT * WORD || (end - begin) % WORD)
        return false;
    for (uint64_t at = begin; at < end; at += WORD)
        IRL_PUSH(&stop->arena, into, {irl_ll_peek(stop, at), unit});
    return true;
}

static bool add_managed(struct irl_stop *stop, uint64_t manager, enum irl_ll_unit_kind unit,
                        held_passes *into)
{
    if (unit != LL_LOOP_UNIT)
        return add_vector(stop, manager, unit, into);
    return add_vector(stop, manager + LOOP_PASSES, LL_LOOP_UNIT, into) &&
           add_vector(stop, manager + LOOP_NEST_PASSES, LL_LOOP_NEST_UNIT, into);
}

// Its `run` is 0 if no pass is there.
static struct irl_ll_pass_kind *learn(struct irl_session *session, struct irl_module *library,
                                      struct held_pass pass)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct model model = model_of(stop, pass.object);
    struct irl_ll_pass_kind *kind = irl_ll_pass_kind(session, model.key);
    if (kind->run == model.run)
        return kind;
    const char *class_name = class_of(stop, pass.object, &model);
    *kind = (struct irl_ll_pass_kind){
        .run = model.run,
        .unit = pass.unit,
        .library = library,
        .argument = irl_ll_pipeline_name(session, library, class_name),
        .class_name = irl_history_keep_text(irl_session_history(session), class_name),
        .parsed_as = kind->parsed_as,
        .only_runs_others = only_runs_others(&stop->arena, class_name)};
    return kind;
}

// False if one of them is no pass.
static bool hook_passes(struct irl_session *session, struct irl_module *library,
                        const held_passes *passes)
{
    bool are_sound = true;
    IRL_EACH(pass, passes) {
        const struct irl_ll_pass_kind *kind = learn(session, library, *pass);
        are_sound &= kind->run != 0;
        if (kind->run && !kind->only_runs_others)
            irl_hooks_place(session, &irl_ll_pass_hook, kind->run);
    }
    return are_sound;
}

enum irl_frame_pass irl_ll_read_pass(struct irl_session *session, uint64_t pass,
                                     enum irl_ll_unit_kind kind, uint64_t unit,
                                     struct irl_pass *into)
{
    struct irl_ll_pass_kind *known = learn(session, into->module, (struct held_pass){pass, kind});
    if (!known->run || known->only_runs_others)
        return IRL_FRAME_RUNS_UNKNOWN_PASS;
    irl_ll_describe_pass(session, known, pass,
                         irl_ll_note_unit(irl_hook_viewer(session), into->module, kind, unit),
                         into);
    return IRL_FRAME_RUNS_PASS;
}

static void on_manager(struct irl_session *session, struct irl_hooked_call *call)
{
    static const struct irl_hook_state has_warned = {sizeof(bool)};
    if (!irl_ll_passes_are_still_wanted(session))
        return;
    irl_ll_forget_ended_pass(session, call->thread);
    struct irl_stop *stop = irl_hook_stop(session);
    size_t index = 0;
    while (index + 1 < IRL_COUNT(manager_units) &&
           !irl_matches(manager_symbols[index], call->symbol))
        index++;
    uint64_t manager = call->arguments[THIS_ARGUMENT];
    held_passes passes = {0};
    bool is_sound = true;
    if (irl_starts_with(call->symbol, "_ZN4llvm11PassManager"))
        is_sound = add_managed(stop, manager, manager_units[index], &passes);
    else // an adaptor starts with its one pass
        IRL_PUSH(&stop->arena, &passes, {irl_ll_peek(stop, manager), manager_units[index]});
    is_sound &= hook_passes(session, irl_modules_at(stop->modules, call->address), &passes);
    irl_call_keep(session, call); // so that its frame does not look like a pass that was missed
    bool *warned = irl_hook_state(session, &has_warned);
    if (!is_sound && !*warned)
        irl_session_warn(session, "some of LLVM's passes are not seen: unknown layout in %s",
                         irl_demangle(&stop->arena, call->symbol));
    *warned |= !is_sound;
}

// ---- The parser. A plug-in's pass has its name only in the code that compares it. ----

static held_passes parsed_so_far(struct irl_stop *stop, const struct irl_hooked_call *call)
{
    held_passes passes = {0};
    add_managed(stop, call->arguments[MANAGER_ARGUMENT],
                strstr(call->symbol, "parseLoopPass") ? LL_LOOP_UNIT : LL_FUNCTION_UNIT, &passes);
    return passes;
}

// Its data is the passes that the manager has, up to a 0.
static void on_parse(struct irl_session *session, struct irl_hooked_call *call)
{
    held_passes passes = parsed_so_far(irl_hook_stop(session), call);
    uint64_t *before = irl_alloc((passes.count + 1) * sizeof *before);
    for (size_t i = 0; i < passes.count; i++)
        before[i] = passes.at[i].object;
    call->data = before;
    irl_call_await(session, irl_call_keep(session, call));
}

static void on_parsed(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    (void)result;
    struct irl_stop *stop = irl_hook_stop(session);
    held_passes passes = parsed_so_far(stop, call);
    const uint64_t *before = call->data;
    size_t count = 0, added = 0;
    while (before[count])
        count++;
    if (passes.count != count + 1)
        return;
    while (passes.at[added].object == before[added] && added < count)
        added++;
    struct {
        uint64_t text, length, inner_begin, inner_end;
    } element;
    if (!irl_read(stop, call->arguments[ELEMENT_ARGUMENT], &element, sizeof element))
        return;
    const char *text = irl_read_bytes(stop, element.text, IRL_MIN(element.length, TEXT_LIMIT));
    uint64_t pass = passes.at[added].object;
    if (text)
        irl_ll_note_parsed(session, irl_ll_pass_kind(session, model_of(stop, pass).key), pass, text,
                           element.inner_begin != element.inner_end);
}

const struct irl_hook irl_ll_manager_hook = {manager_symbols, on_manager,
                                             .recover = irl_ll_recover_symbols,
                                             .wanted = irl_ll_passes_are_wanted};
const struct irl_hook irl_ll_pass_hook = {NULL, on_pass, irl_ll_end_pass,
                                          .wanted = irl_ll_passes_are_wanted};
const struct irl_hook irl_ll_parser_hook = {
    IRL_PATTERNS(
        "_ZN4llvm11PassBuilder15parseModulePassE*", "_ZN4llvm11PassBuilder14parseCGSCCPassE*",
        "_ZN4llvm11PassBuilder17parseFunctionPassE*", "_ZN4llvm11PassBuilder13parseLoopPassE*",
        "_ZN4llvm11PassBuilder16parseMachinePassE*"),
    on_parse, on_parsed, .wanted = irl_ll_passes_are_wanted};
