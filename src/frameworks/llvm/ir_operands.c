// .ll text: values as operands, which for a constant is all of it.
#include "floats.h"
#include "ir.h"

enum { PACKED = 2, SPLAT_LIMIT = 1 << 16 };

static void write_reference(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_ll *ll = out->ll;
    const char *sign = irl_ll_is_global(ll, value) ? "@" : "%";
    const struct irl_node *name = irl_ll_name(ll, value);
    int64_t slot = name ? -1 : irl_ll_slot(ll, value);
    if (name)
        irl_ll_write(out, "%s%N", sign, name);
    else if (slot >= 0)
        irl_ll_write(out, "%s%u", sign, (uint64_t)slot);
    else
        irl_ll_write(out, irl_ll_get(ll, value, LL_HAS_NAME) ? "<name not found>" : "<badref>");
}

static void write_integer(struct irl_ll_writer *out, struct irl_apint number, bool is_byte)
{
    if (number.width == 1 && !is_byte)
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
    if (wide == wide)
        return result;
    return (uint64_t)(bits >> 31) << 63 | UINT64_C(0x7ff) << 52 | (uint64_t)(bits & 0x7fffff) << 29;
}

static void write_hex(struct irl_ll_writer *out, __uint128_t bits, unsigned width)
{
    struct irl_apint number = {width, (const uint8_t *)&bits};
    irl_apint_hex(&out->text, number);
}

/** "+qnan", "-snan(0x1)": the payload is what follows the bit that makes it quiet. */
static void write_nan(struct irl_ll_writer *out, struct irl_apfloat number)
{
    if (irl_equal(number.format->name, "ppc_fp128"))
        number = (struct irl_apfloat){irl_float_format_named("f64"), (uint64_t)number.bits};
    unsigned payload_bits = number.format->precision - 2;
    bool is_quiet = number.bits >> payload_bits & 1;
    if (is_quiet && !(number.bits << (128 - payload_bits))) {
        irl_ll_write(out, "qnan");
        return;
    }
    irl_ll_write(out, is_quiet ? "nan(" : "snan(");
    write_hex(out, number.bits, payload_bits);
    irl_ll_write(out, ")");
}

/** As a printer that has words for infinities and NaNs does, and `f0x` for the bits. */
static void write_float_in_own_format(struct irl_ll_writer *out, struct irl_apfloat number)
{
    struct irl_float_parts parts = irl_float_split(number);
    unsigned width = number.format->width;
    if (parts.class == IRL_INFINITE || parts.class == IRL_NAN) {
        irl_ll_write(out, parts.negative ? "-" : "+");
        if (parts.class == IRL_NAN)
            write_nan(out, number);
        else
            irl_ll_write(out, "inf");
    } else if (!irl_apfloat_short_text(&out->text, number)) {
        irl_ll_write(out, "f0x");
        if (width > 64)
            irl_buf_printf(&out->text, "%0*" PRIX64, (int)(width - 64) / 4,
                           (uint64_t)(number.bits >> 64));
        irl_buf_printf(&out->text, "%0*" PRIX64, (int)IRL_MIN(width, 64) / 4,
                       (uint64_t)number.bits);
    }
}

static void write_float(struct irl_ll_writer *out, struct irl_apfloat number)
{
    if (out->ll->study->writes_float_words) {
        write_float_in_own_format(out, number);
        return;
    }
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

static bool is_zero(struct irl_apint number)
{
    for (unsigned bit = 0; bit < number.width; bit++)
        if (number.bytes[bit / 8] >> bit % 8 & 1)
            return false;
    return true;
}

enum irl_ll_member irl_ll_number_member(const char *kind)
{
    if (irl_equal(kind, "ConstantFP"))
        return LL_REAL;
    return irl_equal(kind, "ConstantByte") ? LL_BYTE : LL_NUMBER;
}

/** One of a vector type stands for all its lanes. */
static void write_number(struct irl_ll_writer *out, uint64_t value, enum irl_ll_member member)
{
    struct irl_ll *ll = out->ll;
    uint64_t type = irl_ll_get(ll, value, LL_TYPE), lane = irl_ll_scalar_type(ll, type);
    uint64_t address = irl_ll_address(ll, value, member);
    struct irl_apint integer;
    struct irl_apfloat real;
    const char *trouble;
    if (member == LL_REAL)
        trouble = irl_apfloat_read_padded(ll->stop, address, irl_ll_float_format(ll, lane), &real);
    else
        trouble = irl_apint_read(ll->stop, address, &integer);
    if (trouble) {
        irl_ll_write(out, "%s", trouble);
        return;
    }
    if (lane != type && (member == LL_REAL ? !real.bits : is_zero(integer))) {
        irl_ll_write(out, "zeroinitializer");
        return;
    }
    irl_ll_write(out, lane != type ? "splat (%T " : "", lane);
    if (member == LL_REAL)
        write_float(out, real);
    else
        write_integer(out, integer, member == LL_BYTE);
    irl_ll_write(out, lane != type ? ")" : "");
}

static bool is_repeated(struct irl_stop *stop, uint64_t data, uint64_t size, uint64_t count)
{
    const char *bytes = count <= SPLAT_LIMIT ? irl_read_bytes(stop, data, size * count) : NULL;
    return bytes && count && memcmp(bytes, bytes + size, size * (count - 1)) == 0;
}

/** An array or a vector of plain numbers, which lie side by side. */
static void write_data(struct irl_ll_writer *out, uint64_t value, bool is_array)
{
    struct irl_ll *ll = out->ll;
    uint64_t type = irl_ll_get(ll, value, LL_TYPE), element = irl_ll_type_part(ll, type, 0);
    uint64_t count = irl_ll_get(ll, type, is_array ? LL_ARRAY_LENGTH : LL_VECTOR_LENGTH);
    uint64_t data = irl_ll_get(ll, value, LL_BYTES);
    const struct irl_float_format *format = irl_ll_float_format(ll, element);
    uint8_t bytes[8];
    unsigned width = format ? format->width : irl_ll_get(ll, element, LL_TYPE_DATA);
    uint64_t size = IRL_MIN(width / 8, sizeof bytes);
    if (is_array && width == 8) {
        irl_ll_write(out, "c%Q", irl_string_at(ll->viewer, data, count).node);
        return;
    }
    bool splat = !is_array && ll->study->writes_splats && is_repeated(ll->stop, data, size, count);
    const char *open = is_array ? "[" : "<", *close = is_array ? "]" : ">";
    irl_ll_write(out, splat ? "splat (" : open);
    for (uint64_t i = 0; i < (splat ? 1 : count) && irl_ll_has_room(out); i++) {
        irl_ll_write(out, "%s%T ", i ? ", " : "", element);
        if (!irl_read(ll->stop, data + i * size, bytes, size))
            irl_ll_write(out, "%s", irl_unreadable(ll->stop, data + i * size));
        else if (format)
            write_float(out, irl_apfloat_from_bytes(format, bytes));
        else
            write_integer(out, (struct irl_apint){size * 8, bytes}, false);
    }
    irl_ll_write(out, splat ? ")" : close);
}

void irl_ll_write_operands(struct irl_ll_writer *out, uint64_t user, uint64_t first, uint64_t end)
{
    for (uint64_t i = first; i < end && irl_ll_has_room(out); i++)
        irl_ll_write(out, "%s%A", i > first ? ", " : "", irl_ll_operand(out->ll, user, i));
}

static bool is_splat(struct irl_ll *ll, uint64_t vector, uint64_t count)
{
    uint64_t first = irl_ll_operand(ll, vector, 0), same = 1;
    while (same < IRL_MIN(count, SPLAT_LIMIT) && irl_ll_operand(ll, vector, same) == first)
        same++;
    return same == count &&
           irl_among(irl_ll_kind(ll, first), "ConstantInt ConstantByte ConstantFP");
}

static void write_aggregate(struct irl_ll_writer *out, uint64_t value, const char *kind)
{
    struct irl_ll *ll = out->ll;
    uint64_t count = irl_ll_operand_count(ll, value);
    const char *open = "[", *close = "]";
    if (irl_equal(kind, "ConstantStruct")) {
        bool packed = irl_ll_get(ll, irl_ll_get(ll, value, LL_TYPE), LL_TYPE_DATA) & PACKED;
        open = packed ? "<{ " : "{ ";
        close = packed ? " }>" : " }";
    } else if (irl_equal(kind, "ConstantVector")) {
        bool splat = ll->study->writes_splats && is_splat(ll, value, count);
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
    struct irl_ll *ll = out->ll;
    uint64_t count = irl_ll_operand_count(ll, value);
    bool indexes = irl_equal(irl_ll_opcode(ll, value), "GetElementPtr");
    // These have more to them than their operands.
    if (irl_among(irl_ll_opcode(ll, value), "ICmp FCmp ExtractValue InsertValue ShuffleVector"))
        irl_ll_doubt(ll, LL_EXPRESSION_MEMBERS);
    irl_ll_write_opcode(out, value);
    irl_ll_write(out, " (");
    if (indexes)
        irl_ll_write(out, "%T, ", irl_ll_get(ll, value, LL_CONSTANT_SOURCE));
    irl_ll_write_operands(out, value, 0, count);
    irl_ll_write(out, count == 1 && !indexes ? " to %T)" : ")", irl_ll_get(ll, value, LL_TYPE));
}

/** The block is the last operand, or else a member. */
static void write_block_address(struct irl_ll_writer *out, uint64_t value)
{
    struct irl_ll *ll = out->ll;
    uint64_t count = irl_ll_operand_count(ll, value);
    uint64_t block =
        count ? irl_ll_operand(ll, value, count - 1) : irl_ll_get(ll, value, LL_ADDRESSED);
    irl_ll_write(out, "blockaddress(%V, %V)", irl_ll_parent(ll, block), block);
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
    struct irl_ll *ll = out->ll;
    const char *kind = irl_ll_kind(ll, value);
    uint64_t type = irl_equal(kind, "ConstantPointerNull") ? irl_ll_get(ll, value, LL_TYPE) : 0;
    uint64_t lane = irl_ll_scalar_type(ll, type);
    if (!kind) {
        irl_ll_write(out, value ? "<invalid: no value>" : irl_null);
    } else if (irl_among(kind, "Instruction Argument BasicBlock") || irl_ll_is_global(ll, value)) {
        write_reference(out, value);
    } else if (irl_among(kind, "ConstantInt ConstantByte ConstantFP")) {
        write_number(out, value, irl_ll_number_member(kind));
    } else if (lane != type) { // of null pointers
        irl_ll_write(out, "splat (%T null)", lane);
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
        irl_ll_write(
            out, "asm %s%Q, %Q", irl_ll_get(ll, value, LL_ASM_EFFECTS) ? "sideeffect " : "",
            irl_ll_string(ll, value, LL_ASM_TEXT), irl_ll_string(ll, value, LL_ASM_CONSTRAINTS));
    } else if (irl_among(kind, "DSOLocalEquivalent NoCFIValue")) {
        irl_ll_write(out, kind[0] == 'D' ? "dso_local_equivalent %V" : "no_cfi %V",
                     irl_ll_operand(ll, value, 0));
    } else {
        irl_ll_write(out, "%s(", kind);
        irl_ll_write_operands(out, value, 0, irl_ll_operand_count(ll, value));
        irl_ll_write(out, ")");
    }
}
