// What passes run on: modules, SCCs, functions, loops and machine functions.
#include "passes.h"

// No debug info describes these classes in a stock build. What they lead to is checked.
enum {
    WORD = 8,
    SCC_NODES = 8,      // LazyCallGraph::SCC::Nodes, a SmallVector
    NODE_FUNCTION = 8,  // LazyCallGraph::Node::F
    LOOP_BLOCKS = 32,   // LoopBase::Blocks, a vector that starts with the header
    NEST_LOOPS = 8,     // LoopNest::Loops, a SmallVector that starts with the outermost
    MACHINE_SOURCE = 0, // MachineFunction::F
    SCC_LIMIT = 1 << 20,
    OPERAND_LIMIT = 100,
};

struct units {
    struct irl_table by_address;
    IRL_VEC(struct irl_ll_unit *) all;
};

static void clear(struct irl_ll_unit *unit)
{
    free(unit->nodes.at);
    free(unit->header);
    *unit = (struct irl_ll_unit){0};
}

static void deinit(void *state)
{
    struct units *units = state;
    IRL_EACH(unit, &units->all)
        clear(*unit);
    irl_table_deinit(&units->by_address);
}

struct irl_ll_unit *irl_ll_unit(struct irl_viewer *viewer, uint64_t address, bool is_machine)
{
    static const struct irl_state_type type = {sizeof(struct units), .deinit = deinit};
    struct units *units = irl_views_state(viewer->views, &type);
    uint64_t key = address | is_machine;
    struct irl_ll_unit *unit = irl_table_get(&units->by_address, key);
    if (!unit) {
        unit = IRL_NEW(&viewer->views->arena, struct irl_ll_unit);
        irl_table_put(&units->by_address, key, unit);
        IRL_PUSH(&viewer->views->arena, &units->all, unit);
    }
    return unit;
}

// ---- Their parts ----

bool irl_ll_has_function_at(struct irl_viewer *viewer, struct irl_module *library, uint64_t object)
{
    if (irl_ll_recovered(library))
        return irl_ll_bare_module_of(viewer->stop, object);
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    return irl_ll_is(&ll, object, "Function");
}

bool irl_ll_has_module_at(struct irl_viewer *viewer, struct irl_module *library, uint64_t object)
{
    if (irl_ll_recovered(library))
        return irl_ll_bare_functions(viewer, object, &(irl_addresses){0});
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_module);
    return irl_ll_is_module(&ll, object);
}

uint64_t irl_ll_function_of_block(struct irl_viewer *viewer, struct irl_module *library,
                                  uint64_t block)
{
    if (irl_ll_recovered(library))
        return irl_ll_bare_function_of(viewer->stop, block);
    struct irl_ll ll = irl_ll_reader_for(viewer, block, irl_ll_is_value);
    return irl_ll_is(&ll, block, "BasicBlock") ? irl_ll_parent(&ll, block) : 0;
}

const char *irl_ll_operand_text(struct irl_viewer *viewer, struct irl_module *library,
                                uint64_t value)
{
    if (irl_ll_recovered(library))
        return irl_ll_bare_operand_text(viewer, library, value);
    struct irl_ll ll = irl_ll_reader_for(viewer, value, irl_ll_is_value);
    struct irl_ll_writer out = {
        .ll = &ll, .limit = OPERAND_LIMIT, .write_operand = irl_ll_write_operand};
    irl_ll_write_or_mark(&out, value, irl_ll_write_operand);
    const char *text = irl_arena_strdup(viewer->arena, irl_buf_text(&out.text));
    irl_buf_deinit(&out.text);
    irl_table_deinit(&out.seen);
    return text;
}

// ---- Noting ----

static struct irl_ll_unit *renew(struct irl_viewer *viewer, struct irl_module *library,
                                 enum irl_ll_unit_kind kind, uint64_t address)
{
    struct irl_ll_unit *unit = irl_ll_unit(viewer, address, kind == LL_MACHINE_UNIT);
    clear(unit);
    *unit = (struct irl_ll_unit){kind, address, library};
    return unit;
}

struct irl_ll_unit *irl_ll_note_loop(struct irl_viewer *viewer, struct irl_module *library,
                                     uint64_t block)
{
    uint64_t function = irl_ll_function_of_block(viewer, library, block);
    struct irl_ll_unit *unit = renew(viewer, library, LL_LOOP_UNIT, function);
    if (function)
        unit->header = irl_strdup(irl_ll_operand_text(viewer, library, block));
    return unit;
}

struct irl_ll_unit *irl_ll_note_machine_code(struct irl_viewer *viewer, struct irl_module *library,
                                             uint64_t function)
{
    return renew(viewer, library, LL_MACHINE_UNIT, function);
}

static struct irl_ll_unit *note_scc(struct irl_viewer *viewer, struct irl_module *library,
                                    uint64_t scc)
{
    uint64_t nodes = irl_ll_peek(viewer->stop, scc + SCC_NODES);
    uint32_t count = irl_ll_peek(viewer->stop, scc + SCC_NODES + WORD);
    uint64_t first = irl_ll_peek(viewer->stop, irl_ll_peek(viewer->stop, nodes) + NODE_FUNCTION);
    if (!count || count > SCC_LIMIT || !irl_ll_has_function_at(viewer, library, first))
        return renew(viewer, library, LL_SCC_UNIT, 0);
    struct irl_ll_unit *unit = renew(viewer, library, LL_SCC_UNIT, scc);
    for (uint64_t i = 0; i < count; i++)
        IRL_PUSH(NULL, &unit->nodes, irl_ll_peek(viewer->stop, nodes + i * WORD));
    return unit;
}

struct irl_ll_unit *irl_ll_note_unit(struct irl_viewer *viewer, struct irl_module *library,
                                     enum irl_ll_unit_kind kind, uint64_t object)
{
    if (kind == LL_SCC_UNIT)
        return note_scc(viewer, library, object);
    if (kind == LL_LOOP_NEST_UNIT)
        object = irl_ll_peek(viewer->stop, irl_ll_peek(viewer->stop, object + NEST_LOOPS));
    if (kind == LL_LOOP_UNIT || kind == LL_LOOP_NEST_UNIT)
        return irl_ll_note_loop(
            viewer, library,
            irl_ll_peek(viewer->stop, irl_ll_peek(viewer->stop, object + LOOP_BLOCKS)));
    if (kind != LL_MACHINE_UNIT)
        return renew(viewer, library, kind, object);
    struct irl_ll_unit *unit = irl_ll_note_machine_code(
        viewer, library, irl_ll_peek(viewer->stop, object + MACHINE_SOURCE));
    unit->machine_function = object;
    return unit;
}

// ---- Reading ----

irl_addresses irl_ll_unit_functions(struct irl_viewer *viewer, const struct irl_ll_unit *unit)
{
    irl_addresses functions = {0};
    if (unit->kind == LL_MODULE_UNIT && irl_ll_recovered(unit->library)) {
        irl_ll_bare_functions(viewer, unit->address, &functions);
    } else if (unit->kind == LL_MODULE_UNIT) {
        struct irl_ll ll = irl_ll_reader_for(viewer, unit->address, irl_ll_is_module);
        irl_ll_list(&ll, unit->address, LL_FUNCTIONS, &functions);
    } else if (unit->kind != LL_SCC_UNIT) {
        IRL_PUSH(viewer->arena, &functions, unit->address);
    }
    // A node outlives its function, and follows one that is replaced.
    IRL_EACH(node, &unit->nodes) {
        uint64_t function = irl_ll_peek(viewer->stop, *node + NODE_FUNCTION);
        if (function)
            IRL_PUSH(viewer->arena, &functions, function);
    }
    return functions;
}

static const char no_machine_function[] = "the machine function cannot be found";

struct machine_search {
    struct irl_emulated_call call;
    uint64_t found;
    bool would_allocate;
};

static uint64_t on_machine_function(struct irl_emulated_call *call, unsigned number,
                                    const uint64_t arguments[static IRL_CPU_ARGUMENTS])
{
    (void)number;
    IRL_CONTAINER(call, struct machine_search, call)->found = arguments[1];
    return 0;
}

static enum irl_import_answer refuse_memory(struct irl_emulated_call *call,
                                            struct irl_import *import)
{
    if (!irl_starts_with(import->symbol, "_Znw") && !irl_equal(import->symbol, "malloc"))
        return IRL_IMPORT_DECLINED;
    IRL_CONTAINER(call, struct machine_search, call)->would_allocate = true;
    return IRL_IMPORT_FAILED;
}

// In bare IR nothing leads to a machine function. So the pass's runOnFunction() is interpreted, to
// see what it gives runOnMachineFunction(). If it needs memory before that, it is making one.
static const char *find_bare_machine_function(struct irl_stop *stop, const struct irl_ll_unit *unit,
                                              uint64_t *ret)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t callback = irl_emulator_callback(0);
    if (!irl_emulator_write(emulator, unit->machine_slot, &callback, sizeof callback))
        return no_machine_function;
    struct machine_search search = {{irl_ll_peek(stop, unit->machine_slot - WORD),
                                     {unit->machine_pass, unit->address},
                                     .on_callback = on_machine_function,
                                     .on_import = refuse_memory}};
    bool has_returned = !irl_emulator_call(emulator, &search.call);
    *ret = search.found;
    if (search.found || has_returned || (search.would_allocate && !unit->has_run))
        return NULL;
    return no_machine_function;
}

const char *irl_ll_machine_function(struct irl_viewer *viewer, const struct irl_ll_unit *unit,
                                    uint64_t function, uint64_t *ret)
{
    *ret = unit->machine_function;
    if (*ret)
        return NULL;
    if (unit->machine_pass)
        return find_bare_machine_function(viewer->stop, unit, ret);
    struct irl_emulated_call call = {
        irl_ll_function(viewer->stop, unit->library,
                        "_ZNK4llvm17MachineModuleInfo18getMachineFunctionERKNS_8FunctionE"),
        {unit->machine_module, function}};
    if (irl_emulate(viewer->stop, &call) ||
        (call.results[0] &&
         irl_ll_peek(viewer->stop, call.results[0] + MACHINE_SOURCE) != function))
        return no_machine_function;
    *ret = call.results[0];
    return NULL;
}
