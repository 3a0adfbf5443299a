// Objects of TVM's runtime that reflection does not describe: functions, errors and big integers.
#include "tvm.h"

enum { BIG_INT_WORD_LIMIT = 256 };

static const char *const error_parts[] = {"kind", "message", "backtrace"};

static void error_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    uint64_t body = node->identity + viewer->views->tvm->header.size, text[2];
    for (size_t i = 0; i < IRL_COUNT(error_parts); i++, body += sizeof text) {
        struct irl_value part = irl_node_value(viewer, (struct irl_node){0});
        if (irl_read(viewer->stop, body, text, sizeof text))
            irl_node_set_string(viewer, part.node, text[0], text[1], 1);
        else
            part.node->trouble = irl_unreadable(viewer->stop, body);
        IRL_PUSH(viewer->arena, into, {error_parts[i], .value = part});
    }
}

static void print_error(struct irl_printer *printer, struct irl_node *node)
{
    const irl_rows *fields = irl_node_fields(irl_printer_viewer(printer), node);
    irl_print_value(printer, &fields->at[0].value, (struct irl_style){.bare = true});
    irl_print(printer, "(");
    irl_print_value(printer, &fields->at[1].value, (struct irl_style){0});
    irl_print(printer, ")");
}

void irl_tvm_open_error(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    static const struct irl_node_ops ops = {.print = print_error, .fields = error_fields};
    (void)viewer, (void)body;
    node->ops = &ops;
    node->labelled = true;
}

// The first word is the code to call. In tvm-ffi that may be a wrapper that catches exceptions,
// and then the second is the function itself.
void irl_tvm_open_function(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t words[2] = {0}, start;
    irl_read_some(stop, body, words, sizeof words);
    bool wrapped = !viewer->views->tvm->classic && irl_modules_is_code(stop->modules, words[1]);
    uint64_t code = words[wrapped];
    const char *symbol = irl_modules_symbol_at(stop->modules, code, &start);
    const struct irl_module *module = irl_modules_at(stop->modules, code);
    node->labelled = true;
    node->words = symbol && start == code
                      ? irl_demangle(viewer->arena, symbol)
                      : irl_arena_format(viewer->arena, "<function at 0x%" PRIx64 "%s%s>", code,
                                         module ? " in " : "", module ? module->name : "");
}

// Divides a magnitude in place, and gives the remainder.
static uint64_t divide(uint64_t *words, size_t *count, uint64_t divisor)
{
    __uint128_t rest = 0;
    for (size_t i = *count; i-- > 0; rest %= divisor) {
        rest = rest << 64 | words[i];
        words[i] = rest / divisor;
    }
    while (*count && !words[*count - 1])
        --*count;
    return rest;
}

static const char *decimal(struct irl_arena *arena, uint64_t *words, size_t count)
{
    enum { DIGITS_PER_WORD = 20 };
    bool negative = words[count - 1] >> 63, carry = true;
    for (size_t i = 0; negative && i < count; i++)
        carry = __builtin_add_overflow(~words[i], carry, &words[i]);
    size_t room = count * DIGITS_PER_WORD + 1;
    char *text = (char *)irl_arena_alloc(arena, room + 1) + room;
    while (count)
        *--text = (char)('0' + divide(words, &count, 10));
    if (negative)
        *--text = '-';
    return text;
}

// A count, and as many words of two's complement, the lowest first.
void irl_tvm_open_big_int(struct irl_viewer *viewer, struct irl_node *node, uint64_t body)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t count, words[BIG_INT_WORD_LIMIT];
    if (!irl_read_word(stop, body, &count) || !count || count > IRL_COUNT(words) ||
        !irl_read(stop, body + sizeof count, words, count * sizeof *words)) {
        node->trouble = irl_invalid(stop, "an integer of %" PRIu64 " words", count);
        return;
    }
    if (count == 2 && !words[1])
        node->number =
            irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_U64), words[0]);
    node->words = decimal(viewer->arena, words, count);
}
