// What a value or a type is, and what it is joined to.
#include "ir.h"

#include <ctype.h>

enum { WORD = 8, ARGUMENT_SIZE = 40, ARGUMENT_LIMIT = 1 << 20 };

/** A type is in its context's own memory or allocator, and the context is one pointer. */
const char *irl_ll_type_kind(struct irl_viewer *viewer, uint64_t type)
{
    uint64_t impl = 0, id = irl_ll_get(viewer, type, LL_TYPE_ID);
    uint64_t context = type % WORD ? 0 : irl_ll_get(viewer, type, LL_TYPE_CONTEXT);
    uint64_t parts = irl_ll_get(viewer, type, LL_PART_COUNT);
    bool sound = context && context % WORD == 0 && irl_read_word(viewer->stop, context, &impl) &&
                 impl % WORD == 0 && irl_is_readable(viewer->stop, impl) && id < IRL_LL_ID_LIMIT &&
                 (!parts || irl_ll_get(viewer, irl_ll_type_part(viewer, type, parts - 1),
                                       LL_TYPE_CONTEXT) == context);
    return sound ? irl_ll_layout(viewer)->types[id] : NULL;
}

uint64_t irl_ll_type_part(struct irl_viewer *viewer, uint64_t type, uint64_t index)
{
    uint64_t part = 0;
    if (index < irl_ll_get(viewer, type, LL_PART_COUNT))
        irl_read_word(viewer->stop, irl_ll_get(viewer, type, LL_PARTS) + index * WORD, &part);
    return part;
}

static const char *read_kind(struct irl_viewer *viewer, uint64_t value)
{
    const struct irl_ll_layout *layout = irl_ll_layout(viewer);
    uint64_t id = irl_ll_get(viewer, value, LL_ID), use = irl_ll_get(viewer, value, LL_USES);
    uint64_t used = 0;
    if (value % WORD || id >= IRL_LL_ID_LIMIT ||
        !irl_ll_type_kind(viewer, irl_ll_get(viewer, value, LL_TYPE)) ||
        (use && (!irl_read_word(viewer->stop, use, &used) || used != value)))
        return NULL;
    if (id < layout->first_instruction)
        return layout->values[id];
    bool exists = !layout->opcodes[0] || layout->opcodes[id - layout->first_instruction];
    return id > layout->first_instruction && exists ? "Instruction" : NULL;
}

const char *irl_ll_kind(struct irl_viewer *viewer, uint64_t value)
{
    struct irl_llvm *llvm = irl_llvm_state(viewer);
    const struct irl_stop *stop = viewer->stop;
    struct irl_llvm_recent *recent = &llvm->recent[value % IRL_COUNT(llvm->recent)];
    if (!recent->kind || recent->value != value || recent->serial != stop->serial ||
        recent->changes != stop->changes)
        *recent =
            (struct irl_llvm_recent){value, stop->serial, stop->changes, read_kind(viewer, value)};
    return recent->kind;
}

bool irl_ll_is(struct irl_viewer *viewer, uint64_t value, const char *kind)
{
    return irl_equal(irl_ll_kind(viewer, value), kind);
}

bool irl_ll_is_global(struct irl_viewer *viewer, uint64_t value)
{
    const char *kind = irl_ll_kind(viewer, value);
    return irl_equal(kind, "Function") || irl_starts_with(kind, "Global");
}

bool irl_ll_is_void(struct irl_viewer *viewer, uint64_t value)
{
    return irl_equal(irl_ll_type_kind(viewer, irl_ll_get(viewer, value, LL_TYPE)), "Void");
}

const char *irl_ll_opcode(struct irl_viewer *viewer, uint64_t value)
{
    const struct irl_ll_layout *layout = irl_ll_layout(viewer);
    const char *kind = irl_ll_kind(viewer, value);
    uint64_t number;
    if (irl_equal(kind, "Instruction"))
        number = irl_ll_get(viewer, value, LL_ID) - layout->first_instruction;
    else if (irl_equal(kind, "ConstantExpr"))
        number = irl_ll_get(viewer, value, LL_DATA);
    else
        return NULL;
    return number < IRL_LL_ID_LIMIT && layout->opcodes[number]
               ? layout->opcodes[number]
               : irl_arena_format(viewer->arena, "<opcode %" PRIu64 ">", number);
}

const char *irl_ll_mnemonic(struct irl_arena *arena, const char *opcode)
{
    if (irl_equal(opcode, "VAArg"))
        return "va_arg";
    if (irl_equal(opcode, "AtomicCmpXchg"))
        return "cmpxchg";
    char *text = irl_arena_strdup(arena, opcode);
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text;
}

bool irl_ll_is_binary(const char *opcode)
{
    return irl_among(opcode, "Add FAdd Sub FSub Mul FMul UDiv SDiv FDiv URem SRem FRem Shl LShr "
                             "AShr And Or Xor");
}

uint64_t irl_ll_parent(struct irl_viewer *viewer, uint64_t value)
{
    const char *kind = irl_ll_kind(viewer, value);
    if (irl_equal(kind, "Instruction"))
        return irl_ll_get(viewer, value, LL_INSTRUCTION_PARENT);
    if (irl_equal(kind, "BasicBlock"))
        return irl_ll_get(viewer, value, LL_BLOCK_PARENT);
    if (irl_equal(kind, "Argument"))
        return irl_ll_get(viewer, value, LL_ARGUMENT_PARENT);
    return irl_ll_is_global(viewer, value) ? irl_ll_get(viewer, value, LL_GLOBAL_PARENT) : 0;
}

// Operands lie just before their user, unless their number can change: then a pointer does.
uint64_t irl_ll_use(struct irl_viewer *viewer, uint64_t user, uint64_t index)
{
    uint64_t first = user - irl_ll_get(viewer, user, LL_OPERAND_COUNT) * IRL_LL_USE_SIZE;
    if (irl_ll_get(viewer, user, LL_HUNG_OFF))
        irl_read_word(viewer->stop, user - WORD, &first);
    return first + index * IRL_LL_USE_SIZE;
}

uint64_t irl_ll_operand(struct irl_viewer *viewer, uint64_t user, uint64_t index)
{
    uint64_t operand = 0;
    if (index < irl_ll_get(viewer, user, LL_OPERAND_COUNT))
        irl_read_word(viewer->stop, irl_ll_use(viewer, user, index), &operand);
    return operand;
}

// A function makes its arguments when they are first asked for.
irl_addresses irl_ll_arguments(struct irl_viewer *viewer, uint64_t function)
{
    irl_addresses arguments = {0};
    uint64_t first = irl_ll_get(viewer, function, LL_ARGUMENTS);
    uint64_t count = first ? irl_ll_get(viewer, function, LL_ARGUMENT_COUNT) : 0;
    uint64_t size = irl_type_size(irl_ll_class(viewer, "Argument"));
    uint64_t type = irl_ll_get(viewer, function, LL_VALUE_TYPE);
    uint64_t parts = irl_ll_type_kind(viewer, type) ? irl_ll_get(viewer, type, LL_PART_COUNT) : 0;
    for (uint64_t i = 0; i < IRL_MIN(count, ARGUMENT_LIMIT) && i + 1 < parts; i++)
        IRL_PUSH(viewer->arena, &arguments, first + i * (size ? size : ARGUMENT_SIZE));
    return arguments;
}

const struct irl_node *irl_ll_string(struct irl_viewer *viewer, uint64_t object,
                                     enum irl_ll_member member)
{
    struct irl_value string = irl_llvm_std_string(viewer, object + irl_ll_offset(viewer, member));
    return irl_open(viewer, &string);
}
