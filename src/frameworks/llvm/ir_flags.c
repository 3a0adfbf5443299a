// .ll text: an opcode and its flags.
#include "ir.h"

enum { ALL_FAST = 0x7f };

uint64_t irl_ll_write_flags(struct irl_ll_writer *out, uint64_t bits, const char *words)
{
    for (const char *word = words; *word; bits >>= 1) {
        size_t length = strcspn(word + 1, " ") + 1;
        if (bits & 1)
            irl_buf_add(&out->text, word, length);
        word += length;
    }
    return bits;
}

static void write_fast_math(struct irl_ll_writer *out, uint64_t flags)
{
    if (flags == ALL_FAST)
        irl_ll_write(out, " fast");
    else if (irl_ll_write_flags(out, flags, " reassoc nnan ninf nsz arcp contract afn"))
        irl_ll_doubt(out->ll, LL_FAST_MATH);
}

/** The fast-math flags of an instruction that has a member for them. */
static uint64_t own_fast_math(struct irl_ll *ll, uint64_t instruction, const char *opcode)
{
    struct irl_ll_place place = ll->study->fast_math[irl_ll_number_of(ll->study->opcodes, opcode)];
    uint32_t flags = 0;
    if (place.known)
        irl_read(ll->stop, instruction + place.bit / 8, &flags, sizeof flags);
    else if (!irl_among(opcode, "UIToFP SIToFP")) // which gained them later
        irl_ll_doubt(ll, LL_FAST_MATH);
    return flags >> place.bit % 8 & ALL_FAST;
}

static const char *flag_words(const char *opcode)
{
    static const char *const words[][2] = {{"Add Sub Mul Shl Trunc", " nuw nsw"},
                                           {"UDiv SDiv LShr AShr", " exact"},
                                           {"ZExt UIToFP", " nneg"},
                                           {"Or", " disjoint"},
                                           {"ICmp", " samesign"},
                                           {"GetElementPtr", " inbounds nusw nuw"}};
    for (size_t i = 0; i < IRL_COUNT(words); i++)
        if (irl_among(opcode, words[i][0]))
            return words[i][1];
    return "";
}

void irl_ll_write_opcode(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_ll *ll = out->ll;
    const char *opcode = irl_ll_opcode(ll, value);
    bool is_instruction = irl_ll_is(ll, value, "Instruction");
    uint64_t flags = irl_ll_get(ll, value, LL_FLAGS);
    irl_ll_write(out, "%s", irl_ll_mnemonic(ll->viewer->arena, opcode));
    if (irl_ll_has_fast_math(opcode) && is_instruction && irl_ll_need(ll, LL_FAST_MATH)) {
        if (ll->study->fast_math_apart) {
            write_fast_math(out, own_fast_math(ll, value, opcode));
        } else if (!*flag_words(opcode)) {
            write_fast_math(out, flags);
            return;
        }
    }
    if (!flags || !irl_ll_need(ll, LL_PACKED_BITS))
        return;
    if (irl_equal(opcode, "GetElementPtr")) {
        if (!is_instruction && !ll->study->wrapping_constants)
            flags &= 1;               // the others are its `inrange`
        flags &= ~((flags & 1) << 1); // the first implies the second
    }
    if (irl_ll_write_flags(out, flags, flag_words(opcode)))
        irl_ll_doubt(ll, LL_PACKED_BITS);
}
