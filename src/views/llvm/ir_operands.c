// .ll text: values as operands, which for a constant is all of it.
#include "ir.h"
#include "numbers.h"

enum { SPLATS_SINCE = 20, PACKED = 2, SPLAT_LIMIT = 1 << 16 };

static void write_reference(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_viewer *viewer = out->viewer;
    const char *sign = irl_ll_is_global(viewer, value) ? "@" : "%";
    const struct irl_node *name = irl_ll_name(viewer, value);
    int64_t slot = name ? -1 : irl_ll_slot(viewer, value);
    if (name)
        irl_ll_write(out, "%s%N", sign, name);
    else if (slot >= 0)
        irl_ll_write(out, "%s%u", sign, (uint64_t)slot);
    else
        irl_ll_write(out, irl_ll_get(viewer, value, LL_HAS_NAME) ? "<name not found>" : "<badref>");
}

static void write_integer(struct irl_ll_writer *out, struct irl_apint number)
{
    if (number.width == 1)
        irl_ll_write(out, number.bytes[0] & 1 ? "true" : "false");
    else
        irl_apint_decimal(&out->text, number, true);
}

/** A float is written as the double of the same value. A NaN keeps its payload. */
static uint64_t widen(uint32_t bits)
{
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    double wide = narrow;
    uint64_t result;
    memcpy(&result, &wide, sizeof result);
    return wide == wide ? result
                        : (uint64_t)(bits >> 31) << 63 | UINT64_C(0x7ff) << 52 |
                              (uint64_t)(bits & 0x7fffff) << 29;
}

static void write_float(struct irl_ll_writer *out, struct irl_apfloat number)
{
    const char *format = number.format->name;
    if (irl_equal(format, "f32"))
        number = (struct irl_apfloat){irl_float_format_named("f64"), widen(number.bits)};
    uint64_t low = number.bits, high = number.bits >> 64;
    if (number.format->width == 64) {
        if (!irl_apfloat_short_text(&out->text, number))
            irl_buf_printf(&out->text, "0x%" PRIX64, low);
    } else if (number.format->width == 128) {
        irl_buf_printf(&out->text, "0x%c%016" PRIX64 "%016" PRIX64,
                       irl_equal(format, "f128") ? 'L' : 'M', low, high);
    } else if (number.format->width == 80) {
        irl_buf_printf(&out->text, "0xK%04" PRIX64 "%016" PRIX64, high, low);
    } else {
        irl_buf_printf(&out->text, "0x%c%04" PRIX64, irl_equal(format, "f16") ? 'H' : 'R', low);
    }
}

/** One of a vector type stands for all its lanes. */
static void write_number(struct irl_ll_writer *out, uint64_t value, bool is_integer)
{
    struct irl_viewer *viewer = out->viewer;
    uint64_t lane = irl_ll_type_part(viewer, irl_ll_get(viewer, value, LL_TYPE), 0);
    uint64_t address = value + irl_ll_offset(viewer, is_integer ? LL_NUMBER : LL_REAL);
    struct irl_apint integer;
    struct irl_apfloat real;
    const char *trouble = is_integer ? irl_apint_read(viewer->stop, address, &integer)
                                     : irl_apfloat_read_padded(viewer->stop, address, NULL, &real);
    if (lane)
        irl_ll_write(out, "splat (%T ", lane);
    if (trouble)
        irl_ll_write(out, "%s", trouble);
    else if (is_integer)
        write_integer(out, integer);
    else
        write_float(out, real);
    irl_ll_write(out, lane ? ")" : "");
}

static bool writes_splats(struct irl_viewer *viewer)
{
    int version = irl_llvm_build(viewer)->version;
    return !version || version >= SPLATS_SINCE;
}

static bool is_repeated(struct irl_stop *stop, uint64_t data, uint64_t size, uint64_t count)
{
    const char *bytes = count <= SPLAT_LIMIT ? irl_read_bytes(stop, data, size * count) : NULL;
    return bytes && count && memcmp(bytes, bytes + size, size * (count - 1)) == 0;
}

/** An array or a vector of plain numbers, which lie side by side. */
static void write_data(struct irl_ll_writer *out, uint64_t value, bool is_array)
{
    struct irl_viewer *viewer = out->viewer;
    uint64_t type = irl_ll_get(viewer, value, LL_TYPE), element = irl_ll_type_part(viewer, type, 0);
    uint64_t count = irl_ll_get(viewer, type, is_array ? LL_ARRAY_LENGTH : LL_VECTOR_LENGTH);
    uint64_t data = irl_ll_get(viewer, value, LL_BYTES);
    const char *kind = irl_ll_type_kind(viewer, element);
    const struct irl_float_format *format =
        irl_float_format_named(irl_equal(kind, "Half")     ? "f16"
                               : irl_equal(kind, "BFloat") ? "bf16"
                               : irl_equal(kind, "Float")  ? "f32"
                               : irl_equal(kind, "Double") ? "f64"
                                                           : NULL);
    uint8_t bytes[8];
    unsigned width = format ? format->width : irl_ll_get(viewer, element, LL_TYPE_DATA);
    uint64_t size = IRL_MIN(width / 8, sizeof bytes);
    if (is_array && width == 8) {
        irl_ll_write(out, "c%Q", irl_string_at(viewer, data, count).node);
        return;
    }
    bool splat = !is_array && writes_splats(viewer) && is_repeated(viewer->stop, data, size, count);
    irl_ll_write(out, splat ? "splat (" : is_array ? "[" : "<");
    for (uint64_t i = 0; i < (splat ? 1 : count) && irl_ll_has_room(out); i++) {
        irl_ll_write(out, "%s%T ", i ? ", " : "", element);
        if (!irl_read(viewer->stop, data + i * size, bytes, size))
            irl_ll_write(out, "%s", irl_unreadable(viewer->stop, data + i * size));
        else if (format)
            write_float(out, irl_apfloat_from_bytes(format, bytes));
        else
            write_integer(out, (struct irl_apint){size * 8, bytes});
    }
    irl_ll_write(out, splat ? ")" : is_array ? "]" : ">");
}

void irl_ll_write_operands(struct irl_ll_writer *out, uint64_t user, uint64_t first, uint64_t end)
{
    for (uint64_t i = first; i < end && irl_ll_has_room(out); i++)
        irl_ll_write(out, "%s%A", i > first ? ", " : "", irl_ll_operand(out->viewer, user, i));
}

static bool is_splat(struct irl_viewer *viewer, uint64_t vector, uint64_t count)
{
    uint64_t first = irl_ll_operand(viewer, vector, 0), same = 1;
    while (same < IRL_MIN(count, SPLAT_LIMIT) && irl_ll_operand(viewer, vector, same) == first)
        same++;
    return same == count && irl_among(irl_ll_kind(viewer, first), "ConstantInt ConstantFP");
}

static void write_aggregate(struct irl_ll_writer *out, uint64_t value, const char *kind)
{
    struct irl_viewer *viewer = out->viewer;
    uint64_t count = irl_ll_get(viewer, value, LL_OPERAND_COUNT);
    const char *open = "[", *close = "]";
    if (irl_equal(kind, "ConstantStruct")) {
        bool packed = irl_ll_get(viewer, irl_ll_get(viewer, value, LL_TYPE), LL_TYPE_DATA) & PACKED;
        open = packed ? "<{ " : "{ ";
        close = packed ? " }>" : " }";
    } else if (irl_equal(kind, "ConstantVector")) {
        bool splat = writes_splats(viewer) && is_splat(viewer, value, count);
        open = splat ? "splat (" : "<";
        close = splat ? ")" : ">";
        count = splat ? 1 : count;
    }
    irl_ll_write(out, open);
    irl_ll_write_operands(out, value, 0, count);
    irl_ll_write(out, close);
}

static void write_expression(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_viewer *viewer = out->viewer;
    uint64_t count = irl_ll_get(viewer, value, LL_OPERAND_COUNT);
    bool indexes = irl_equal(irl_ll_opcode(viewer, value), "GetElementPtr");
    irl_ll_write_opcode(out, value);
    irl_ll_write(out, indexes ? " (%T, " : " (", irl_ll_get(viewer, value, LL_CONSTANT_SOURCE));
    irl_ll_write_operands(out, value, 0, count);
    irl_ll_write(out, count == 1 && !indexes ? " to %T)" : ")", irl_ll_get(viewer, value, LL_TYPE));
}

/** LLVM 22 keeps the block in a member, and has the function through it. */
static void write_block_address(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_viewer *viewer = out->viewer;
    uint64_t count = irl_ll_get(viewer, value, LL_OPERAND_COUNT);
    uint64_t block =
        count ? irl_ll_operand(viewer, value, count - 1) : irl_ll_get(viewer, value, LL_ADDRESSED);
    irl_ll_write(out, "blockaddress(%V, %V)", irl_ll_parent(viewer, block), block);
}

static const char *word_for(const char *kind)
{
    static const char *const words[][2] = {
        {"UndefValue", "undef"},         {"PoisonValue", "poison"},
        {"ConstantPointerNull", "null"}, {"ConstantAggregateZero", "zeroinitializer"},
        {"ConstantTokenNone", "none"},   {"ConstantTargetNone", "zeroinitializer"},
        {"MetadataAsValue", "!…"}};
    for (size_t i = 0; i < IRL_COUNT(words); i++)
        if (irl_equal(words[i][0], kind))
            return words[i][1];
    return NULL;
}

void irl_ll_write_operand(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_viewer *viewer = out->viewer;
    const char *kind = irl_ll_kind(viewer, value);
    if (!kind) {
        irl_ll_write(out, value ? "<invalid: no value>" : irl_null);
    } else if (irl_among(kind, "Instruction Argument BasicBlock") ||
               irl_ll_is_global(viewer, value)) {
        write_reference(out, value);
    } else if (irl_among(kind, "ConstantInt ConstantFP")) {
        write_number(out, value, irl_equal(kind, "ConstantInt"));
    } else if (word_for(kind)) {
        irl_ll_write(out, word_for(kind));
    } else if (irl_starts_with(kind, "ConstantData")) {
        write_data(out, value, irl_ends_with(kind, "Array"));
    } else if (irl_among(kind, "ConstantArray ConstantStruct ConstantVector")) {
        write_aggregate(out, value, kind);
    } else if (irl_equal(kind, "ConstantExpr")) {
        write_expression(out, value);
    } else if (irl_equal(kind, "BlockAddress")) {
        write_block_address(out, value);
    } else if (irl_equal(kind, "InlineAsm")) {
        irl_ll_write(out, "asm %s%Q, %Q",
                     irl_ll_get(viewer, value, LL_ASM_EFFECTS) ? "sideeffect " : "",
                     irl_ll_string(viewer, value, LL_ASM_TEXT),
                     irl_ll_string(viewer, value, LL_ASM_CONSTRAINTS));
    } else if (irl_among(kind, "DSOLocalEquivalent NoCFIValue")) {
        irl_ll_write(out, kind[0] == 'D' ? "dso_local_equivalent %V" : "no_cfi %V",
                     irl_ll_operand(viewer, value, 0));
    } else {
        irl_ll_write(out, "%s(", kind);
        irl_ll_write_operands(out, value, 0, irl_ll_get(viewer, value, LL_OPERAND_COUNT));
        irl_ll_write(out, ")");
    }
}
