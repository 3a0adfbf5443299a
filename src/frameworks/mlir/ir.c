// The IR by its addresses, with all that a survey can settle of its layout first.
#include "memory.h"

enum { NESTING_LIMIT = 100000 };

const char *irl_mlir_read_op(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *ret)
{
    const char *trouble = irl_mlir_read(mlir, &irl_mlir_op_facts, irl_mlir_op_reader, address, ret);
    if (trouble)
        *ret = (struct irl_mlir_op){.address = address};
    return trouble;
}

const char *irl_mlir_read_value(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_value *ret)
{
    *ret = (struct irl_mlir_value){.address = address};
    return irl_mlir_read(mlir, &irl_mlir_value_facts, irl_mlir_value_reader, address, ret);
}

const char *irl_mlir_check_use(struct irl_mlir *mlir, uint64_t use)
{
    return irl_mlir_read(mlir, &irl_mlir_use_facts, irl_mlir_use_reader, use, NULL);
}

const char *irl_mlir_check_block(struct irl_mlir *mlir, uint64_t block)
{
    return irl_mlir_read(mlir, &irl_mlir_block_facts, irl_mlir_block_reader, block, NULL);
}

const char *irl_mlir_check_region(struct irl_mlir *mlir, uint64_t region)
{
    return irl_mlir_read(mlir, &irl_mlir_region_facts, irl_mlir_region_reader, region, NULL);
}

const char *irl_mlir_name_text(struct irl_viewer *viewer, uint64_t name)
{
    const struct irl_mlir_name *read = irl_mlir_read_name(irl_mlir_of(viewer), name);
    return read ? read->text : NULL;
}

const char *irl_mlir_op_name(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    if (op)
        irl_mlir_survey(mlir, op);
    return irl_mlir_name_text(viewer, irl_mlir_get(mlir, op, OP_NAME));
}

uint64_t irl_mlir_op_location(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir_op read;
    return irl_mlir_read_op(irl_mlir_of(viewer), op, &read) ? 0 : read.location;
}

uint64_t irl_mlir_op_parent(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    if (op)
        irl_mlir_survey(mlir, op);
    return irl_mlir_parent_of(mlir, op);
}

uint64_t irl_mlir_op_top(struct irl_viewer *viewer, uint64_t op)
{
    for (size_t depth = 0; depth < NESTING_LIMIT; depth++) {
        uint64_t parent = irl_mlir_op_parent(viewer, op);
        if (!parent)
            return irl_mlir_op_name(viewer, op) ? op : 0;
        op = parent;
    }
    return 0;
}

// Most words are turned down before the layout is put in doubt for their sake.
bool irl_mlir_held_op(struct irl_viewer *viewer, uint64_t word)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    if (word % IRL_MLIR_WORD || !irl_is_readable(viewer->stop, word))
        return false;
    if (!irl_mlir_is_settled(mlir, OP_NAME))
        irl_mlir_survey_stack(mlir);
    return irl_mlir_is_op(mlir, word) && irl_mlir_op_name(viewer, word);
}
