// What live objects show of OperationName::Impl, and reading the name of an op.
#include "memory.h"

enum { NAME_REACH = 160 };

static const char *text_at(struct irl_mlir *mlir, uint64_t address)
{
    return irl_mlir_string(mlir, irl_mlir_word(mlir, address));
}

static bool holds_text(struct irl_mlir *mlir, uint64_t name, uint64_t offset)
{
    return text_at(mlir, name + offset);
}

static bool names_its_dialect(struct irl_mlir *mlir, uint64_t name)
{
    if (!irl_mlir_has_vtable(mlir, name))
        return false;
    for (uint64_t offset = IRL_MLIR_WORD; offset <= DIALECT_REACH; offset += IRL_MLIR_WORD)
        if (irl_mlir_belongs_to(mlir, text_at(mlir, name + offset),
                                irl_mlir_find_dialect(mlir, name)))
            return true;
    return false;
}

// Unused room in the table of interfaces may hold any stale array, so another place than the usual
// one counts only for a module, whose first attribute is known.
static bool holds_attribute_names(struct irl_mlir *mlir, uint64_t name, uint64_t offset)
{
    struct irl_mlir_span names = irl_mlir_span_at(mlir, name + offset);
    if (!names.count || names.count > UINT8_MAX ||
        !text_at(mlir, names.start + (names.count - 1) * IRL_MLIR_WORD))
        return false;
    return offset == irl_mlir_offset(mlir, NAME_ATTRIBUTES) ||
           irl_equal(text_at(mlir, names.start), "sym_name");
}

static bool lacks_attribute_names(struct irl_mlir *mlir, uint64_t name,
                                  const struct irl_mlir_fact *fact)
{
    return !irl_mlir_span_at(mlir, name + irl_mlir_offset(mlir, fact->field)).count &&
           !irl_mlir_shows(mlir, name, fact);
}

static const struct irl_mlir_fact name_facts[] = {
    {NAME_TEXT, IRL_MLIR_U64("OperationName::Impl", "name", DIALECT_REACH), 8, holds_text},
    {NAME_ATTRIBUTES, IRL_MLIR_U64("OperationName::Impl", "attributeNames", NAME_REACH), 96,
     holds_attribute_names, lacks_attribute_names, .after = NAME_TEXT},
};

const struct irl_mlir_facts irl_mlir_name_facts = {"op name", names_its_dialect, name_facts,
                                                   IRL_COUNT(name_facts)};

const struct irl_mlir_name *irl_mlir_read_name(struct irl_mlir *mlir, uint64_t address)
{
    if (!address || address % IRL_MLIR_WORD)
        return NULL;
    struct irl_mlir_name *name = irl_table_get(&mlir->names, address);
    if (name) {
        mlir->copy = name->copy;
        return name;
    }
    // A location starts with a string too, and must not be taken to show where an op has its name.
    if (!irl_mlir_slot(mlir, OP_NAME)->described && !irl_mlir_has_vtable(mlir, address))
        return NULL;
    // The first reading tells which copy of MLIR it is from.
    irl_mlir_string(mlir, irl_mlir_get(mlir, address, NAME_TEXT));
    if (irl_mlir_misfit(mlir, &irl_mlir_name_facts, address) == NAME_TEXT)
        return NULL;
    const char *text = irl_mlir_string(mlir, irl_mlir_get(mlir, address, NAME_TEXT));
    if (!text)
        return NULL;
    name = IRL_NEW(mlir->arena, struct irl_mlir_name);
    *name = (struct irl_mlir_name){text, address, mlir->copy};
    irl_table_put(&mlir->names, address, name);
    return name;
}
