// Comparing and counting the bits of a std::bitset.
#include "operations.h"

enum { WORD_BITS = 64 };

static uint64_t length_of(const struct irl_std_object *bitset)
{
    return strtoull(bitset->class->arguments, NULL, 10);
}

static uint64_t word_count(uint64_t length)
{
    return (length + WORD_BITS - 1) / WORD_BITS;
}

static struct irl_error *read_word(struct irl_viewer *viewer, const struct irl_std_object *bitset,
                                   uint64_t index, uint64_t *ret)
{
    struct irl_value word = irl_value_part(&bitset->value, NULL, index * sizeof *ret);
    return irl_std_unusable(irl_value_read(viewer->stop, &word, ret, sizeof *ret));
}

// A number converts to a bitset, and loses the bits for which that has no room.
static struct irl_error *word_of_operand(struct irl_view_host *host,
                                         const struct irl_std_operand *operand, uint64_t length,
                                         uint64_t index, uint64_t *ret)
{
    if (operand->family == IRL_STD_BITSET)
        return read_word(host->viewer, &operand->object, index, ret);
    struct irl_value number;
    *ret = 0;
    if (index > 0)
        return NULL;
    IRL_TRY(irl_expr_convert(&host->host, &operand->value,
                             irl_type_builtin(host->viewer->stop->modules, IRL_U64), &number));
    IRL_TRY(irl_expr_integer(&host->host, &number, ret));
    if (length < WORD_BITS)
        *ret &= (1ULL << length) - 1;
    return NULL;
}

struct irl_error *irl_std_compare_bitsets(struct irl_view_host *host, const char *token,
                                          const struct irl_std_operand operands[2],
                                          struct irl_value *ret)
{
    size_t own = operands[0].family == IRL_STD_BITSET ? 0 : 1;
    const struct irl_std_operand *other = &operands[!own];
    uint64_t length = length_of(&operands[own].object);
    if (irl_full_text(&other->value))
        return NULL;
    if (!irl_among(token, "== !="))
        return irl_fail("bitsets have no order");
    if (other->family == IRL_STD_BITSET && length_of(&other->object) != length)
        return irl_fail("these bitsets are of different sizes");
    uint64_t a = 0, b = 0;
    for (uint64_t i = 0; i < word_count(length) && a == b; i++) {
        IRL_TRY(word_of_operand(host, &operands[0], length, i, &a));
        IRL_TRY(word_of_operand(host, &operands[1], length, i, &b));
    }
    *ret = irl_std_verdict(host->viewer, token, a != b);
    return NULL;
}

struct irl_error *irl_std_summarise_bitset(struct irl_viewer *viewer,
                                           const struct irl_std_object *bitset, const char *name,
                                           struct irl_value *ret)
{
    uint64_t length = length_of(bitset), count = 0, lowest = 0;
    for (uint64_t i = 0; i < word_count(length); i++) {
        uint64_t word = 0;
        IRL_TRY(read_word(viewer, bitset, i, &word));
        count += __builtin_popcountll(word);
        if (i == 0)
            lowest = word;
    }
    if (irl_equal(name, "count"))
        *ret = irl_std_size(viewer, count);
    else if (irl_equal(name, "all"))
        *ret = irl_value_bool(viewer->stop, count == length);
    else if (irl_among(name, "any none"))
        *ret = irl_value_bool(viewer->stop, (count > 0) == irl_equal(name, "any"));
    else if (count == (uint64_t)__builtin_popcountll(lowest))
        *ret = irl_std_size(viewer, lowest);
    else
        return irl_fail("%s: the bits do not fit in %d", name, WORD_BITS);
    return NULL;
}
