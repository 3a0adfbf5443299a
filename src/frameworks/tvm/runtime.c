// Objects of TVM's runtime that reflection does not describe: functions, errors and big integers.
#include "tvm.h"

enum { BIG_INT_WORD_LIMIT = 256 };

enum { ERROR_KIND, ERROR_MESSAGE };
static const char *const error_parts[] = {"kind", "message", "backtrace"};

// Each part is a pointer and a size.
static bool error_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    for (size_t i = 0; i < IRL_COUNT(error_parts); i++)
        if (!irl_tvm_is_text(viewer, start + i * 2 * WORD))
            return false;
    (void)object;
    // After them is the function that adds to the backtrace.
    uint64_t function = irl_tvm_word(viewer, start + IRL_COUNT(error_parts) * 2 * WORD);
    return irl_modules_is_code(viewer->stop->modules, function);
}

static void error_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    uint64_t part = *(uint64_t *)node->data;
    for (size_t i = 0; i < IRL_COUNT(error_parts); i++, part += 2 * WORD) {
        struct irl_value text =
            irl_string_at(viewer, irl_tvm_word(viewer, part), irl_tvm_word(viewer, part + WORD));
        IRL_PUSH(viewer->arena, into, {error_parts[i], .value = text});
    }
}

static void print_error(struct irl_printer *printer, struct irl_node *node)
{
    const irl_rows *fields = irl_node_fields(irl_printer_viewer(printer), node);
    irl_print_value(printer, &fields->at[ERROR_KIND].value, (struct irl_style){.bare = true});
    irl_print(printer, "(");
    irl_print_value(printer, &fields->at[ERROR_MESSAGE].value, (struct irl_style){0});
    irl_print(printer, ")");
}

void irl_tvm_open_error(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_node_ops ops = {.print = print_error, .fields = error_fields};
    static const struct irl_tvm_layout layout = {error_fits, {IRL_TVM_MEMBER("ErrorObj", "kind")}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (!irl_tvm_place(viewer, node, &layout, at))
        return;
    node->ops = &ops;
    node->data = irl_arena_copy(viewer->arena, &at[0], sizeof at[0]);
    node->labelled = true;
}

// The first pointer to code after the header.
static bool function_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    uint64_t at = object + irl_tvm_state(viewer)->header.size;
    while (at <= start && !irl_modules_is_code(viewer->stop->modules, irl_tvm_word(viewer, at)))
        at += WORD;
    return at == start;
}

// In tvm-ffi the code to call may be a wrapper that catches exceptions, and then the next word is
// the function itself.
void irl_tvm_open_function(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_tvm_layout layout = {
        function_fits, {IRL_TVM_MEMBER("FunctionObj", "safe_call f_call_packed_")}};
    struct irl_stop *stop = viewer->stop;
    uint64_t at[IRL_TVM_MEMBER_LIMIT], start;
    if (!irl_tvm_place(viewer, node, &layout, at))
        return;
    uint64_t code = irl_tvm_word(viewer, at[0]), wrapped = irl_tvm_word(viewer, at[0] + WORD);
    if (!irl_tvm_state(viewer)->classic && irl_modules_is_code(stop->modules, wrapped))
        code = wrapped;
    const char *symbol = irl_modules_symbol_at(stop->modules, code, &start);
    const struct irl_module *module = irl_modules_at(stop->modules, code);
    node->labelled = true;
    if (symbol && start == code)
        node->words = irl_demangle(viewer->arena, symbol);
    else
        node->words = irl_arena_format(viewer->arena, "<function at 0x%" PRIx64 "%s%s>", code,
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

// A count, and as many words of two's complement, the lowest first. The last is no mere sign
// extension, and a number that fits one word is no object.
static bool big_int_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    uint64_t count = irl_tvm_word(viewer, start);
    if (start != object + irl_tvm_state(viewer)->header.size || count < 2 || count > UINT16_MAX)
        return false;
    uint64_t last = irl_tvm_word(viewer, start + count * WORD);
    bool rest_is_negative = irl_tvm_word(viewer, start + (count - 1) * WORD) >> 63;
    return last != (rest_is_negative ? UINT64_MAX : 0);
}

void irl_tvm_open_big_int(struct irl_viewer *viewer, struct irl_node *node)
{
    enum { COUNT, WORDS };
    static const struct irl_tvm_layout layout = {
        big_int_fits, {IRL_TVM_MEMBER("BigIntObj", "size_"), IRL_TVM_MEMBER("BigIntObj", NULL)}};
    struct irl_stop *stop = viewer->stop;
    uint64_t at[IRL_TVM_MEMBER_LIMIT], words[BIG_INT_WORD_LIMIT];
    if (!irl_tvm_place(viewer, node, &layout, at))
        return;
    uint64_t count = irl_tvm_word(viewer, at[COUNT]);
    if (!count || count > IRL_COUNT(words) ||
        !irl_read(stop, at[WORDS], words, count * sizeof *words)) {
        node->trouble = irl_invalid(stop, "an integer of %" PRIu64 " words", count);
        return;
    }
    if (count == 2 && !words[1])
        node->number =
            irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_U64), words[0]);
    node->words = decimal(viewer->arena, words, count);
}
