// What live objects show of the classes that name a kind: Dialect, AbstractType and
// AbstractAttribute.
#include "memory.h"

enum { IDENTIFIER_LIMIT = 200, ABSTRACT_REACH = 248 };

const char *irl_mlir_identifier_at(struct irl_mlir *mlir, uint64_t address)
{
    uint64_t length = irl_mlir_word(mlir, address + IRL_MLIR_WORD);
    const char *name =
        length && length <= IDENTIFIER_LIMIT ? irl_mlir_name_at(mlir, address) : NULL;
    for (const char *c = name; c && *c; c++)
        if (*c <= ' ' || *c > '~')
            return NULL;
    return name;
}

bool irl_mlir_has_vtable(struct irl_mlir *mlir, uint64_t object)
{
    return object && irl_modules_at(mlir->stop->modules, irl_mlir_word(mlir, object));
}

// ---- Dialects ----

static bool holds_dialect_name(struct irl_mlir *mlir, uint64_t dialect, uint64_t offset)
{
    return irl_mlir_identifier_at(mlir, dialect + offset);
}

// By any layout.
static const char *dialect_name(struct irl_mlir *mlir, uint64_t dialect)
{
    const char *name = NULL;
    if (irl_mlir_has_vtable(mlir, dialect))
        for (uint64_t at = IRL_MLIR_WORD; !name && at <= DIALECT_REACH; at += IRL_MLIR_WORD)
            name = irl_mlir_identifier_at(mlir, dialect + at);
    return name;
}

static bool is_builtin_dialect(struct irl_mlir *mlir, uint64_t dialect)
{
    return irl_equal(dialect_name(mlir, dialect), "builtin");
}

static const struct irl_mlir_fact dialect_facts[] = {
    {DIALECT_NAME, IRL_MLIR_U64("Dialect", "name", DIALECT_REACH), 8, holds_dialect_name},
};

const struct irl_mlir_facts irl_mlir_dialect_facts = {"dialect", is_builtin_dialect, dialect_facts,
                                                      IRL_COUNT(dialect_facts)};

bool irl_mlir_belongs_to(struct irl_mlir *mlir, const char *name, uint64_t dialect)
{
    const char *prefix = name ? dialect_name(mlir, dialect) : NULL;
    return prefix && irl_starts_with(name, prefix) && name[strlen(prefix)] == '.';
}

// ---- The kinds of types and attributes ----

static bool holds_dialect(struct irl_mlir *mlir, uint64_t object, uint64_t offset)
{
    return dialect_name(mlir, irl_mlir_word(mlir, object + offset));
}

uint64_t irl_mlir_find_dialect(struct irl_mlir *mlir, uint64_t abstract)
{
    for (uint64_t offset = 0; offset <= DIALECT_REACH; offset += IRL_MLIR_WORD)
        if (holds_dialect(mlir, abstract, offset))
            return irl_mlir_word(mlir, abstract + offset);
    return 0;
}

// A kind's name need not start with its dialect's, but only one that does is proof.
static bool has_own_name_at(struct irl_mlir *mlir, uint64_t abstract, uint64_t offset)
{
    const char *name = irl_mlir_identifier_at(mlir, abstract + offset);
    return name && irl_mlir_belongs_to(mlir, name, irl_mlir_find_dialect(mlir, abstract));
}

static bool has_own_name(struct irl_mlir *mlir, uint64_t abstract)
{
    for (uint64_t offset = 0; offset <= ABSTRACT_REACH; offset += IRL_MLIR_WORD)
        if (has_own_name_at(mlir, abstract, offset))
            return true;
    return false;
}

// Nothing shows where an abstract starts, so a stray pointer to just before one would pass for one
// with more members. Hence the dialect has to come first, unless debug info says otherwise.
static bool is_type_witness(struct irl_mlir *mlir, uint64_t abstract)
{
    return holds_dialect(mlir, abstract, irl_mlir_offset(mlir, TYPE_DIALECT)) &&
           has_own_name(mlir, abstract);
}

static bool is_attribute_witness(struct irl_mlir *mlir, uint64_t abstract)
{
    return holds_dialect(mlir, abstract, irl_mlir_offset(mlir, ATTRIBUTE_DIALECT)) &&
           has_own_name(mlir, abstract);
}

static bool holds_type_name(struct irl_mlir *mlir, uint64_t abstract, uint64_t offset)
{
    if (offset == irl_mlir_offset(mlir, TYPE_NAME))
        return irl_mlir_identifier_at(mlir, abstract + offset);
    return has_own_name_at(mlir, abstract, offset);
}

static bool holds_attribute_name(struct irl_mlir *mlir, uint64_t abstract, uint64_t offset)
{
    if (offset == irl_mlir_offset(mlir, ATTRIBUTE_NAME))
        return irl_mlir_identifier_at(mlir, abstract + offset);
    return has_own_name_at(mlir, abstract, offset);
}

// A TypeID serves only to look up a symbol, and a wrong word has none of the right form. The table
// of a kind's interfaces has TypeIDs too, so no other place is tried.
static bool holds_id(struct irl_mlir *mlir, uint64_t abstract, uint64_t offset)
{
    return irl_mlir_class_of_id(mlir, irl_mlir_word(mlir, abstract + offset));
}

static const struct irl_mlir_fact type_facts[] = {
    {TYPE_DIALECT, IRL_MLIR_U64("AbstractType", "dialect", DIALECT_REACH), 0, holds_dialect},
    {TYPE_NAME, IRL_MLIR_U64("AbstractType", "name", ABSTRACT_REACH), 144, holds_type_name},
    {TYPE_ID, IRL_MLIR_U64("AbstractType", "typeID", ABSTRACT_REACH), 136, holds_id,
     irl_mlir_is_tested_by_use, .after = TYPE_NAME, .only_usual = true},
};

static const struct irl_mlir_fact attribute_facts[] = {
    {ATTRIBUTE_DIALECT, IRL_MLIR_U64("AbstractAttribute", "dialect", DIALECT_REACH), 0,
     holds_dialect},
    {ATTRIBUTE_NAME, IRL_MLIR_U64("AbstractAttribute", "name", ABSTRACT_REACH), 144,
     holds_attribute_name},
    {ATTRIBUTE_ID, IRL_MLIR_U64("AbstractAttribute", "typeID", ABSTRACT_REACH), 136, holds_id,
     irl_mlir_is_tested_by_use, .after = ATTRIBUTE_NAME, .only_usual = true},
};

const struct irl_mlir_facts irl_mlir_type_facts = {"type", is_type_witness, type_facts,
                                                   IRL_COUNT(type_facts)};
const struct irl_mlir_facts irl_mlir_attribute_facts = {
    "attribute", is_attribute_witness, attribute_facts, IRL_COUNT(attribute_facts)};
