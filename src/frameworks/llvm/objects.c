// Instructions as the history of each object sees them. They are in functions, and those in
// modules.
#include "passes.h"

/** An instruction whose constructor has yet to run, so that its memory tells nothing. */
struct newborn {
    unsigned serial; // of the stop
    uint64_t address;
    const char *kind;
};

static struct newborn *newborn_of(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct newborn)};
    return irl_views_state(viewer->views, &type);
}

void irl_ll_note_newborn(struct irl_viewer *viewer, uint64_t address, uint64_t type,
                         unsigned opcode)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, type, irl_ll_is_type);
    const char *name = ll.study->opcodes[opcode % IRL_LL_ID_LIMIT];
    *newborn_of(viewer) = (struct newborn){viewer->stop->serial, address,
                                           name ? irl_ll_mnemonic(viewer->arena, name) : NULL};
}

const char *irl_ll_object_kind(struct irl_viewer *viewer, uint64_t object)
{
    const struct newborn *newborn = newborn_of(viewer);
    if (newborn->serial == viewer->stop->serial && newborn->address == object)
        return newborn->kind;
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    const char *kind = irl_ll_kind(&ll, object);
    if (irl_equal(kind, "Instruction"))
        return irl_ll_mnemonic(viewer->arena, irl_ll_opcode(&ll, object));
    if (kind)
        return irl_equal(kind, "Function") ? "Function" : NULL;
    ll = irl_ll_reader_for(viewer, object, irl_ll_is_module);
    return irl_ll_is_module(&ll, object) ? "Module" : NULL;
}

uint64_t irl_ll_object_parent(struct irl_viewer *viewer, uint64_t object)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    uint64_t parent = irl_ll_parent(&ll, object);
    return irl_ll_is(&ll, object, "Instruction") ? irl_ll_parent(&ll, parent) : parent;
}

static struct irl_object_state state_of(struct irl_ll *ll, uint64_t instruction)
{
    uint64_t shape[] = {irl_ll_get(ll, instruction, LL_TYPE), irl_ll_get(ll, instruction, LL_FLAGS),
                        irl_ll_get(ll, instruction, LL_DATA)};
    uint64_t operands = 0, count = irl_ll_operand_count(ll, instruction);
    uint64_t use = count ? irl_ll_use(ll, instruction, 0) : 0;
    for (uint64_t i = 0; i < count; i++, use += sizeof(struct irl_ll_use)) {
        uint64_t operand = irl_ll_word(ll, use + offsetof(struct irl_ll_use, value));
        operands = irl_hash(operands, &operand, sizeof operand);
    }
    return (struct irl_object_state){irl_hash(0, shape, sizeof shape), operands};
}

static bool walk_function(struct irl_viewer *viewer, uint64_t function, irl_object_visitor *visit,
                          void *arg)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, function, irl_ll_is_value);
    irl_addresses blocks = {0}, instructions = {0};
    if (!irl_ll_is(&ll, function, "Function") || irl_ll_list(&ll, function, LL_BLOCKS, &blocks))
        return false;
    visit(arg, function, "Function", (struct irl_object_state){0});
    IRL_EACH(block, &blocks) {
        instructions.count = 0;
        if (irl_ll_list(&ll, *block, LL_INSTRUCTIONS, &instructions))
            return false;
        IRL_EACH(each, &instructions)
            visit(arg, *each, irl_ll_mnemonic(viewer->arena, irl_ll_opcode(&ll, *each)),
                  state_of(&ll, *each));
    }
    return !ll.unsettled;
}

bool irl_ll_walk_objects(struct irl_viewer *viewer, uint64_t root, irl_object_visitor *visit,
                         void *arg)
{
    const char *kind = irl_ll_object_kind(viewer, root);
    if (irl_equal(kind, "Function"))
        return walk_function(viewer, root, visit, arg);
    struct irl_ll_unit module = {LL_MODULE_UNIT, root};
    const struct irl_ll_unit *unit = kind ? &module : irl_ll_unit(viewer, root, false);
    if (kind)
        visit(arg, root, kind, (struct irl_object_state){0});
    else if (unit->kind != LL_SCC_UNIT)
        return false;
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    bool is_whole = true;
    IRL_EACH(function, &functions)
        is_whole &= walk_function(viewer, *function, visit, arg);
    return is_whole;
}
