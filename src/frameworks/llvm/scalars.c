// APInt, APSInt and APFloat as rows.
#include "llvm.h"
#include "numbers.h"

struct number_text {
    const char *type, *digits, *hex, *aside;
    struct irl_llvm_integer integer; // zero for a float
};

static void print_number(struct irl_printer *printer, struct irl_node *node)
{
    const struct number_text *text = node->data;
    const struct irl_style *style = irl_printer_style(printer);
    bool hex = style->hex || irl_printer_viewer(printer)->hex;
    if (style->own_row)
        irl_printf(printer, "%s ", text->type);
    irl_print(printer, hex ? text->hex : text->digits);
    if (style->own_row && text->aside && !hex)
        irl_printf(printer, " (%s)", text->aside);
}

static const struct irl_node_ops number_ops = {.print = print_number};

static void set_number(const struct irl_box *box, struct number_text text)
{
    box->node->ops = &number_ops;
    box->node->data = irl_arena_copy(box->viewer->arena, &text, sizeof text);
}

struct irl_llvm_integer irl_llvm_integer_of(const struct irl_node *node)
{
    if (node->ops != &number_ops)
        return (struct irl_llvm_integer){0};
    return ((const struct number_text *)node->data)->integer;
}

static const char *integer_text(struct irl_arena *arena, struct irl_apint number, char format)
{
    IRL_AUTO_BUF text = {0};
    if (format == 'x')
        irl_apint_hex(&text, number);
    else
        irl_apint_decimal(&text, number, format == 'd');
    return irl_arena_strdup(arena, text.data);
}

/** A narrow one may be in registers. */
static struct irl_apint read_integer(const struct irl_box *box)
{
    struct irl_apint number = {irl_box_number(box, "BitWidth", 8, 4)};
    uint64_t word = irl_box_number(box, "U", 0, 8);
    if (!irl_value_in_memory(&box->value) && number.width <= 64)
        number.bytes = irl_arena_copy(box->viewer->arena, &word, sizeof word);
    else if (irl_box_address(box) && !box->node->trouble)
        box->node->trouble = irl_apint_read(box->stop, box->value.place.address, &number);
    return number;
}

// An APInt has no sign. It reads as signed, as in IR, with the other reading beside a negative one.
static void open_integer(const struct irl_box *box)
{
    struct irl_arena *arena = box->viewer->arena;
    struct irl_apint number = read_integer(box);
    bool has_sign = irl_box_is(box, "APSInt");
    bool is_unsigned = has_sign ? irl_box_number(box, "IsUnsigned", 12, 1) : number.width == 1;
    if (box->node->trouble)
        return;
    struct number_text text = {
        .type = irl_arena_format(arena, "%c%u", has_sign && is_unsigned ? 'u' : 'i', number.width),
        .digits = integer_text(arena, number, is_unsigned ? 'u' : 'd'),
        .hex = integer_text(arena, number, 'x'),
        .integer = {number.width, has_sign}};
    if (!has_sign && text.digits[0] == '-')
        text.aside = integer_text(arena, number, 'u');
    set_number(box, text);
    if (number.width > 64)
        return;
    box->node->number =
        irl_value_from_bits(box->stop, irl_type_integer(box->stop->modules, 8, !is_unsigned),
                            strtoull(text.digits, NULL, 10));
}

static void open_float(const struct irl_box *box)
{
    struct irl_apfloat number = {0};
    struct irl_value inner = box->value;
    bool placed = irl_box_is(box, "detail::IEEEFloat") ||
                  irl_value_member(box->stop, &box->value, "U.IEEE", &inner);
    if (irl_box_address(box) && !box->node->trouble)
        box->node->trouble =
            placed ? irl_apfloat_read(box->stop, inner.place.address, &number)
                   : irl_apfloat_read_padded(box->stop, inner.place.address, NULL, &number);
    if (box->node->trouble || !number.format)
        return;
    IRL_AUTO_BUF digits = {0};
    irl_apfloat_text(&digits, number);
    struct irl_apint bits = {number.format->width, (const uint8_t *)&number.bits};
    set_number(box, (struct number_text){number.format->name,
                                         irl_arena_strdup(box->viewer->arena, digits.data),
                                         integer_text(box->viewer->arena, bits, 'x')});
    box->node->number = irl_value_from_real(
        box->stop, irl_type_builtin(box->stop->modules, IRL_F64), irl_apfloat_real(number));
}

const struct irl_llvm_view irl_llvm_scalars[] = {
    {"APFloat", open_float},
    {"APInt", open_integer},
    {"APSInt", open_integer},
    {"detail::IEEEFloat", open_float},
    {NULL},
};
