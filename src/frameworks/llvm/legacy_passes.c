// LLVM's legacy pass manager, which runs the code generator. Just before it runs a pass, it hands
// that its analyses. There the pass's own virtual function is hooked.
#include "passes.h"

enum { THIS_ARGUMENT, PASS_ARGUMENT, UNIT_ARGUMENT = 1 };
enum {
    WORD = 8,
    PASS_RESOLVER = 8, // the members of a Pass
    PASS_ID = 16,
    PASS_KIND = 24,
    TITLE_SLOT = 2,     // getPassName(), after the destructors
    INFO_ARGUMENT = 16, // the members of a PassInfo
    INFO_ID = 32,
    MANAGER_PASSES = 16, // PMDataManager::PassVector, a SmallVector
    WRAPPED_INFO = 32,   // MachineModuleInfoWrapperPass::MMI
    SLOT_LIMIT = 32,
    PASS_LIMIT = 4096,
    ANALYSIS_LIMIT = 256,
};
enum pass_kind { REGION_PASS, LOOP_PASS, FUNCTION_PASS, CALL_GRAPH_PASS, MODULE_PASS };

static void deinit_pending(void *state)
{
    irl_table_deinit(state);
}

// By thread: the kind of the pass that is about to run, or a kind with no `run`.
static struct irl_table *pending_of(struct irl_session *session)
{
    static const struct irl_hook_state type = {sizeof(struct irl_table), deinit_pending};
    return irl_hook_state(session, &type);
}

static enum pass_kind pass_kind_of(struct irl_stop *stop, uint64_t pass)
{
    return (uint32_t)irl_ll_peek(stop, pass + PASS_KIND);
}

static struct irl_ll_pass_kind *kind_of(struct irl_session *session, uint64_t pass)
{
    struct irl_stop *stop = irl_hook_stop(session);
    uint64_t id = irl_ll_peek(stop, pass + PASS_ID);
    return irl_ll_pass_kind(session, irl_hash(irl_ll_peek(stop, pass), &id, sizeof id));
}

// ---- Getting to know a pass ----

// The address of the slot that has it, or 0. It is the first virtual function after those of Pass,
// whose number a known vtable tells.
static uint64_t find_run(struct irl_stop *stop, struct irl_module *library, uint64_t pass)
{
    enum { VTABLE_HEADER = 2 * WORD };
    uint64_t known = irl_module_object(library, "_ZTVN4llvm13FPPassManagerE") + VTABLE_HEADER;
    uint64_t run =
        irl_module_function(library, "_ZN4llvm13FPPassManager11runOnModuleERNS_6ModuleE");
    for (uint64_t slot = 0; run && slot < SLOT_LIMIT; slot++) {
        if (irl_ll_peek(stop, known + slot * WORD) != run)
            continue;
        uint64_t at = irl_ll_peek(stop, pass) + slot * WORD;
        // A pass on the call graph has a doInitialization() of its own there.
        const char *first = irl_modules_symbol_at(stop->modules, irl_ll_peek(stop, at), NULL);
        bool is_later = pass_kind_of(stop, pass) == CALL_GRAPH_PASS;
        if (first)
            is_later = irl_matches("*16doInitializationE*9CallGraphE", first);
        return is_later ? at + WORD : at;
    }
    return 0;
}

struct info_search {
    struct irl_emulated_call call;
    struct irl_stop *stop;
    uint64_t id, info;
};

static void on_read(struct irl_emulated_call *call, uint64_t address, size_t size)
{
    (void)size;
    struct info_search *search = IRL_CONTAINER(call, struct info_search, call);
    if (irl_ll_peek(search->stop, address + INFO_ID) == search->id)
        search->info = address;
}

// The PassInfo of @p pass, or 0. It starts with the title, which is the last thing that the base
// class's getPassName() reads.
static uint64_t info_of(struct irl_stop *stop, struct irl_emulator *emulator,
                        struct irl_module *library, uint64_t pass)
{
    struct info_search search = {{irl_ll_function(stop, library, "_ZNK4llvm4Pass11getPassNameEv"),
                                  {pass},
                                  .on_read = on_read},
                                 stop,
                                 irl_ll_peek(stop, pass + PASS_ID)};
    if (irl_emulator_call(emulator, &search.call))
        return 0;
    return irl_ll_peek(stop, search.info) == search.call.results[0] ? search.info : 0;
}

static const char *argument_of(struct irl_stop *stop, struct irl_emulator *emulator,
                               struct irl_module *library, uint64_t pass)
{
    uint64_t info = info_of(stop, emulator, library, pass);
    if (!info)
        return NULL;
    struct irl_emulated_call text = {.results = {irl_ll_peek(stop, info + INFO_ARGUMENT),
                                                 irl_ll_peek(stop, info + INFO_ARGUMENT + WORD)}};
    return irl_ll_returned_name(stop, emulator, &text);
}

static void learn(struct irl_session *session, struct irl_module *library, uint64_t pass,
                  struct irl_ll_pass_kind *kind)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_history *history = irl_session_history(session);
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t vtable = irl_ll_peek(stop, pass);
    struct irl_emulated_call call = {irl_ll_peek(stop, vtable + TITLE_SLOT * (uint64_t)WORD),
                                     {pass}};
    irl_emulator_call(emulator, &call);
    kind->library = library;
    kind->title = irl_history_keep_text(history, irl_ll_returned_name(stop, emulator, &call));
    kind->argument = irl_history_keep_text(history, argument_of(stop, emulator, library, pass));
    kind->class_name = irl_history_keep_text(history, irl_class_of_vtable(stop, vtable));
    kind->only_runs_others = kind->title && irl_ends_with(kind->title, " Pass Manager");
    kind->run_slot = find_run(stop, library, pass);
    kind->run = irl_ll_peek(stop, kind->run_slot);
    uint64_t on_machine_code =
        irl_module_function(library, "_ZN4llvm19MachineFunctionPass13runOnFunctionERNS_8FunctionE");
    kind->unit = kind->run == on_machine_code ? LL_MACHINE_UNIT : LL_FUNCTION_UNIT;
    if (!kind->run || pass_kind_of(stop, pass) > MODULE_PASS) {
        irl_session_warn(session, "LLVM's pass %s is not seen: its layout is unknown",
                         kind->title ? kind->title : "with no name");
        kind->only_runs_others = true;
    }
}

// ---- Just before a run ----

// A build may have inlined either of the two hooked functions. One of them, dumpPassInfo(), is
// called several times for each pass. So its hook goes once the other has been hit on a function,
// which is where a build would have inlined that first.
struct spare_hooks {
    struct irl_set symbols;  // by their addresses, which differ between libraries
    const char *last_symbol; // of dumpPassInfo()
    uint64_t last_pass;
};

static void deinit_spare_hooks(void *state)
{
    irl_set_deinit(&((struct spare_hooks *)state)->symbols);
}

static struct spare_hooks *spare_hooks_of(struct irl_session *session)
{
    static const struct irl_hook_state type = {sizeof(struct spare_hooks), deinit_spare_hooks};
    return irl_hook_state(session, &type);
}

static bool is_needed(struct irl_session *session, const char *symbol)
{
    return !irl_set_has(&spare_hooks_of(session)->symbols, (uintptr_t)symbol);
}

// False if the call tells of another event than a run.
static bool announces_run(struct irl_session *session, const struct irl_hooked_call *call)
{
    enum { MESSAGE_ARGUMENT = 2, EXECUTION_MESSAGE = 0 };
    struct spare_hooks *spare = spare_hooks_of(session);
    uint64_t pass = call->arguments[PASS_ARGUMENT];
    if (strstr(call->symbol, "dumpPassInfo")) {
        spare->last_symbol = call->symbol;
        spare->last_pass = pass;
        return (uint32_t)call->arguments[MESSAGE_ARGUMENT] == EXECUTION_MESSAGE;
    }
    if (pass == spare->last_pass && pass_kind_of(irl_hook_stop(session), pass) == FUNCTION_PASS &&
        irl_set_add(&spare->symbols, (uintptr_t)spare->last_symbol))
        irl_hooks_sync(session);
    return true;
}

static bool follows(struct irl_stop *stop, uint64_t manager, uint64_t pass, uint64_t earlier)
{
    uint64_t passes = irl_ll_peek(stop, manager + MANAGER_PASSES);
    uint32_t count = irl_ll_peek(stop, manager + MANAGER_PASSES + WORD);
    for (uint64_t i = 1; i < IRL_MIN(count, PASS_LIMIT); i++)
        if (irl_ll_peek(stop, passes + i * WORD) == pass)
            return irl_ll_peek(stop, passes + (i - 1) * WORD) == earlier;
    return false;
}

static void on_analyses(struct irl_session *session, struct irl_hooked_call *call)
{
    if (!announces_run(session, call))
        return;
    uint64_t pass = call->arguments[PASS_ARGUMENT],
             ended = irl_ll_ended_pass(session, call->thread);
    if (ended && !follows(irl_hook_stop(session), call->arguments[THIS_ARGUMENT], pass, ended))
        irl_ll_forget_ended_pass(session, call->thread);
    struct irl_ll_pass_kind *kind = kind_of(session, pass);
    if (!kind->library && !irl_ll_passes_are_still_wanted(session))
        return;
    if (!kind->library)
        learn(session, irl_modules_at(irl_hook_stop(session)->modules, call->address), pass, kind);
    if (kind->only_runs_others)
        return;
    irl_table_put(pending_of(session), call->thread, kind);
    irl_hooks_place(session, &irl_ll_legacy_pass_hook, kind->run);
}

// ---- A run ----

// The llvm::MachineModuleInfo among the analyses of @p pass, or 0. The resolver starts with a
// vector of their ids and objects.
static uint64_t machine_module_of(struct irl_stop *stop, uint64_t pass)
{
    uint64_t resolver = irl_ll_peek(stop, pass + PASS_RESOLVER);
    uint64_t at = irl_ll_peek(stop, resolver), end = irl_ll_peek(stop, resolver + WORD);
    for (size_t i = 0; at < end && i < ANALYSIS_LIMIT; at += UINT64_C(2) * WORD, i++)
        if (irl_equal(irl_modules_symbol_at(stop->modules, irl_ll_peek(stop, at), NULL),
                      "_ZN4llvm28MachineModuleInfoWrapperPass2IDE"))
            return irl_ll_peek(stop, at + WORD) + WRAPPED_INFO;
    return 0;
}

static struct irl_ll_unit *note_unit(struct irl_viewer *viewer, const struct irl_ll_pass_kind *kind,
                                     uint64_t object)
{
    struct irl_stop *stop = viewer->stop;
    if (kind->unit == LL_MACHINE_UNIT)
        return irl_ll_note_machine_code(viewer, kind->library, object);
    // Not all commits number the kinds alike, so the object tells where it can.
    if (irl_ll_has_function_at(viewer, kind->library, object))
        return irl_ll_note_unit(viewer, kind->library, LL_FUNCTION_UNIT, object);
    if (irl_ll_has_module_at(viewer, kind->library, object))
        return irl_ll_note_unit(viewer, kind->library, LL_MODULE_UNIT, object);
    // An SCC starts with its graph, and that with its module.
    uint64_t module = irl_ll_peek(stop, irl_ll_peek(stop, object));
    if (irl_ll_has_module_at(viewer, kind->library, module))
        return irl_ll_note_unit(viewer, kind->library, LL_MODULE_UNIT, module);
    // Only the entry on a stack gives a block.
    if (!irl_ll_recovered(kind->library) && irl_ll_function_of_block(viewer, kind->library, object))
        return irl_ll_note_loop(viewer, kind->library, object);
    // A region starts with its first block, and a tag.
    struct irl_ll_unit *region =
        irl_ll_note_loop(viewer, kind->library, irl_ll_peek(stop, object) / WORD * WORD);
    return region->address ? region : irl_ll_note_unit(viewer, kind->library, LL_LOOP_UNIT, object);
}

static void on_pass(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_ll_pass_kind *kind = irl_table_get(pending_of(session), call->thread);
    uint64_t pass = call->arguments[THIS_ARGUMENT];
    // Other code may call the same function, or share its instructions.
    if (!kind || kind->run != call->address || kind != kind_of(session, pass))
        return;
    irl_table_put(pending_of(session), call->thread, irl_ll_pass_kind(session, 0));
    struct irl_ll_unit *unit = note_unit(viewer, kind, call->arguments[UNIT_ARGUMENT]);
    if (unit->kind == LL_MACHINE_UNIT || unit->kind == LL_MODULE_UNIT)
        unit->machine_module = machine_module_of(viewer->stop, pass);
    if (unit->kind == LL_MACHINE_UNIT && irl_ll_recovered(kind->library)) {
        unit->machine_pass = pass;
        unit->machine_slot = kind->run_slot + WORD; // runOnMachineFunction() comes next
    }
    irl_ll_begin_pass(session, call, kind, pass, unit);
}

enum irl_frame_pass irl_ll_read_legacy_pass(struct irl_session *session, uint64_t pass,
                                            uint64_t unit, struct irl_pass *into)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_ll_pass_kind *kind = kind_of(session, pass);
    if (!kind->library)
        learn(session, into->module, pass, kind);
    if (kind->only_runs_others)
        return IRL_FRAME_RUNS_NO_PASS;
    struct irl_ll_unit *noted = note_unit(viewer, kind, unit);
    if (noted->kind == LL_MACHINE_UNIT)
        noted->machine_module = machine_module_of(viewer->stop, pass);
    irl_ll_describe_pass(session, kind, pass, noted, into);
    return IRL_FRAME_RUNS_PASS;
}

const struct irl_hook irl_ll_legacy_manager_hook = {
    IRL_PATTERNS("_ZN4llvm13PMDataManager22initializeAnalysisImplEPNS_4PassE",
                 "_ZN4llvm13PMDataManager12dumpPassInfoE*"),
    on_analyses, .needs = is_needed, .recover = irl_ll_recover_symbols,
    .wanted = irl_ll_passes_are_wanted};
const struct irl_hook irl_ll_legacy_pass_hook = {NULL, on_pass, irl_ll_end_pass,
                                                 .wanted = irl_ll_passes_are_wanted};
