// .ll text: instructions. Attributes, calling conventions, scopes and metadata are left out.
#include "ir.h"

enum { WORD = 8, ALIGNMENT_BITS = 6, ORDERING_BITS = 3, PREDICATE_BITS = 6 };

struct instruction {
    struct irl_ll_writer *out;
    struct irl_ll *ll;
    const char *opcode;
    uint64_t at, type, data, count;
};

/** Takes the next @p count bits of an instruction's SubclassData. */
static uint64_t take(struct instruction *it, unsigned count)
{
    uint64_t bits = it->data & ((UINT64_C(1) << count) - 1);
    irl_ll_need(it->ll, LL_PACKED_BITS);
    it->data >>= count;
    return bits;
}

/** Writes name number @p index, after a space. */
static void write_choice(struct instruction *it, const char *const *names, uint64_t index,
                         enum irl_ll_topic numbering)
{
    if (names[index])
        irl_ll_write(it->out, " %s", names[index]);
    else
        irl_ll_doubt(it->ll, numbering);
}

static uint64_t operand(struct instruction *it, uint64_t index)
{
    return irl_ll_operand(it->ll, it->at, index);
}

static void write_all(struct instruction *it)
{
    irl_ll_write(it->out, it->count ? " " : "");
    irl_ll_write_operands(it->out, it->at, 0, it->count);
}

static void write_binary(struct instruction *it)
{
    irl_ll_write(it->out, " %A, %V", operand(it, 0), operand(it, 1));
}

static void write_comparison(struct instruction *it)
{
    write_choice(it, it->ll->study->predicates, take(it, PREDICATE_BITS), LL_PREDICATES);
    write_binary(it);
}

static void write_cast(struct instruction *it)
{
    irl_ll_write(it->out, " %A to %T", operand(it, 0), it->type);
}

static void write_return(struct instruction *it)
{
    irl_ll_write(it->out, it->count ? " %A" : " void", operand(it, 0));
}

// The condition comes first. Its successors were kept last to first, even for a time in a CondBr.
static void write_branch(struct instruction *it)
{
    bool in_order = irl_equal(it->opcode, "CondBr") && irl_ll_need(it->ll, LL_SUCCESSORS) &&
                    it->ll->study->successors_in_order;
    if (it->count == 3 && !in_order)
        irl_ll_write(it->out, " %A, %A, %A", operand(it, 0), operand(it, 2), operand(it, 1));
    else
        write_all(it);
}

// The cases' numbers are operands too, or else they follow the room for the operands.
static void write_switch(struct instruction *it)
{
    bool apart = irl_ll_is(it->ll, operand(it, 2), "BasicBlock");
    uint64_t numbers = apart ? irl_ll_after_uses(it->ll, it->at) : 0;
    irl_ll_write(it->out, " %A, %A [", operand(it, 0), operand(it, 1));
    for (uint64_t i = 2; i < it->count && irl_ll_has_room(it->out); i += 1 + !apart)
        irl_ll_write(it->out, "\n    %A, %A",
                     apart ? irl_ll_word(it->ll, numbers + (i - 2) * WORD) : operand(it, i),
                     operand(it, i + !apart));
    irl_ll_write(it->out, "\n  ]");
}

static void write_indirect_branch(struct instruction *it)
{
    irl_ll_write(it->out, " %A, [", operand(it, 0));
    irl_ll_write_operands(it->out, it->at, 1, it->count);
    irl_ll_write(it->out, "]");
}

static void write_phi(struct instruction *it)
{
    uint64_t blocks = it->count ? irl_ll_after_uses(it->ll, it->at) : 0;
    irl_ll_write(it->out, " %T ", it->type);
    for (uint64_t i = 0; i < it->count && irl_ll_has_room(it->out); i++)
        irl_ll_write(it->out, "%s[ %V, %V ]", i ? ", " : "", operand(it, i),
                     irl_ll_word(it->ll, blocks + i * WORD));
}

/**
 * Where the operands of a call's bundles begin, given that they stop at @p end. Before the operands
 * lies the size of a table, and before that the table, whose ranges must follow one another.
 */
static uint64_t first_bundle_operand(struct instruction *it, uint64_t end)
{
    struct {
        uint64_t tag;
        uint32_t begin, end;
    } bundle; // CallBase::BundleOpInfo
    uint64_t at = irl_ll_use(it->ll, it->at, 0) - WORD, size = irl_ll_word(it->ll, at);
    bool is_sound = size && size % sizeof bundle == 0;
    for (; is_sound && size; size -= sizeof bundle) {
        at -= sizeof bundle;
        is_sound = irl_read(it->ll->stop, at, &bundle, sizeof bundle) &&
                   irl_is_readable(it->ll->stop, bundle.tag) && bundle.end == end &&
                   bundle.begin <= end;
        end = is_sound ? bundle.begin : end;
    }
    if (!is_sound)
        irl_ll_doubt(it->ll, LL_USE_MEMBERS);
    return end;
}

/** The operands are the arguments, those of bundles, and @p last more that end with the callee. */
static void write_callee(struct instruction *it, uint64_t last)
{
    struct irl_ll *ll = it->ll;
    uint64_t type = irl_ll_get(ll, it->at, LL_CALLED_TYPE);
    uint64_t end = it->count - IRL_MIN(last, it->count), arguments = end;
    bool variadic = irl_ll_get(ll, type, LL_TYPE_DATA);
    bool has_bundles = irl_ll_get(ll, it->at, LL_HAS_BUNDLES);
    it->data = 0; // the rest is the calling convention
    if (!variadic)
        arguments = IRL_MIN(end, irl_ll_get(ll, type, LL_PART_COUNT) - 1);
    else if (has_bundles)
        arguments = first_bundle_operand(it, end);
    irl_ll_write(it->out, " %T %V(", variadic ? type : it->type, operand(it, it->count - 1));
    irl_ll_write_operands(it->out, it->at, 0, arguments);
    irl_ll_write(it->out, has_bundles ? ") [ … ]" : ")");
}

static void write_call(struct instruction *it)
{
    write_callee(it, 1);
}

static void write_invoke(struct instruction *it)
{
    write_callee(it, 3);
    irl_ll_write(it->out, "\n          to %A unwind %A", operand(it, it->count - 3),
                 operand(it, it->count - 2));
}

static void write_landing_pad(struct instruction *it)
{
    irl_ll_write(it->out, " %T%s", it->type, take(it, 1) ? "\n          cleanup" : "");
    for (uint64_t i = 0; i < it->count && irl_ll_has_room(it->out); i++) {
        uint64_t type = irl_ll_get(it->ll, operand(it, i), LL_TYPE);
        bool filters = irl_equal(irl_ll_type_kind(it->ll, type), "Array");
        irl_ll_write(it->out, "\n          %s %A", filters ? "filter" : "catch", operand(it, i));
    }
}

static void write_alignment(struct instruction *it, uint64_t logarithm)
{
    irl_ll_write(it->out, ", align %u", UINT64_C(1) << logarithm);
}

static void write_ordering(struct instruction *it, uint64_t ordering)
{
    static const char *const names[1 << ORDERING_BITS] = {
        NULL, "unordered", "monotonic", NULL, "acquire", "release", "acq_rel", "seq_cst"};
    write_choice(it, names, ordering, LL_PACKED_BITS);
}

static void write_alloca(struct instruction *it)
{
    struct irl_ll *ll = it->ll;
    uint64_t alignment = take(it, ALIGNMENT_BITS);
    uint64_t size = operand(it, 0), space = irl_ll_get(ll, it->type, LL_TYPE_DATA);
    bool single = irl_ll_is(ll, size, "ConstantInt") && irl_ll_get(ll, size, LL_NUMBER) == 1 &&
                  irl_ll_get(ll, irl_ll_get(ll, size, LL_TYPE), LL_TYPE_DATA) == 32;
    irl_ll_write_flags(it->out, take(it, 2), " inalloca swifterror");
    irl_ll_write(it->out, single ? " %T" : " %T, %A", irl_ll_get(ll, it->at, LL_ALLOCATED), size);
    write_alignment(it, alignment);
    irl_ll_write(it->out, space ? ", addrspace(%u)" : "", space);
}

static void write_access(struct instruction *it)
{
    _Static_assert(1 + ALIGNMENT_BITS == IRL_LL_ACCESS_ORDERING, "the study checks this place");
    bool is_volatile = take(it, 1);
    uint64_t alignment = take(it, ALIGNMENT_BITS), ordering = take(it, ORDERING_BITS);
    irl_ll_write(it->out, "%s%s", ordering ? " atomic" : "", is_volatile ? " volatile" : "");
    irl_ll_write(it->out, it->count == 1 ? " %T," : "", it->type);
    write_all(it);
    if (ordering)
        write_ordering(it, ordering);
    write_alignment(it, alignment);
}

static void write_fence(struct instruction *it)
{
    write_ordering(it, take(it, ORDERING_BITS));
}

static void write_exchange(struct instruction *it)
{
    bool is_volatile = take(it, 1), is_weak = take(it, 1);
    irl_ll_write(it->out, "%s%s", is_weak ? " weak" : "", is_volatile ? " volatile" : "");
    write_all(it);
    write_ordering(it, take(it, ORDERING_BITS));
    write_ordering(it, take(it, ORDERING_BITS));
    write_alignment(it, take(it, ALIGNMENT_BITS));
}

// The field for the operation is as wide as the last one needs.
static void write_update(struct instruction *it)
{
    const struct irl_ll_study *study = it->ll->study;
    bool is_volatile = take(it, 1);
    uint64_t ordering = take(it, ORDERING_BITS), operation = take(it, study->operation_bits);
    uint64_t alignment = take(it, ALIGNMENT_BITS);
    irl_ll_need(it->ll, LL_OPERATIONS);
    irl_ll_write_flags(it->out, is_volatile | take(it, 1) << 1, " volatile elementwise");
    write_choice(it, study->operations, operation, LL_OPERATIONS);
    write_all(it);
    write_ordering(it, ordering);
    write_alignment(it, alignment);
}

/** For an opcode that has no form of its own. */
static void write_other(struct instruction *it)
{
    write_all(it);
    it->data = 0;
}

static void write_address(struct instruction *it)
{
    irl_ll_write(it->out, " %T,", irl_ll_get(it->ll, it->at, LL_SOURCE));
    write_all(it);
}

static void write_next_argument(struct instruction *it)
{
    irl_ll_write(it->out, " %A, %T", operand(it, 0), it->type);
}

static void write_shuffle(struct instruction *it)
{
    write_all(it);
    irl_ll_write(it->out, ", %A", irl_ll_get(it->ll, it->at, LL_MASK));
}

static void write_indexed(struct instruction *it)
{
    struct irl_stop *stop = it->ll->stop;
    uint64_t vector[2] = {0};
    uint32_t index;
    enum irl_ll_member indices = it->count == 1 ? LL_EXTRACTED_AT : LL_INSERTED_AT;
    irl_read(stop, irl_ll_address(it->ll, it->at, indices), vector, sizeof vector);
    write_all(it);
    for (uint64_t i = 0; i < (uint32_t)vector[1] && irl_ll_has_room(it->out) &&
                         irl_read(stop, vector[0] + i * sizeof index, &index, sizeof index);
         i++)
        irl_ll_write(it->out, ", %u", (uint64_t)index);
}

void irl_ll_write_instruction(struct irl_ll_writer *out, uint64_t instruction)
{
    static const char *const tails[] = {"", "tail ", "musttail ", "notail "};
    static const struct {
        const char *opcodes;
        void (*write)(struct instruction *);
    } forms[] = {
        {"Load Store", write_access},
        {"Call", write_call},
        {"GetElementPtr", write_address},
        {"Br CondBr UncondBr", write_branch},
        {"ICmp FCmp", write_comparison},
        {"PHI", write_phi},
        {"Alloca", write_alloca},
        {"Ret", write_return},
        {"Trunc ZExt SExt FPToUI FPToSI UIToFP SIToFP FPTrunc FPExt PtrToInt PtrToAddr IntToPtr "
         "BitCast AddrSpaceCast",
         write_cast},
        {"ExtractValue InsertValue", write_indexed},
        {"Switch", write_switch},
        {"IndirectBr", write_indirect_branch},
        {"Invoke", write_invoke},
        {"LandingPad", write_landing_pad},
        {"Fence", write_fence},
        {"AtomicCmpXchg", write_exchange},
        {"AtomicRMW", write_update},
        {"VAArg", write_next_argument},
        {"ShuffleVector", write_shuffle},
    };
    struct irl_ll *ll = out->ll;
    if (!irl_ll_is(ll, instruction, "Instruction")) {
        irl_ll_write(out, "<invalid: no instruction>");
        return;
    }
    const char *opcode = irl_ll_opcode(ll, instruction);
    struct instruction it = {.out = out,
                             .ll = ll,
                             .opcode = opcode,
                             .at = instruction,
                             .type = irl_ll_get(ll, instruction, LL_TYPE),
                             .data = irl_ll_get(ll, instruction, LL_DATA),
                             .count = irl_ll_operand_count(ll, instruction)};
    irl_ll_write(out, irl_ll_is_void(ll, instruction) ? "" : "%V = ", instruction);
    irl_ll_write(out, irl_equal(opcode, "Call") ? tails[take(&it, 2)] : "");
    irl_ll_write_opcode(out, instruction);
    void (*write)(struct instruction *) = irl_ll_is_binary(opcode) ? write_binary : NULL;
    for (size_t i = 0; i < IRL_COUNT(forms) && !write; i++)
        write = irl_among(opcode, forms[i].opcodes) ? forms[i].write : NULL;
    (write ? write : write_other)(&it);
    if (it.data) // bits that its form does not know
        irl_ll_doubt(ll, LL_PACKED_BITS);
}
