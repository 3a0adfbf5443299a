// .ll text: instructions. Attributes, calling conventions, scopes and metadata are left out.
#include "ir.h"

enum { WORD = 8, ALL_FAST = 0x7f, FIRST_INTEGER_PREDICATE = 32 };

struct instruction {
    struct irl_ll_writer *out;
    struct irl_viewer *viewer;
    uint64_t at, type, data, count;
};

/** Writes the word for each bit that is set, each after a space. */
static void write_flags(struct irl_ll_writer *out, uint64_t bits, const char *words)
{
    for (const char *word = words; *word; bits >>= 1) {
        size_t length = strcspn(word + 1, " ") + 1;
        if (bits & 1)
            irl_buf_add(&out->text, word, length);
        word += length;
    }
}

/** Writes word number @p index, after a space. */
static void write_choice(struct irl_ll_writer *out, uint64_t index, const char *words)
{
    size_t before = out->text.length;
    write_flags(out, index < 64 ? UINT64_C(1) << index : 0, words);
    if (out->text.length == before)
        irl_ll_write(out, " <%u>", index);
}

void irl_ll_write_opcode(struct irl_ll_writer *out, uint64_t value)
{
    const char *opcode = irl_ll_opcode(out->viewer, value);
    uint64_t flags = irl_ll_get(out->viewer, value, LL_FLAGS);
    irl_ll_write(out, "%s", irl_ll_mnemonic(out->viewer->arena, opcode));
    if (!flags)
        return;
    if (irl_among(opcode, "Add Sub Mul Shl Trunc"))
        write_flags(out, flags, " nuw nsw");
    else if (irl_among(opcode, "UDiv SDiv LShr AShr"))
        write_flags(out, flags, " exact");
    else if (irl_among(opcode, "ZExt UIToFP"))
        write_flags(out, flags, " nneg");
    else if (irl_among(opcode, "Or ICmp"))
        write_flags(out, flags, opcode[0] == 'O' ? " disjoint" : " samesign");
    else if (irl_equal(opcode, "GetElementPtr")) // the first implies the second
        write_flags(out, flags & ~((flags & 1) << 1), " inbounds nusw nuw");
    else if (flags == ALL_FAST)
        irl_ll_write(out, " fast");
    else
        write_flags(out, flags, " reassoc nnan ninf nsz arcp contract afn");
}

static uint64_t operand(const struct instruction *it, uint64_t index)
{
    return irl_ll_operand(it->viewer, it->at, index);
}

static void write_all(const struct instruction *it)
{
    irl_ll_write(it->out, it->count ? " " : "");
    irl_ll_write_operands(it->out, it->at, 0, it->count);
}

static void write_binary(const struct instruction *it)
{
    irl_ll_write(it->out, " %A, %V", operand(it, 0), operand(it, 1));
}

static void write_comparison(const struct instruction *it)
{
    uint64_t predicate = it->data & 63;
    if (predicate >= FIRST_INTEGER_PREDICATE)
        write_choice(it->out, predicate - FIRST_INTEGER_PREDICATE,
                     " eq ne ugt uge ult ule sgt sge slt sle");
    else
        write_choice(it->out, predicate,
                     " false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true");
    write_binary(it);
}

static void write_cast(const struct instruction *it)
{
    irl_ll_write(it->out, " %A to %T", operand(it, 0), it->type);
}

static void write_return(const struct instruction *it)
{
    irl_ll_write(it->out, it->count ? " %A" : " void", operand(it, 0));
}

static void write_branch(const struct instruction *it)
{
    irl_ll_write(it->out, it->count == 3 ? " %A, %A, %A" : " %A", operand(it, 0), operand(it, 2),
                 operand(it, 1));
}

/** What a phi or a switch keeps after the room for its operands. */
static uint64_t trailing(const struct instruction *it, enum irl_ll_member room, uint64_t index)
{
    uint64_t start = irl_ll_use(it->viewer, it->at, irl_ll_get(it->viewer, it->at, room)), word = 0;
    irl_read_word(it->viewer->stop, start + index * WORD, &word);
    return word;
}

// From LLVM 22, the cases' numbers are not operands.
static void write_switch(const struct instruction *it)
{
    bool apart = irl_ll_is(it->viewer, operand(it, 2), "BasicBlock");
    irl_ll_write(it->out, " %A, %A [", operand(it, 0), operand(it, 1));
    for (uint64_t i = 2; i < it->count && irl_ll_has_room(it->out); i += 1 + !apart)
        irl_ll_write(it->out, "\n    %A, %A",
                     apart ? trailing(it, LL_SWITCH_ROOM, i - 2) : operand(it, i),
                     operand(it, i + !apart));
    irl_ll_write(it->out, "\n  ]");
}

static void write_indirect_branch(const struct instruction *it)
{
    irl_ll_write(it->out, " %A, [", operand(it, 0));
    irl_ll_write_operands(it->out, it->at, 1, it->count);
    irl_ll_write(it->out, "]");
}

static void write_phi(const struct instruction *it)
{
    irl_ll_write(it->out, " %T ", it->type);
    for (uint64_t i = 0; i < it->count && irl_ll_has_room(it->out); i++)
        irl_ll_write(it->out, "%s[ %V, %V ]", i ? ", " : "", operand(it, i),
                     trailing(it, LL_PHI_ROOM, i));
}

/** The operands are the arguments, those of bundles, and @p last more that end with the callee. */
static void write_callee(const struct instruction *it, uint64_t last)
{
    struct irl_viewer *viewer = it->viewer;
    uint64_t type = irl_ll_get(viewer, it->at, LL_CALLED_TYPE);
    uint64_t end = it->count - IRL_MIN(last, it->count), arguments = end;
    bool variadic = irl_ll_get(viewer, type, LL_TYPE_DATA);
    if (!variadic)
        arguments = IRL_MIN(end, irl_ll_get(viewer, type, LL_PART_COUNT) - 1);
    irl_ll_write(it->out, " %T %V(", variadic ? type : it->type, operand(it, it->count - 1));
    irl_ll_write_operands(it->out, it->at, 0, arguments);
    irl_ll_write(it->out, irl_ll_get(viewer, it->at, LL_HAS_BUNDLES) ? ") [ … ]" : ")");
}

static void write_call(const struct instruction *it)
{
    write_callee(it, 1);
}

static void write_invoke(const struct instruction *it)
{
    write_callee(it, 3);
    irl_ll_write(it->out, "\n          to %A unwind %A", operand(it, it->count - 3),
                 operand(it, it->count - 2));
}

static void write_landing_pad(const struct instruction *it)
{
    irl_ll_write(it->out, " %T%s", it->type, it->data & 1 ? "\n          cleanup" : "");
    for (uint64_t i = 0; i < it->count && irl_ll_has_room(it->out); i++) {
        uint64_t type = irl_ll_get(it->viewer, operand(it, i), LL_TYPE);
        bool filters = irl_equal(irl_ll_type_kind(it->viewer, type), "Array");
        irl_ll_write(it->out, "\n          %s %A", filters ? "filter" : "catch", operand(it, i));
    }
}

static void write_alignment(const struct instruction *it, int first_bit)
{
    irl_ll_write(it->out, ", align %u", UINT64_C(1) << (it->data >> first_bit & 63));
}

static void write_ordering(const struct instruction *it, int first_bit)
{
    uint64_t ordering = it->data >> first_bit & 7;
    if (ordering)
        write_choice(it->out, ordering - 1,
                     " unordered monotonic consume acquire release acq_rel seq_cst");
}

static void write_alloca(const struct instruction *it)
{
    struct irl_viewer *viewer = it->viewer;
    uint64_t size = operand(it, 0), space = irl_ll_get(viewer, it->type, LL_TYPE_DATA);
    bool single = irl_ll_is(viewer, size, "ConstantInt") &&
                  irl_ll_get(viewer, size, LL_NUMBER) == 1 &&
                  irl_ll_get(viewer, irl_ll_get(viewer, size, LL_TYPE), LL_TYPE_DATA) == 32;
    irl_ll_write(it->out, single ? " %T" : " %T, %A", irl_ll_get(viewer, it->at, LL_ALLOCATED),
                 size);
    write_alignment(it, 0);
    irl_ll_write(it->out, space ? ", addrspace(%u)" : "", space);
}

static void write_access(const struct instruction *it)
{
    irl_ll_write(it->out, "%s%s", it->data >> 7 & 7 ? " atomic" : "",
                 it->data & 1 ? " volatile" : "");
    irl_ll_write(it->out, it->count == 1 ? " %T," : "", it->type);
    write_all(it);
    write_ordering(it, 7);
    write_alignment(it, 1);
}

static void write_fence(const struct instruction *it)
{
    write_ordering(it, 0);
}

static void write_exchange(const struct instruction *it)
{
    irl_ll_write(it->out, "%s%s", it->data & 2 ? " weak" : "", it->data & 1 ? " volatile" : "");
    write_all(it);
    write_ordering(it, 2);
    write_ordering(it, 5);
    write_alignment(it, 8);
}

static void write_update(const struct instruction *it)
{
    write_flags(it->out, it->data, " volatile");
    write_choice(it->out, it->data >> 4 & 31,
                 irl_llvm_build(it->viewer)->version < 21
                     ? " xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin"
                       " uinc_wrap udec_wrap"
                     : " xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin"
                       " fmaximum fminimum uinc_wrap udec_wrap usub_cond usub_sat");
    write_all(it);
    write_ordering(it, 1);
    write_alignment(it, 9);
}

static void write_address(const struct instruction *it)
{
    irl_ll_write(it->out, " %T,", irl_ll_get(it->viewer, it->at, LL_SOURCE));
    write_all(it);
}

static void write_next_argument(const struct instruction *it)
{
    irl_ll_write(it->out, " %A, %T", operand(it, 0), it->type);
}

static void write_shuffle(const struct instruction *it)
{
    write_all(it);
    irl_ll_write(it->out, ", %A", irl_ll_get(it->viewer, it->at, LL_MASK));
}

static void write_indexed(const struct instruction *it)
{
    struct irl_stop *stop = it->viewer->stop;
    uint64_t vector[2] = {0};
    uint32_t index;
    irl_read(stop, it->at + irl_ll_offset(it->viewer, LL_INDICES), vector, sizeof vector);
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
        void (*write)(const struct instruction *);
    } forms[] = {
        {"Load Store", write_access},
        {"Call", write_call},
        {"GetElementPtr", write_address},
        {"Br", write_branch},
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
    struct irl_viewer *viewer = out->viewer;
    if (!irl_ll_is(viewer, instruction, "Instruction")) {
        irl_ll_write(out, "<invalid: no instruction>");
        return;
    }
    const char *opcode = irl_ll_opcode(viewer, instruction);
    struct instruction it = {out,
                             viewer,
                             instruction,
                             irl_ll_get(viewer, instruction, LL_TYPE),
                             irl_ll_get(viewer, instruction, LL_DATA),
                             irl_ll_get(viewer, instruction, LL_OPERAND_COUNT)};
    irl_ll_write(out, irl_ll_is_void(viewer, instruction) ? "" : "%V = ", instruction);
    irl_ll_write(out, irl_equal(opcode, "Call") ? tails[it.data & 3] : "");
    irl_ll_write_opcode(out, instruction);
    void (*write)(const struct instruction *) = irl_ll_is_binary(opcode) ? write_binary : NULL;
    for (size_t i = 0; i < IRL_COUNT(forms) && !write; i++)
        write = irl_among(opcode, forms[i].opcodes) ? forms[i].write : NULL;
    (write ? write : write_all)(&it);
}
