// What a value or a type is, and what it is joined to.
#include "ir.h"

#include <ctype.h>

enum { WORD = 8, USE_SIZE = sizeof(struct irl_ll_use) };

// A context is one pointer, to an object that holds the common types.
bool irl_ll_is_context(struct irl_ll *ll, uint64_t context)
{
    if (!context || context % WORD)
        return false;
    if (context == ll->context)
        return true;
    uint64_t impl = irl_ll_word(ll, context), i32 = impl + ll->study->i32_at;
    if (impl % WORD || !irl_is_readable(ll->stop, impl))
        return false;
    if (ll->study->i32_at && (irl_ll_get(ll, i32, LL_TYPE_CONTEXT) != context ||
                              irl_ll_get(ll, i32, LL_TYPE_ID) != ll->study->i32_id ||
                              irl_ll_get(ll, i32, LL_TYPE_DATA) != 32))
        return false;
    ll->context = context;
    return true;
}

bool irl_ll_is_type(struct irl_ll *ll, uint64_t type)
{
    uint64_t context = irl_ll_get(ll, type, LL_TYPE_CONTEXT);
    if (type % WORD || !irl_ll_is_context(ll, context))
        return false;
    uint64_t parts = irl_ll_get(ll, type, LL_PART_COUNT);
    return !parts ||
           irl_ll_get(ll, irl_ll_type_part(ll, type, parts - 1), LL_TYPE_CONTEXT) == context;
}

const char *irl_ll_type_kind(struct irl_ll *ll, uint64_t type)
{
    if (!irl_ll_is_type(ll, type))
        return NULL;
    const char *kind = ll->study->types[irl_ll_get(ll, type, LL_TYPE_ID) % IRL_LL_ID_LIMIT];
    if (!kind)
        irl_ll_doubt(ll, LL_TYPE_IDS);
    return kind;
}

uint64_t irl_ll_scalar_type(struct irl_ll *ll, uint64_t type)
{
    if (irl_ends_with(irl_ll_type_kind(ll, type), "Vector"))
        return irl_ll_type_part(ll, type, 0);
    return type;
}

const struct irl_float_format *irl_ll_float_format(struct irl_ll *ll, uint64_t type)
{
    static const char *const formats[][2] = {
        {"Half", "f16"},     {"BFloat", "bf16"}, {"Float", "f32"},          {"Double", "f64"},
        {"X86_FP80", "f80"}, {"FP128", "f128"},  {"PPC_FP128", "ppc_fp128"}};
    const char *kind = irl_ll_type_kind(ll, type);
    for (size_t i = 0; i < IRL_COUNT(formats); i++)
        if (irl_equal(formats[i][0], kind))
            return irl_float_format_named(formats[i][1]);
    return NULL;
}

uint64_t irl_ll_type_part(struct irl_ll *ll, uint64_t type, uint64_t index)
{
    uint64_t part = 0;
    if (index < irl_ll_get(ll, type, LL_PART_COUNT))
        irl_read_word(ll->stop, irl_ll_get(ll, type, LL_PARTS) + index * WORD, &part);
    return part;
}

bool irl_ll_is_value(struct irl_ll *ll, uint64_t value)
{
    if (value % WORD || !irl_ll_is_type(ll, irl_ll_get(ll, value, LL_TYPE)))
        return false;
    uint64_t use = irl_ll_get(ll, value, LL_USES);
    return !use || (use % WORD == 0 && irl_is_readable(ll->stop, use));
}

static bool is_past_opcodes(const struct irl_ll_study *study, uint64_t number)
{
    while (number < IRL_LL_ID_LIMIT && !study->opcodes[number])
        number++;
    return study->opcodes_complete && number >= IRL_LL_ID_LIMIT;
}

static const char *read_kind(struct irl_ll *ll, uint64_t value)
{
    const struct irl_ll_study *study = ll->study;
    if (!irl_ll_is_value(ll, value))
        return NULL;
    uint64_t id = irl_ll_get(ll, value, LL_ID) % IRL_LL_ID_LIMIT;
    if (study->first_instruction && id >= study->first_instruction) {
        uint64_t opcode = id - study->first_instruction;
        return opcode && !is_past_opcodes(study, opcode) ? "Instruction" : NULL;
    }
    if (!study->values[id])
        irl_ll_doubt(ll, LL_VALUE_IDS);
    return study->values[id];
}

const char *irl_ll_kind(struct irl_ll *ll, uint64_t value)
{
    struct irl_llvm *llvm = irl_llvm_state(ll->viewer);
    const struct irl_stop *stop = ll->stop;
    struct irl_llvm_recent *recent = &llvm->recent[value % IRL_COUNT(llvm->recent)];
    if (recent->kind && recent->value == value && recent->serial == stop->serial &&
        recent->changes == stop->changes && recent->copy == ll->copy)
        return recent->kind;
    const char *kind = read_kind(ll, value);
    if (!ll->unsettled)
        *recent = (struct irl_llvm_recent){value, stop->serial, stop->changes, ll->copy, kind};
    return kind;
}

bool irl_ll_is(struct irl_ll *ll, uint64_t value, const char *kind)
{
    return irl_equal(irl_ll_kind(ll, value), kind);
}

bool irl_ll_is_global(struct irl_ll *ll, uint64_t value)
{
    const char *kind = irl_ll_kind(ll, value);
    return irl_equal(kind, "Function") || irl_starts_with(kind, "Global");
}

bool irl_ll_is_void(struct irl_ll *ll, uint64_t value)
{
    uint64_t type = irl_ll_get(ll, value, LL_TYPE);
    if (!irl_ll_is_type(ll, type))
        return false;
    const char *kind = ll->study->types[irl_ll_get(ll, type, LL_TYPE_ID) % IRL_LL_ID_LIMIT];
    if (!kind && irl_ll_number_of(ll->study->types, "Void") < 0)
        irl_ll_doubt(ll, LL_TYPE_IDS);
    return irl_equal(kind, "Void");
}

const char *irl_ll_opcode(struct irl_ll *ll, uint64_t value)
{
    const char *kind = irl_ll_kind(ll, value);
    uint64_t number;
    if (irl_equal(kind, "Instruction"))
        number = irl_ll_get(ll, value, LL_ID) - ll->study->first_instruction;
    else if (irl_equal(kind, "ConstantExpr"))
        number = irl_ll_get(ll, value, LL_DATA);
    else
        return NULL;
    if (number < IRL_LL_ID_LIMIT && ll->study->opcodes[number])
        return ll->study->opcodes[number];
    irl_ll_doubt(ll, LL_OPCODES);
    return "";
}

uint64_t irl_ll_parent(struct irl_ll *ll, uint64_t value)
{
    const char *kind = irl_ll_kind(ll, value);
    if (irl_equal(kind, "Instruction"))
        return irl_ll_get(ll, value, LL_INSTRUCTION_PARENT);
    if (irl_equal(kind, "BasicBlock"))
        return irl_ll_get(ll, value, LL_BLOCK_PARENT);
    if (irl_equal(kind, "Argument"))
        return irl_ll_get(ll, value, LL_ARGUMENT_PARENT);
    return irl_ll_is_global(ll, value) ? irl_ll_get(ll, value, LL_GLOBAL_PARENT) : 0;
}

static uint64_t user_of(struct irl_ll *ll, uint64_t use)
{
    return irl_ll_word(ll, use + offsetof(struct irl_ll_use, user));
}

// Operands lie just before their user, unless their number can change: then a pointer does.
static uint64_t first_use(struct irl_ll *ll, uint64_t user, uint64_t count)
{
    if (user_of(ll, user - USE_SIZE) == user)
        return user - count * USE_SIZE;
    return irl_ll_word(ll, user - WORD);
}

uint64_t irl_ll_operand_count(struct irl_ll *ll, uint64_t user)
{
    uint64_t count = irl_ll_get(ll, user, LL_OPERAND_COUNT), first = first_use(ll, user, count);
    if (count && !irl_ll_need(ll, LL_USE_MEMBERS))
        return 0;
    if (!count ||
        (user_of(ll, first) == user && user_of(ll, first + (count - 1) * USE_SIZE) == user))
        return count;
    irl_ll_doubt(ll, LL_USE_MEMBERS);
    return 0;
}

uint64_t irl_ll_use(struct irl_ll *ll, uint64_t user, uint64_t index)
{
    return first_use(ll, user, irl_ll_get(ll, user, LL_OPERAND_COUNT)) + index * USE_SIZE;
}

uint64_t irl_ll_after_uses(struct irl_ll *ll, uint64_t user)
{
    uint64_t use = irl_ll_use(ll, user, irl_ll_operand_count(ll, user));
    while (user_of(ll, use) == user && !irl_interrupted())
        use += USE_SIZE;
    return use;
}

uint64_t irl_ll_operand(struct irl_ll *ll, uint64_t user, uint64_t index)
{
    if (index >= irl_ll_operand_count(ll, user))
        return 0;
    return irl_ll_word(ll, irl_ll_use(ll, user, index) + offsetof(struct irl_ll_use, value));
}

uint64_t irl_ll_parameter_count(struct irl_ll *ll, uint64_t function)
{
    uint64_t type = irl_ll_get(ll, function, LL_VALUE_TYPE);
    uint64_t parts = irl_ll_is_type(ll, type) ? irl_ll_get(ll, type, LL_PART_COUNT) : 0;
    return parts ? parts - 1 : 0;
}

const struct irl_node *irl_ll_string(struct irl_ll *ll, uint64_t object, enum irl_ll_member member)
{
    struct irl_value string = irl_llvm_std_string(ll->viewer, irl_ll_address(ll, object, member));
    return irl_open(ll->viewer, &string);
}
