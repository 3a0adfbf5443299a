// The attributes that hold numbers: one, an array, or the elements of a tensor.
#include "../llvm/numbers.h"
#include "text.h"

// MLIR writes more elements than HEX_LIMIT as their bytes.
enum { HEX_LIMIT = 100, SCALAR_BYTES = 1024 };

// The members of the forms, as attributes.c lists them.
enum { ARRAY_ELEMENT_TYPE, ARRAY_SIZE, ARRAY_DATA };
enum { DENSE_TYPE, DENSE_DATA };
enum { SPARSE_TYPE, SPARSE_INDICES, SPARSE_VALUES };

static bool is_bool(struct irl_mlir_scalar scalar)
{
    return scalar.width == 1 && !scalar.is_signed && !scalar.is_unsigned;
}

static struct irl_value c_integer(struct irl_mlir *mlir, struct irl_apint number,
                                  struct irl_mlir_scalar scalar)
{
    uint64_t bits = 0;
    if (!number.width || number.width > 64)
        return (struct irl_value){0};
    memcpy(&bits, number.bytes, (number.width + 7) / 8);
    unsigned spare = 64 - number.width;
    if (is_bool(scalar))
        return irl_value_bool(mlir->stop, bits & 1);
    if (scalar.is_unsigned)
        return irl_value_from_bits(mlir->stop, irl_type_builtin(mlir->stop->modules, IRL_U64),
                                   bits << spare >> spare);
    return irl_value_int(mlir->stop, (int64_t)(bits << spare) >> spare);
}

static struct irl_value c_real(struct irl_mlir *mlir, struct irl_apfloat number)
{
    return irl_value_from_real(mlir->stop, irl_type_builtin(mlir->stop->modules, IRL_F64),
                               irl_apfloat_real(number));
}

static const char *read_float(struct irl_mlir *mlir, struct irl_mlir_object attribute,
                              struct irl_apfloat *ret)
{
    struct irl_mlir_scalar scalar =
        irl_mlir_scalar_of(mlir, irl_mlir_inner(mlir, attribute, NUMBER_TYPE, true));
    return irl_apfloat_read_padded(mlir->stop, irl_mlir_member(attribute, NUMBER_VALUE),
                                   scalar.format, ret);
}

struct irl_value irl_mlir_number_of(struct irl_mlir *mlir, struct irl_mlir_object attribute)
{
    struct irl_apint integer;
    struct irl_apfloat real;
    if (attribute.kind->is_type ||
        !(irl_mlir_is(attribute, "integer") || irl_mlir_is(attribute, "float")))
        return (struct irl_value){0};
    struct irl_mlir_scalar scalar =
        irl_mlir_scalar_of(mlir, irl_mlir_inner(mlir, attribute, NUMBER_TYPE, true));
    if (!scalar.width)
        return (struct irl_value){0};
    if (scalar.format)
        return read_float(mlir, attribute, &real) ? (struct irl_value){0} : c_real(mlir, real);
    return irl_apint_read(mlir->stop, irl_mlir_member(attribute, NUMBER_VALUE), &integer)
               ? (struct irl_value){0}
               : c_integer(mlir, integer, scalar);
}

void irl_mlir_print_integer(struct irl_mlir_text *text, struct irl_mlir_object attribute,
                            bool terse)
{
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_object type = irl_mlir_inner(mlir, attribute, NUMBER_TYPE, true);
    struct irl_mlir_scalar scalar = irl_mlir_scalar_of(mlir, type);
    struct irl_apint number;
    const char *trouble =
        irl_apint_read(mlir->stop, irl_mlir_member(attribute, NUMBER_VALUE), &number);
    if ((trouble || !type.kind || !type.kind->form) && irl_mlir_put_printed(text, attribute))
        return;
    if (!trouble && (!type.kind || !type.kind->form)) // its sign is not known
        return irl_mlir_put_template(text, attribute, IRL_ELLIPSIS " : $0");
    if (trouble)
        return irl_mlir_put(text, trouble);
    if (is_bool(scalar))
        return irl_mlir_put(text, number.bytes[0] & 1 ? "true" : "false");
    irl_apint_decimal(&text->buf, number, !scalar.is_unsigned);
    if (!terse || !irl_mlir_is(type, "integer") || scalar.width != 64 || scalar.is_signed ||
        scalar.is_unsigned)
        irl_mlir_put_template(text, attribute, " : $0");
}

void irl_mlir_print_float(struct irl_mlir_text *text, struct irl_mlir_object attribute, bool terse)
{
    struct irl_apfloat number;
    const char *trouble = read_float(text->mlir, attribute, &number);
    if (trouble && irl_mlir_put_printed(text, attribute)) // a format that irlens does not know
        return;
    if (trouble)
        return irl_mlir_put(text, trouble);
    if (irl_apfloat_exact_text(&text->buf, number) || !terse ||
        !irl_equal(number.format->name, "f64"))
        irl_mlir_put_template(text, attribute, " : $0");
}

struct irl_mlir_dense {
    struct irl_mlir_span shape, data;
    struct irl_mlir_scalar scalar;
    uint64_t count, stride; // of a number, in bytes; 0 if they are bits
    bool is_splat, is_complex, is_string;
};

static bool read_array(struct irl_mlir *mlir, struct irl_mlir_object array,
                       struct irl_mlir_dense *ret)
{
    *ret = (struct irl_mlir_dense){
        .data = irl_mlir_span_at(mlir, irl_mlir_member(array, ARRAY_DATA)),
        .scalar = irl_mlir_scalar_of(mlir, irl_mlir_inner(mlir, array, ARRAY_ELEMENT_TYPE, true)),
        .count = irl_mlir_word(mlir, irl_mlir_member(array, ARRAY_SIZE))};
    ret->stride = ret->count ? ret->data.count / ret->count : 1;
    return ret->scalar.width && ret->stride && ret->stride <= SCALAR_BYTES &&
           irl_mlir_span_is_readable(mlir, ret->data, 1);
}

static bool count_elements(struct irl_mlir *mlir, struct irl_mlir_dense *elements)
{
    elements->count = 1;
    if (elements->shape.count > IRL_MLIR_DEPTH_LIMIT)
        return false;
    for (uint64_t i = 0; i < elements->shape.count; i++)
        if (__builtin_mul_overflow(elements->count,
                                   irl_mlir_word(mlir, elements->shape.start + i * IRL_MLIR_WORD),
                                   &elements->count))
            return false;
    return true;
}

// Where an i1 takes a bit, a splat is a byte of all ones or all zeros. Where it takes a byte, a
// splat is one element. So a lone byte of 1 is either a splat, or `true` followed by `false`s.
static bool find_splat(struct irl_mlir *mlir, struct irl_mlir_object dense,
                       struct irl_mlir_dense *elements)
{
    uint64_t size =
        elements->is_string ? 1 : (elements->scalar.width + 7U) / 8 << elements->is_complex;
    elements->is_splat = elements->data.count == size;
    if (!elements->is_splat || elements->scalar.width != 1 || elements->is_complex ||
        elements->count < 2 || elements->count > 8)
        return true;
    uint8_t byte = irl_mlir_number(mlir, elements->data.start, 1);
    elements->is_splat = byte == 0 || byte == UINT8_MAX;
    if (byte != 1)
        return true;
    struct irl_mlir_span answer;
    bool answered = irl_mlir_ask(mlir, irl_mlir_accessor(mlir, "mlir::DenseElementsAttr::isSplat"),
                                 dense.storage, &answer);
    elements->is_splat = (uint8_t)answer.start;
    return answered;
}

static bool read_dense(struct irl_mlir *mlir, struct irl_mlir_object dense,
                       struct irl_mlir_dense *ret)
{
    bool is_string = irl_mlir_is(dense, "dense_string_elements");
    if (!dense.kind || !dense.kind->form || dense.kind->form->print != irl_mlir_print_dense)
        return false;
    struct irl_mlir_object type = irl_mlir_inner(mlir, dense, DENSE_TYPE, true);
    if (!irl_mlir_is(type, "tensor") && !irl_mlir_is(type, "vector") &&
        !irl_mlir_is(type, "memref"))
        return false;
    struct irl_mlir_object element = irl_mlir_inner(mlir, type, SHAPED_ELEMENT_TYPE, true);
    *ret = (struct irl_mlir_dense){
        .shape = irl_mlir_span_at(mlir, irl_mlir_member(type, SHAPED_SHAPE)),
        .data = irl_mlir_span_at(mlir, irl_mlir_member(dense, DENSE_DATA)),
        .is_complex = irl_mlir_is(element, "complex"),
        .is_string = is_string};
    ret->scalar = irl_mlir_scalar_of(mlir, ret->is_complex ? irl_mlir_inner(mlir, element, 0, true)
                                                           : element);
    if (!(is_string || ret->scalar.width) || !count_elements(mlir, ret) ||
        !find_splat(mlir, dense, ret))
        return false;
    uint64_t stored = ret->is_splat ? 1 : ret->count;
    if (is_string)
        return ret->data.count == stored &&
               irl_mlir_span_is_readable(mlir, ret->data, IRL_MLIR_PAIR);
    ret->stride = stored ? ret->data.count / stored >> ret->is_complex : 0;
    bool fits;
    if (ret->stride)
        fits = 8 * ret->stride >= ret->scalar.width;
    else
        fits = !stored || (ret->scalar.width == 1 && 8 * ret->data.count >= stored);
    return fits && ret->stride <= SCALAR_BYTES && irl_mlir_span_is_readable(mlir, ret->data, 1);
}

static void read_scalar(struct irl_mlir *mlir, const struct irl_mlir_dense *elements,
                        uint64_t index, uint8_t bytes[static SCALAR_BYTES])
{
    if (elements->stride)
        irl_read(mlir->stop, elements->data.start + index * elements->stride, bytes,
                 elements->stride);
    else
        bytes[0] = irl_mlir_number(mlir, elements->data.start + index / 8, 1) >> index % 8;
}

static void put_scalar(struct irl_mlir_text *text, const struct irl_mlir_dense *elements,
                       uint64_t index)
{
    uint8_t bytes[SCALAR_BYTES] = {0};
    struct irl_mlir_scalar scalar = elements->scalar;
    read_scalar(text->mlir, elements, index, bytes);
    if (scalar.format)
        irl_apfloat_exact_text(&text->buf, irl_apfloat_from_bytes(scalar.format, bytes));
    else if (scalar.width == 1)
        irl_mlir_put(text, bytes[0] & 1 ? "true" : "false");
    else
        irl_apint_decimal(&text->buf,
                          (struct irl_apint){IRL_MIN(scalar.width, 8 * SCALAR_BYTES), bytes},
                          !scalar.is_unsigned);
}

static void put_element(struct irl_mlir_text *text, uint64_t index, const void *data)
{
    const struct irl_mlir_dense *elements = data;
    index = elements->is_splat ? 0 : index;
    if (elements->is_string)
        return irl_mlir_put_string(
            text, irl_mlir_span_at(text->mlir, elements->data.start + index * IRL_MLIR_PAIR));
    if (!elements->is_complex)
        return put_scalar(text, elements, index);
    irl_mlir_put(text, "(");
    put_scalar(text, elements, 2 * index);
    irl_mlir_put(text, ",");
    put_scalar(text, elements, 2 * index + 1);
    irl_mlir_put(text, ")");
}

// The `count` elements from `first`, which make up the dimensions from `dim` on.
static void put_nested(struct irl_mlir_text *text, const struct irl_mlir_dense *elements,
                       uint64_t dim, uint64_t first, uint64_t count)
{
    if (dim == elements->shape.count)
        return put_element(text, first, elements);
    uint64_t size = irl_mlir_word(text->mlir, elements->shape.start + dim * IRL_MLIR_WORD);
    irl_mlir_put(text, "[");
    for (uint64_t i = 0; irl_mlir_item(text, i, size); i++)
        put_nested(text, elements, dim + 1, first + i * (count / size), count / size);
    irl_mlir_put(text, "]");
}

static void put_hex(struct irl_mlir_text *text, struct irl_mlir_span data)
{
    static const char digits[] = "0123456789ABCDEF";
    irl_mlir_put(text, "\"0x");
    for (uint64_t done = 0; done < data.count && !irl_mlir_is_full(text); done += SCALAR_BYTES) {
        uint8_t bytes[SCALAR_BYTES];
        size_t count = irl_read_some(text->mlir->stop, data.start + done, bytes,
                                     IRL_MIN(data.count - done, sizeof bytes));
        for (size_t i = 0; i < count; i++)
            irl_buf_add(&text->buf, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
    }
    irl_mlir_put(text, "\"");
}

static void put_dense(struct irl_mlir_text *text, struct irl_mlir_object dense, bool allow_hex)
{
    struct irl_mlir_dense elements;
    if (!read_dense(text->mlir, dense, &elements))
        irl_mlir_put(text, "<invalid: the data does not fit the type>");
    else if (elements.is_splat)
        put_element(text, 0, &elements);
    // A line that has to be cut says more in numbers.
    else if (allow_hex && elements.count > HEX_LIMIT && !elements.is_string &&
             text->list_limit == UINT64_MAX)
        put_hex(text, elements.data);
    else if (elements.count)
        put_nested(text, &elements, 0, 0, elements.count);
}

void irl_mlir_print_dense(struct irl_mlir_text *text, struct irl_mlir_object dense, bool terse)
{
    (void)terse;
    struct irl_mlir_dense elements;
    // A dialect's own types can be elements too, and only its code can read those.
    if (!read_dense(text->mlir, dense, &elements) && irl_mlir_put_printed(text, dense))
        return;
    irl_mlir_put(text, "dense<");
    put_dense(text, dense, true);
    irl_mlir_put_template(text, dense, "> : $0");
}

void irl_mlir_print_sparse(struct irl_mlir_text *text, struct irl_mlir_object sparse, bool terse)
{
    (void)terse;
    struct irl_mlir_object indices = irl_mlir_inner(text->mlir, sparse, SPARSE_INDICES, false);
    struct irl_mlir_dense elements;
    bool is_read = read_dense(text->mlir, irl_mlir_inner(text->mlir, sparse, SPARSE_VALUES, false),
                              &elements) &&
                   read_dense(text->mlir, indices, &elements);
    if (!is_read && irl_mlir_put_printed(text, sparse))
        return;
    irl_mlir_put(text, "sparse<");
    if (!is_read || elements.count) {
        put_dense(text, indices, false);
        irl_mlir_put(text, ", ");
        put_dense(text, irl_mlir_inner(text->mlir, sparse, SPARSE_VALUES, false), true);
    }
    irl_mlir_put_template(text, sparse, "> : $0");
}

void irl_mlir_print_dense_array(struct irl_mlir_text *text, struct irl_mlir_object array,
                                bool terse)
{
    (void)terse;
    struct irl_mlir_dense elements;
    if (!read_array(text->mlir, array, &elements)) {
        if (!irl_mlir_put_printed(text, array))
            irl_mlir_put(text, "array<<invalid: the data does not fit the type>>");
        return;
    }
    irl_mlir_put_template(text, array, elements.count ? "array<$0: " : "array<$0");
    for (uint64_t i = 0; irl_mlir_item(text, i, elements.count); i++)
        put_scalar(text, &elements, i);
    irl_mlir_put(text, ">");
}

const struct irl_mlir_dense *irl_mlir_read_dense(struct irl_mlir *mlir,
                                                 struct irl_mlir_object dense, uint64_t *count)
{
    struct irl_mlir_dense read;
    if (!(irl_mlir_is(dense, "dense_array") ? read_array : read_dense)(mlir, dense, &read))
        return NULL;
    *count = read.count;
    return irl_arena_copy(mlir->arena, &read, sizeof read);
}

struct irl_value irl_mlir_dense_element(struct irl_mlir *mlir,
                                        const struct irl_mlir_dense *elements, uint64_t index)
{
    struct irl_mlir_scalar scalar = elements->scalar;
    struct irl_node node = {.words = irl_mlir_line(mlir, put_element, index, elements)};
    if (!elements->is_string && !elements->is_complex) {
        uint8_t bytes[SCALAR_BYTES] = {0};
        read_scalar(mlir, elements, elements->is_splat ? 0 : index, bytes);
        if (scalar.format)
            node.number = c_real(mlir, irl_apfloat_from_bytes(scalar.format, bytes));
        else
            node.number = c_integer(mlir, (struct irl_apint){scalar.width, bytes}, scalar);
    }
    return irl_node_value(mlir->viewer, node);
}
