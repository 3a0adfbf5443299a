// Finding live objects that settle the layout, so that an answer does not depend on whether a
// better witness happened to be asked about first.
#include "memory.h"

enum {
    OP_LIMIT = 12,       // that one survey learns from
    POINTER_LIMIT = 400, // that it follows to find them
    REACH = 256,         // bytes of an object in which it looks for pointers
    STACK_REACH = 16 << 10,
    ANCESTOR_LIMIT = 64,
    RETRY_LIMIT = 8, // surveys in a stop, on behalf of objects that did not fit
};

static void learn_from_value(struct irl_mlir *mlir, uint64_t value)
{
    struct irl_mlir_value unused;
    if (irl_is_readable(mlir->stop, value))
        irl_mlir_value_reader(mlir, value, &unused);
}

// Each part is tried even if the op does not fit, since it may be a part that has changed.
static void learn_from_op(struct irl_mlir *mlir, uint64_t op)
{
    struct irl_mlir_op read;
    irl_mlir_op_reader(mlir, op, &read);
    uint64_t block = irl_mlir_get(mlir, op, OP_BLOCK);
    if (block) {
        irl_mlir_misfit(mlir, &irl_mlir_block_facts, block);
        irl_mlir_misfit(mlir, &irl_mlir_region_facts, irl_mlir_region_of(mlir, block));
    }
    uint64_t operands = op + irl_mlir_offset(mlir, OP_SIZE);
    if (irl_mlir_get(mlir, op, OP_HAS_OPERANDS) && irl_mlir_get(mlir, operands, OPERANDS_COUNT)) {
        uint64_t use = irl_mlir_get(mlir, operands, OPERANDS_ARRAY);
        irl_mlir_misfit(mlir, &irl_mlir_use_facts, use);
        learn_from_value(mlir, irl_mlir_get(mlir, use, USE_VALUE));
    }
}

// What an inner op settles of blocks and regions lets its parent settle the rest, and the parent
// does the same for it. Hence two rounds.
static void learn_from_ops(struct irl_mlir *mlir, const irl_addresses *ops)
{
    for (int round = 0; round < 2; round++)
        IRL_EACH(first, ops) {
            uint64_t op = *first;
            for (int depth = 0; op && depth < ANCESTOR_LIMIT; depth++) {
                learn_from_op(mlir, op);
                op = irl_mlir_parent_of(mlir, op);
            }
        }
}

// A list points to the link inside an op, which need not be at its start.
static uint64_t op_around(struct irl_mlir *mlir, uint64_t pointer)
{
    if (irl_mlir_may_be_owner(mlir, pointer)) {
        irl_mlir_misfit(mlir, &irl_mlir_op_facts, pointer);
        return pointer;
    }
    if (!irl_mlir_is_settled(mlir, OP_NAME) || !irl_mlir_link_after(mlir, pointer))
        return 0;
    for (uint64_t before = 0; before <= IRL_MLIR_PAIR; before += IRL_MLIR_WORD)
        if (irl_mlir_is_op(mlir, pointer - before))
            return pointer - before;
    return 0;
}

struct search {
    struct irl_mlir *mlir;
    irl_addresses pointers;
    struct irl_set seen;
};

// MLIR's objects are on the heap.
static void add_pointer(struct search *search, uint64_t word)
{
    struct irl_stop *stop = search->mlir->stop;
    uint64_t pointer = irl_mlir_untagged(word);
    if (pointer < IRL_PAGE_SIZE || !irl_set_add(&search->seen, pointer))
        return;
    if (!irl_modules_at(stop->modules, pointer) && irl_is_readable(stop, pointer))
        IRL_PUSH(NULL, &search->pointers, pointer);
}

static void add_pointers_in(struct search *search, uint64_t address, uint64_t size)
{
    for (uint64_t offset = 0; offset < size; offset += IRL_MLIR_WORD)
        add_pointer(search, irl_mlir_word(search->mlir, address + offset));
}

// What a context owns does not lead back to the IR.
static bool is_of_context(struct irl_mlir *mlir, uint64_t pointer)
{
    return irl_mlir_has_vtable(mlir, pointer) ||
           irl_mlir_find_dialect(mlir, irl_mlir_word(mlir, pointer));
}

// Breadth first, so that the nearest ops are the ones found. It ends the search.
static void learn_from_search(struct search *search)
{
    struct irl_mlir *mlir = search->mlir;
    irl_addresses ops = {0};
    mlir->surveying = true;
    for (size_t i = 0; i < search->pointers.count && ops.count < OP_LIMIT && !irl_interrupted();
         i++) {
        uint64_t pointer = search->pointers.at[i], op = op_around(mlir, pointer);
        if (op)
            IRL_PUSH(NULL, &ops, op);
        if (search->pointers.count < POINTER_LIMIT && !is_of_context(mlir, pointer))
            add_pointers_in(search, pointer, REACH);
    }
    learn_from_ops(mlir, &ops);
    mlir->surveying = false;
    free(ops.at);
    free(search->pointers.at);
    irl_set_deinit(&search->seen);
}

static void survey_around(struct irl_mlir *mlir, uint64_t address)
{
    struct search search = {mlir};
    IRL_PUSH(NULL, &search.pointers, address);
    learn_from_search(&search);
}

void irl_mlir_survey(struct irl_mlir *mlir, uint64_t address)
{
    bool is_known = irl_mlir_is_settled(mlir, OP_SIZE) && irl_mlir_is_settled(mlir, BLOCK_OPS);
    if (is_known || mlir->surveying || mlir->surveyed)
        return;
    mlir->surveyed = true;
    survey_around(mlir, address);
}

void irl_mlir_survey_stack(struct irl_mlir *mlir)
{
    if (mlir->surveying || mlir->surveyed_stack)
        return;
    mlir->surveyed_stack = true;
    struct irl_frame *frame = irl_stack_frame(mlir->stop, mlir->stop->thread, 0);
    if (!frame)
        return;
    const struct irl_registers *registers = irl_frame_registers(frame);
    struct search search = {mlir};
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        add_pointer(&search, registers->values[i]);
    add_pointers_in(&search, registers->values[irl_arch.sp], STACK_REACH);
    for (size_t i = 0; i < search.pointers.count && !irl_interrupted(); i++)
        if (!irl_mlir_reads_kinds(mlir))
            irl_mlir_kind_at(mlir, search.pointers.at[i], true);
    learn_from_search(&search);
}

const char *irl_mlir_read(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                          irl_mlir_reader *reader, uint64_t object, void *ret)
{
    if (!irl_is_readable(mlir->stop, object))
        return irl_mlir_none_at(mlir, facts->noun, object);
    irl_mlir_survey(mlir, object);
    enum irl_mlir_field misfit = reader(mlir, object, ret);
    // Even if the fact is settled, since the object may belong to another copy of MLIR.
    if (misfit && !mlir->surveying && mlir->retries++ < RETRY_LIMIT) {
        survey_around(mlir, object);
        misfit = reader(mlir, object, ret);
    }
    if (misfit && !mlir->surveying && !irl_mlir_is_settled(mlir, misfit)) {
        irl_mlir_survey_stack(mlir);
        misfit = reader(mlir, object, ret);
    }
    return misfit ? irl_mlir_refusal(mlir, facts, object, misfit) : NULL;
}

void irl_mlir_settle_all(struct irl_viewer *viewer, uint64_t op)
{
    survey_around(irl_mlir_of(viewer), op);
}

// ---- Why something is not there. That is said only after a last look for a witness. ----

const char *irl_mlir_no_name(struct irl_mlir *mlir, uint64_t address)
{
    if (irl_is_readable(mlir->stop, address) && !irl_mlir_is_settled(mlir, NAME_TEXT))
        irl_mlir_survey_stack(mlir);
    return irl_mlir_refusal(mlir, &irl_mlir_name_facts, address, NAME_TEXT);
}

const char *irl_mlir_no_object(struct irl_mlir *mlir, uint64_t storage, bool is_type)
{
    const struct irl_mlir_facts *facts = is_type ? &irl_mlir_type_facts : &irl_mlir_attribute_facts;
    uint64_t abstract = irl_mlir_word(mlir, storage);
    if (facts->is_witness(mlir, abstract)) {
        enum irl_mlir_field misfit = irl_mlir_misfit(mlir, facts, abstract);
        return irl_mlir_refusal(mlir, facts, storage, misfit ? misfit : facts->facts[0].field);
    }
    // That it is no such object can be said once some type or attribute has been read.
    if (irl_is_readable(mlir->stop, storage) && !irl_mlir_reads_kinds(mlir))
        irl_mlir_survey_stack(mlir);
    if (irl_is_readable(mlir->stop, storage) && !irl_mlir_reads_kinds(mlir))
        return irl_unknown_layout(mlir->stop, &facts->facts[0].fact);
    return irl_mlir_none_at(mlir, facts->noun, storage);
}
