// The builtin types.
#include "../llvm/numbers.h"
#include "text.h"

#include <ctype.h>

enum { WIDTH_BITS = 30, SIGNED = 1, UNSIGNED = 2, INDEX_WIDTH = 64 };

// The members of the forms below.
enum { INTEGER_WIDTH, INTEGER_SIGNEDNESS };
enum { FUNCTION_INPUTS, FUNCTION_RESULTS };
enum { OPAQUE_DIALECT, OPAQUE_DATA };

// The width and the signedness share a word.
static struct irl_mlir_scalar integer_of(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    struct irl_mlir_span width, signedness;
    if (!irl_mlir_asked(mlir, type, INTEGER_WIDTH, &width) ||
        !irl_mlir_asked(mlir, type, INTEGER_SIGNEDNESS, &signedness)) {
        uint32_t packed =
            irl_mlir_number(mlir, irl_mlir_member(type, INTEGER_WIDTH), sizeof packed);
        width.start = packed % (1U << WIDTH_BITS);
        signedness.start = packed >> WIDTH_BITS;
    }
    return (struct irl_mlir_scalar){(uint32_t)width.start, (uint8_t)signedness.start == SIGNED,
                                    (uint8_t)signedness.start == UNSIGNED};
}

struct irl_mlir_scalar irl_mlir_scalar_of(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    if (irl_mlir_is(type, "index"))
        return (struct irl_mlir_scalar){INDEX_WIDTH};
    if (irl_mlir_is(type, "integer") && type.kind->is_type)
        return integer_of(mlir, type);
    const struct irl_float_format *format = NULL;
    if (type.kind && type.kind->form && irl_equal(type.kind->dialect, "builtin"))
        format = irl_float_format_named(strchr(type.kind->name, '.') + 1);
    return (struct irl_mlir_scalar){.width = format ? format->width : 0, .format = format};
}

static void print_integer(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    struct irl_mlir_scalar scalar = irl_mlir_scalar_of(text->mlir, type);
    if (scalar.is_signed || scalar.is_unsigned)
        irl_mlir_put(text, scalar.is_signed ? "s" : "u");
    IRL_MLIR_PUTF(text, "i%u", scalar.width);
}

struct irl_mlir_span irl_mlir_inputs(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    struct irl_mlir_span inputs;
    irl_mlir_asked(mlir, type, FUNCTION_INPUTS, &inputs);
    return inputs;
}

struct irl_mlir_span irl_mlir_outputs(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    struct irl_mlir_span results;
    irl_mlir_asked(mlir, type, FUNCTION_RESULTS, &results);
    return results;
}

static void print_function(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_span results = irl_mlir_outputs(mlir, type);
    bool bare =
        results.count == 1 &&
        irl_mlir_object_at(mlir, irl_mlir_word(mlir, results.start), true).kind != type.kind;
    irl_mlir_put(text, "(");
    irl_mlir_put_types(text, irl_mlir_inputs(mlir, type));
    irl_mlir_put(text, bare ? ") -> " : ") -> (");
    irl_mlir_put_types(text, results);
    irl_mlir_put(text, bare ? "" : ")");
}

static void print_tuple(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    irl_mlir_put(text, "tuple<");
    irl_mlir_put_types(text, irl_mlir_inputs(text->mlir, type));
    irl_mlir_put(text, ">");
}

// `name<2x?x`, with brackets around the sizes that `scalable` marks.
static void put_shape(struct irl_mlir_text *text, struct irl_mlir_object type,
                      struct irl_mlir_span scalable)
{
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_span shape = irl_mlir_span_at(mlir, irl_mlir_member(type, SHAPED_SHAPE));
    IRL_MLIR_PUTF(text, "%s<", strchr(type.kind->name, '.') + 1);
    if (!irl_mlir_check_span(text, shape, IRL_MLIR_WORD))
        return;
    for (uint64_t i = 0; i < shape.count && !irl_mlir_is_full(text); i++) {
        int64_t size = (int64_t)irl_mlir_word(mlir, shape.start + i * IRL_MLIR_WORD);
        if (size == INT64_MIN)
            irl_mlir_put(text, "?x");
        else if (i < scalable.count && irl_mlir_number(mlir, scalable.start + i, 1))
            IRL_MLIR_PUTF(text, "[%" PRId64 "]x", size);
        else
            IRL_MLIR_PUTF(text, "%" PRId64 "x", size);
    }
}

static void print_tensor(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    put_shape(text, type, (struct irl_mlir_span){0});
    irl_mlir_put_template(text, type, "$1{, $2}>");
}

static void print_vector(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    put_shape(text, type,
              irl_mlir_span_at(text->mlir, irl_mlir_member(type, VECTOR_SCALABLE_DIMS)));
    irl_mlir_put_template(text, type, "$1>");
}

static bool is_identity(struct irl_mlir *mlir, struct irl_mlir_object layout)
{
    if (!irl_mlir_is(layout, "affine_map"))
        return false;
    uint64_t map = irl_mlir_word(mlir, irl_mlir_member(layout, 0));
    uint64_t count = irl_mlir_get(mlir, map, MAP_RESULTS);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t expr =
            irl_mlir_word(mlir, map + irl_mlir_offset(mlir, MAP_SIZE) + i * IRL_MLIR_WORD);
        if (irl_mlir_get(mlir, expr, EXPR_KIND) != AFFINE_DIM ||
            irl_mlir_get(mlir, expr, EXPR_POSITION) != i)
            return false;
    }
    return count == irl_mlir_get(mlir, map, MAP_DIMS);
}

static void print_memref(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    put_shape(text, type, (struct irl_mlir_span){0});
    irl_mlir_put_template(
        text, type,
        is_identity(text->mlir, irl_mlir_inner(text->mlir, type, MEMREF_LAYOUT, false))
            ? "$1{, ~3}>"
            : "$1{, ~2}{, ~3}>");
}

// What a dialect that is not loaded wrote: `!dialect.word<...>` if it can be, or `!dialect<...>`.
void irl_mlir_print_opaque(struct irl_mlir_text *text, struct irl_mlir_object object, bool terse)
{
    (void)terse;
    struct irl_mlir *mlir = text->mlir;
    const char *dialect =
        irl_mlir_string(mlir, irl_mlir_word(mlir, irl_mlir_member(object, OPAQUE_DIALECT)));
    const char *data = irl_mlir_name_at(mlir, irl_mlir_member(object, OPAQUE_DATA)), *rest = data;
    if (!dialect || !data)
        return irl_mlir_put(text, "<invalid: opaque text that cannot be read>");
    while (irl_is_word_char(*rest) || *rest == '.')
        rest++;
    bool pretty =
        isalpha((unsigned char)*data) && (!*rest || (*rest == '<' && irl_ends_with(rest, ">")));
    IRL_MLIR_PUTF(text, pretty ? "%c%s.%s" : "%c%s<%s>", object.kind->is_type ? '!' : '#', dialect,
                  data);
    if (!object.kind->is_type)
        irl_mlir_put_template(text, object, "{ : $2}");
}

#define PLAIN(name, class_name) {"builtin." name, "mlir::" class_name, name}
#define SHAPED {"shape", SHAPE_DIMS, 8}, {"elementType", SHAPE_TYPE, 24}
#define FUNCTION                                                                                   \
    {                                                                                              \
        {"inputs", SHAPE_ASKED},                                                                   \
        {                                                                                          \
            "results", SHAPE_ASKED                                                                 \
        }                                                                                          \
    }

const struct irl_mlir_form irl_mlir_builtin_types[] = {
    PLAIN("index", "IndexType"),
    PLAIN("none", "NoneType"),
    PLAIN("bf16", "BFloat16Type"),
    PLAIN("f16", "Float16Type"),
    PLAIN("tf32", "FloatTF32Type"),
    PLAIN("f32", "Float32Type"),
    PLAIN("f64", "Float64Type"),
    PLAIN("f80", "Float80Type"),
    PLAIN("f128", "Float128Type"),
    PLAIN("f4E2M1FN", "Float4E2M1FNType"),
    PLAIN("f6E2M3FN", "Float6E2M3FNType"),
    PLAIN("f6E3M2FN", "Float6E3M2FNType"),
    PLAIN("f8E3M4", "Float8E3M4Type"),
    PLAIN("f8E4M3", "Float8E4M3Type"),
    PLAIN("f8E4M3B11FNUZ", "Float8E4M3B11FNUZType"),
    PLAIN("f8E4M3FN", "Float8E4M3FNType"),
    PLAIN("f8E4M3FNUZ", "Float8E4M3FNUZType"),
    PLAIN("f8E5M2", "Float8E5M2Type"),
    PLAIN("f8E5M2FNUZ", "Float8E5M2FNUZType"),
    PLAIN("f8E8M0FNU", "Float8E8M0FNUType"),
    {"builtin.integer",
     "mlir::IntegerType",
     NULL,
     {{"width", SHAPE_ASKED, 8}, {"signedness", SHAPE_ASKED, 8}},
     print_integer},
    {"builtin.complex", "mlir::ComplexType", "complex<$0>", {{"elementType", SHAPE_TYPE, 8}}},
    {"builtin.function", "mlir::FunctionType", NULL, FUNCTION, print_function},
    {"builtin.graph", "mlir::GraphType", NULL, FUNCTION, print_function},
    {"builtin.tuple", "mlir::TupleType", NULL, {{"types", SHAPE_ASKED}}, print_tuple},
    {"builtin.tensor",
     "mlir::RankedTensorType",
     NULL,
     {SHAPED, {"encoding", SHAPE_ATTRIBUTE, 32}},
     print_tensor},
    {"builtin.vector",
     "mlir::VectorType",
     NULL,
     {SHAPED, {"scalableDims", SHAPE_OWN, 32}},
     print_vector},
    {"builtin.memref",
     "mlir::MemRefType",
     NULL,
     {SHAPED, {"layout", SHAPE_ATTRIBUTE, 32}, {"memorySpace", SHAPE_ATTRIBUTE, 48}},
     print_memref},
    {"builtin.unranked_tensor",
     "mlir::UnrankedTensorType",
     "tensor<*x$0>",
     {{"elementType", SHAPE_TYPE, 8}}},
    {"builtin.unranked_memref",
     "mlir::UnrankedMemRefType",
     "memref<*x$0{, ~1}>",
     {{"elementType", SHAPE_TYPE, 8}, {"memorySpace", SHAPE_ATTRIBUTE, 16}}},
    {"builtin.opaque",
     "mlir::OpaqueType",
     NULL,
     {{"dialectNamespace", SHAPE_ATTRIBUTE, 8}, {"typeData", SHAPE_STRING, 16}},
     irl_mlir_print_opaque},
    {NULL},
};
