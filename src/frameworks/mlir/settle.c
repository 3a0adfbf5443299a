// Settling where the members of MLIR's classes are, for each copy of MLIR in the process.
#include "memory.h"

// What is still unsettled keeps its usual distance from the member that it comes after.
static void move_followers(struct irl_mlir_copy *copy, const struct irl_mlir_slot *moved)
{
    for (enum irl_mlir_field field = NO_FIELD + 1; field < IRL_MLIR_FIELD_COUNT; field++) {
        struct irl_mlir_slot *slot = &copy->slots[field];
        if (!slot->settled && slot->fact->after == moved->fact->field) {
            slot->offset = slot->fact->usual + moved->offset - moved->fact->usual;
            move_followers(copy, slot);
        }
    }
}

// What a check is given beside the witness.
struct attempt {
    struct irl_mlir *mlir;
    bool usual_holds;
};

static bool settle(struct irl_mlir *mlir, const struct irl_mlir_fact *fact, struct irl_type *class,
                   uint64_t witness, bool usual_holds)
{
    struct irl_mlir_copy *copy = mlir->copy;
    if (!copy->findings)
        copy->findings = irl_findings_of(mlir->viewer->views, "MLIR", (uintptr_t)copy->module);
    struct attempt attempt = {mlir, usual_holds};
    struct irl_probe probe = {mlir->viewer, mlir->stop, &fact->fact, witness, &attempt};
    struct irl_finding finding = irl_fact_settle(copy->findings, &probe, class);
    if (!finding.source)
        return false;
    struct irl_mlir_slot *slot = &copy->slots[fact->field];
    *slot =
        (struct irl_mlir_slot){fact, finding.value, finding.first_bit, finding.bits, true, true};
    slot->described = class != NULL;
    if (irl_finding_has_value(&finding))
        move_followers(copy, slot);
    return true;
}

// Bytes that happen to look right are common in padding and in the next allocation, so the usual
// place wins over any other that holds too. But a small count is easily matched by a new member.
bool irl_mlir_confirms(const struct irl_probe *probe, uint64_t candidate)
{
    const struct attempt *attempt = probe->context;
    const struct irl_mlir_fact *fact = IRL_CONTAINER(probe->fact, struct irl_mlir_fact, fact);
    bool is_count = fact->fact.bits && fact->fact.bits < 64 && !fact->only_usual;
    if (attempt->usual_holds && !is_count)
        return candidate == irl_mlir_offset(attempt->mlir, fact->field);
    return !fact->only_usual && fact->holds(attempt->mlir, probe->witness, candidate);
}

static bool has_another_copy(struct irl_mlir *mlir, struct irl_module *module)
{
    struct irl_module *home = mlir->copy->module;
    return home && module != home && irl_module_object(module, "_ZTVN4mlir14BuiltinDialectE");
}

uint64_t irl_mlir_function(struct irl_mlir *mlir, const char *symbol)
{
    uint64_t key = irl_hash_text(symbol) + (uintptr_t)mlir->copy;
    uint64_t *address = irl_table_get(&mlir->functions, key);
    if (address)
        return *address;
    address = IRL_NEW(&mlir->viewer->views->arena, uint64_t);
    irl_table_put(&mlir->functions, key, address);
    IRL_EACH(module, &mlir->stop->modules->loaded) {
        uint64_t found = irl_module_function(*module, symbol);
        if (found && !has_another_copy(mlir, *module))
            return *address = found;
    }
    return 0;
}

// MLIR 16 has no properties, which leaves more bits to the count of regions, and kinds have names
// only from 18. Any other member that is missing has been renamed, and is looked for.
static bool may_lack(struct irl_mlir *mlir, enum irl_mlir_field field)
{
    enum { REGION_BITS_WITHOUT_PROPERTIES = 31 };
    if (field == OP_PROPERTIES)
        return irl_mlir_slot(mlir, OP_REGIONS)->bits == REGION_BITS_WITHOUT_PROPERTIES;
    return field == TYPE_NAME || field == ATTRIBUTE_NAME;
}

static void look_up(struct irl_mlir *mlir, struct irl_mlir_slot *slot)
{
    const struct irl_mlir_fact *fact = slot->fact;
    struct irl_type *class = irl_mlir_described(mlir, fact->fact.class_name, NULL);
    slot->looked_up = !irl_interrupted();
    if (!class || has_another_copy(mlir, class->module))
        return;
    enum irl_fact_source source = irl_fact_described(&fact->fact, class).source;
    if (source == IRL_FACT_DESCRIBED || (source == IRL_FACT_ABSENT && may_lack(mlir, fact->field)))
        settle(mlir, fact, class, 0, false);
}

const struct irl_mlir_slot *irl_mlir_slot(struct irl_mlir *mlir, enum irl_mlir_field field)
{
    struct irl_mlir_slot *slot = &mlir->copy->slots[field];
    if (!slot->looked_up)
        look_up(mlir, slot);
    return slot;
}

bool irl_mlir_shows(struct irl_mlir *mlir, uint64_t object, const struct irl_mlir_fact *fact)
{
    struct irl_candidates range = fact->fact.candidates;
    for (uint64_t offset = range.first; offset <= range.last; offset += range.step)
        if (fact->holds(mlir, object, offset))
            return true;
    return false;
}

bool irl_mlir_is_zero(struct irl_mlir *mlir, uint64_t object, const struct irl_mlir_fact *fact)
{
    return !irl_mlir_get(mlir, object, fact->field) && !irl_mlir_shows(mlir, object, fact);
}

bool irl_mlir_is_tested_by_use(struct irl_mlir *mlir, uint64_t object,
                               const struct irl_mlir_fact *fact)
{
    (void)mlir, (void)object, (void)fact;
    return true;
}

static bool bears_out(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                      const struct irl_mlir_fact *fact, uint64_t object)
{
    if (irl_mlir_is_settled(mlir, fact->field))
        return true;
    bool usual_holds = fact->holds && fact->holds(mlir, object, irl_mlir_offset(mlir, fact->field));
    if (!usual_holds && fact->is_moot && fact->is_moot(mlir, object, fact))
        return true;
    if (!facts->is_witness(mlir, object))
        return usual_holds;
    return settle(mlir, fact, NULL, object, usual_holds) || usual_holds;
}

enum irl_mlir_field irl_mlir_misfit(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                                    uint64_t object)
{
    for (size_t i = 0; i < facts->count; i++)
        if (!bears_out(mlir, facts, &facts->facts[i], object))
            return facts->facts[i].field;
    return NO_FIELD;
}

const char *irl_mlir_refusal(struct irl_mlir *mlir, const struct irl_mlir_facts *facts,
                             uint64_t object, enum irl_mlir_field field)
{
    const struct irl_mlir_slot *slot = irl_mlir_slot(mlir, field);
    if (slot->settled || !irl_is_readable(mlir->stop, object))
        return irl_mlir_none_at(mlir, facts->noun, object);
    // Objects are known by their types and names. If not even those read, garbage is no likelier.
    if (facts->is_witness(mlir, object) || !irl_mlir_reads_kinds(mlir))
        return irl_unknown_layout(mlir->stop, &slot->fact->fact);
    return irl_invalid(mlir->stop, "no %s at 0x%" PRIx64 ", or an unknown layout: %s", facts->noun,
                       object, irl_fact_name(mlir->arena, &slot->fact->fact));
}

uint64_t irl_mlir_get(struct irl_mlir *mlir, uint64_t object, enum irl_mlir_field field)
{
    const struct irl_mlir_slot *slot = irl_mlir_slot(mlir, field);
    uint64_t number = 0;
    if (object && slot->bits)
        irl_read_bits(mlir->stop, object + slot->offset, slot->first_bit, slot->bits, &number);
    return number;
}

unsigned irl_mlir_occurrences(struct irl_mlir *mlir, uint64_t word, uint64_t object, uint64_t size)
{
    unsigned count = 0;
    for (uint64_t offset = 0; object && offset < size; offset += IRL_MLIR_WORD)
        count += irl_mlir_untagged(irl_mlir_word(mlir, object + offset)) == word;
    return count;
}
