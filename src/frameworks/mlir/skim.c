// Reading ops quickly. The checks of a layout, and the code that lists an op's properties, are run
// once for each form of op and each set of properties, and trusted for the rest of the era.
#include "mlir.h"
#include "uniqued.h"

enum { HEADER_ROOM = 256, PROPERTY_WORDS = 256 };

static const char *lasting_name(struct irl_mlir *mlir, const char *name)
{
    char *kept = irl_table_get(&mlir->eras->names, irl_hash_text(name));
    if (!kept)
        irl_table_put(&mlir->eras->names, irl_hash_text(name),
                      kept = irl_arena_strdup(&mlir->viewer->views->arena, name));
    return kept;
}

// ---- Ops ----

static inline uint64_t field_in(const struct irl_mlir_copy *copy, const uint8_t *object,
                                enum irl_mlir_field field)
{
    const struct irl_mlir_slot *slot = &copy->slots[field];
    uint64_t word;
    memcpy(&word, object + slot->offset, sizeof word);
    return slot->bits ? word >> slot->first_bit & UINT64_MAX >> (64 - slot->bits) : 0;
}

// Gives the key of the op's form, or 0. A count of two is the least that bears out a stride.
static uint64_t read_unchecked(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *op)
{
    const struct irl_mlir_copy *copy = mlir->copy;
    uint8_t header[HEADER_ROOM + IRL_MLIR_WORD];
    uint64_t size = copy->slots[OP_SIZE].offset, storage_size = copy->slots[OPERANDS_SIZE].offset;
    if (size + storage_size > HEADER_ROOM)
        return 0;
    uint64_t got = irl_read_some(mlir->stop, address, header, size + storage_size);
    if (got < size || (got < size + storage_size && field_in(copy, header, OP_HAS_OPERANDS)))
        return 0;
    *op = (struct irl_mlir_op){
        address, field_in(copy, header, OP_BLOCK), field_in(copy, header, OP_LOCATION),
        field_in(copy, header, OP_ATTRIBUTES), .result_count = field_in(copy, header, OP_RESULTS)};
    uint64_t at = address + size;
    if (field_in(copy, header, OP_HAS_OPERANDS)) {
        op->operands = (struct irl_mlir_span){field_in(copy, header + size, OPERANDS_ARRAY),
                                              field_in(copy, header + size, OPERANDS_COUNT)};
        at += storage_size;
    }
    op->properties =
        (struct irl_mlir_span){at, field_in(copy, header, OP_PROPERTIES) * IRL_MLIR_WORD};
    at += op->properties.count;
    op->successors = (struct irl_mlir_span){at, field_in(copy, header, OP_SUCCESSORS)};
    at += op->successors.count * copy->slots[USE_SIZE].offset;
    op->regions = (struct irl_mlir_span){at, field_in(copy, header, OP_REGIONS)};
    if ((op->result_count | op->operands.count | op->successors.count | op->regions.count) >=
        IRL_MLIR_COUNT_LIMIT)
        return 0;
    uint64_t parts = IRL_MIN(op->result_count, IRL_MLIR_FAR_RESULT + 2) << 6 |
                     IRL_MIN(op->operands.count, 2) << 4 | IRL_MIN(op->successors.count, 2) << 2 |
                     IRL_MIN(op->regions.count, 2);
    return field_in(copy, header, OP_NAME) ^ parts << 48;
}

// The values that an op makes and uses bear out the rest of what a skim relies on.
static const char *check_op(struct irl_mlir *mlir, uint64_t address, struct irl_mlir_op *op)
{
    struct irl_mlir_value value;
    const char *trouble = irl_mlir_read_op(mlir, address, op);
    if (!trouble && op->result_count)
        trouble =
            irl_mlir_read_value(mlir, irl_mlir_result(mlir, address, op->result_count - 1), &value);
    return trouble;
}

const char *irl_mlir_skim_name(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct irl_mlir_eras *eras = irl_mlir_eras(mlir);
    const struct irl_mlir_op_form *form = NULL;
    if (eras->op_forms.count)
        form =
            irl_table_get(&eras->op_forms, read_unchecked(mlir, address, &(struct irl_mlir_op){0}));
    return form && form->copy == mlir->copy ? form->name : irl_mlir_op_name(viewer, address);
}

const struct irl_mlir_op_form *irl_mlir_skim_op(struct irl_mlir *mlir, uint64_t address,
                                                struct irl_mlir_op *ret, const char **trouble)
{
    struct irl_mlir_eras *eras = mlir->eras;
    struct irl_mlir_op_form *form =
        irl_table_get(&eras->op_forms, read_unchecked(mlir, address, ret));
    if (form && form->copy == mlir->copy)
        return form;
    *trouble = check_op(mlir, address, ret);
    if (*trouble)
        return NULL;
    form = form ? form : IRL_NEW(&eras->arena, struct irl_mlir_op_form);
    *form = (struct irl_mlir_op_form){lasting_name(mlir, ret->name->text),
                                      irl_hash_text(ret->name->text), mlir->copy};
    uint64_t key = read_unchecked(mlir, address, &(struct irl_mlir_op){0});
    if (key)
        irl_table_put(&eras->op_forms, key, form);
    return form;
}

// ---- Properties ----

static struct irl_mlir_properties *list_properties(struct irl_mlir *mlir, struct irl_arena *arena,
                                                   const struct irl_mlir_op *op, bool *is_by_code)
{
    struct irl_mlir_properties *properties = IRL_NEW(arena, struct irl_mlir_properties);
    uint64_t whole = irl_mlir_unregistered_properties(mlir, op);
    *is_by_code = true;
    if (whole) {
        IRL_PUSH(arena, &properties->entries, {.attribute = whole});
        return properties;
    }
    irl_mlir_entries entries = {0};
    *is_by_code = irl_mlir_add_properties(mlir, op, mlir->arena, &entries);
    properties->entries.at = irl_arena_alloc(arena, entries.count * sizeof *entries.at);
    IRL_EACH(entry, &entries) {
        properties->entries.at[properties->entries.count++] =
            (struct irl_mlir_entry){lasting_name(mlir, entry->name), entry->attribute,
                                    irl_arena_strdup(arena, entry->text)};
        properties->names = irl_hash(properties->names, entry->name, strlen(entry->name));
    }
    return properties;
}

const struct irl_mlir_properties *irl_mlir_properties_of(struct irl_mlir *mlir,
                                                         const struct irl_mlir_op *op)
{
    struct irl_mlir_eras *eras = mlir->eras;
    uint64_t words[PROPERTY_WORDS];
    size_t size = irl_read_some(mlir->stop, op->properties.start, words,
                                IRL_MIN(op->properties.count, sizeof words));
    uint64_t key = irl_hash(irl_mlir_get(mlir, op->address, OP_NAME), words, size);
    struct irl_mlir_properties *properties = irl_table_get(&eras->properties, key);
    if (properties)
        return properties;
    struct irl_mlir_op named = *op;
    named.name = irl_mlir_read_name(mlir, irl_mlir_get(mlir, op->address, OP_NAME));
    if (!named.name)
        return IRL_NEW(mlir->arena, struct irl_mlir_properties);
    bool has_pointers = false, is_by_code;
    for (size_t i = 0; i < size / IRL_MLIR_WORD; i++)
        has_pointers |= irl_mlir_points_to_data(mlir, words[i]);
    properties =
        list_properties(mlir, has_pointers ? mlir->arena : &eras->arena, &named, &is_by_code);
    if (!is_by_code) {
        properties->unread = irl_hash(0, words, size);
        properties->has_unread_pointers = has_pointers;
    }
    if (!has_pointers && !irl_interrupted())
        irl_table_put(&eras->properties, key, properties);
    return properties;
}
