// The builtin attributes, except for their numbers.
#include "text.h"

static void print_dictionary(struct irl_mlir_text *text, struct irl_mlir_object dictionary,
                             bool terse)
{
    (void)terse;
    IRL_AUTO_ARENA arena = {0};
    irl_mlir_entries entries = {0};
    irl_mlir_add_dictionary(text->mlir, dictionary.storage, &arena, &entries);
    irl_mlir_put(text, "{");
    irl_mlir_put_entries(text, &entries);
    irl_mlir_put(text, "}");
}

static void put_symbol(struct irl_mlir_text *text, struct irl_mlir_object reference)
{
    struct irl_mlir *mlir = text->mlir;
    const char *name = NULL;
    if (irl_mlir_is(reference, "symbol_ref"))
        name = irl_mlir_string(mlir, irl_mlir_word(mlir, irl_mlir_member(reference, 0)));
    irl_mlir_put(text, "@");
    if (irl_equal(name, ""))
        irl_mlir_put(text, "<<INVALID EMPTY SYMBOL>>");
    else
        irl_mlir_put_keyword(text, name);
}

static void print_symbol_ref(struct irl_mlir_text *text, struct irl_mlir_object reference,
                             bool terse)
{
    (void)terse;
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_span nested = irl_mlir_span_at(mlir, irl_mlir_member(reference, 1));
    put_symbol(text, reference);
    if (irl_mlir_check_span(text, nested, IRL_MLIR_WORD))
        for (uint64_t i = 0; i < nested.count && !irl_mlir_is_full(text); i++) {
            irl_mlir_put(text, "::");
            put_symbol(text,
                       irl_mlir_object_at(
                           mlir, irl_mlir_word(mlir, nested.start + i * IRL_MLIR_WORD), false));
        }
}

// They are numbered in the order in which one text meets them, inside a dialect's attributes too.
static void print_distinct(struct irl_mlir_text *text, struct irl_mlir_object distinct, bool terse)
{
    (void)terse;
    if (irl_mlir_put_printed(text, distinct))
        return;
    size_t *number = irl_table_get(&text->distinct, distinct.storage);
    if (!number) {
        number = irl_arena_copy(text->mlir->arena, &text->distinct.count, sizeof *number);
        irl_table_put(&text->distinct, distinct.storage, number);
    }
    IRL_MLIR_PUTF(text, "distinct[%zu]", *number);
    bool is_unit = irl_mlir_is(irl_mlir_inner(text->mlir, distinct, 0, false), "unit");
    irl_mlir_put_template(text, distinct, is_unit ? "<>" : "<$0>");
}

// The data comes later where a flag before it tells whether it is a splat.
#define DENSE(accessor)                                                                            \
    {                                                                                              \
        {"type", SHAPE_TYPE, 8, 0, "DenseElementsAttr::getType"},                                  \
        {                                                                                          \
            "data", SHAPE_OWN_DATA, 24, 32, "DenseElementsAttr::" accessor                         \
        }                                                                                          \
    }

const struct irl_mlir_form irl_mlir_builtin_attributes[] = {
    {"builtin.unit", "mlir::UnitAttr", "unit"},
    {"builtin.string",
     "mlir::StringAttr",
     "$0{ : $1}",
     {{"value", SHAPE_STRING, 16}, {"type", SHAPE_TYPE, 8}}},
    {"builtin.integer",
     "mlir::IntegerAttr",
     NULL,
     {{"type", SHAPE_TYPE, 8}, {"value", SHAPE_OWN, 16}},
     irl_mlir_print_integer},
    {"builtin.float",
     "mlir::FloatAttr",
     NULL,
     {{"type", SHAPE_TYPE, 8}, {"value", SHAPE_OWN, 16}},
     irl_mlir_print_float},
    {"builtin.type", "mlir::TypeAttr", "$0", {{"value", SHAPE_TYPE, 8}}},
    {"builtin.array", "mlir::ArrayAttr", "[~0]", {{"value", SHAPE_ATTRIBUTES, 8}}},
    {"builtin.dictionary",
     "mlir::DictionaryAttr",
     NULL,
     {{"value", SHAPE_OWN_PAIRS, 8}},
     print_dictionary},
    {"builtin.symbol_ref",
     "mlir::SymbolRefAttr",
     NULL,
     {{"rootReference", SHAPE_ATTRIBUTE, 8}, {"nestedReferences", SHAPE_ATTRIBUTES, 16}},
     print_symbol_ref},
    {"builtin.affine_map", "mlir::AffineMapAttr", "affine_map<$0>", {{"value", SHAPE_MAP, 8}}},
    {"builtin.integer_set", "mlir::IntegerSetAttr", "affine_set<$0>", {{"value", SHAPE_SET, 8}}},
    {"builtin.strided_layout",
     "mlir::StridedLayoutAttr",
     "strided<[$1]{, offset: $0}>",
     {{"offset", SHAPE_DIM, 8}, {"strides", SHAPE_DIMS, 16}}},
    {"builtin.distinct",
     "mlir::DistinctAttr",
     NULL,
     {{"referencedAttr", SHAPE_ATTRIBUTE, 8}},
     print_distinct},
    {"builtin.opaque",
     "mlir::OpaqueAttr",
     NULL,
     {{"dialectNamespace", SHAPE_ATTRIBUTE, 8},
      {"attrData", SHAPE_STRING, 16},
      {"type", SHAPE_TYPE, 32}},
     irl_mlir_print_opaque},
    {"builtin.dense_array",
     "mlir::DenseArrayAttr",
     NULL,
     {{"elementType", SHAPE_TYPE, 8}, {"size", SHAPE_OWN, 16}, {"rawData", SHAPE_OWN_DATA, 24}},
     irl_mlir_print_dense_array},
    {"builtin.dense_int_or_fp_elements", "mlir::DenseIntOrFPElementsAttr", NULL,
     DENSE("getRawData"), irl_mlir_print_dense},
    {"builtin.dense_typed_elements", "mlir::DenseTypedElementsAttr", NULL, DENSE("getRawData"),
     irl_mlir_print_dense},
    {"builtin.dense_string_elements", "mlir::DenseStringElementsAttr", NULL,
     DENSE("getRawStringData"), irl_mlir_print_dense},
    {"builtin.dense_resource_elements",
     "mlir::DenseResourceElementsAttr",
     NULL,
     {{"type", SHAPE_TYPE, 8}}},
    {"builtin.sparse_elements",
     "mlir::SparseElementsAttr",
     NULL,
     {{"type", SHAPE_TYPE, 8}, {"indices", SHAPE_ATTRIBUTE, 24}, {"values", SHAPE_ATTRIBUTE, 32}},
     irl_mlir_print_sparse},
    {NULL},
};

void irl_mlir_add_named(struct irl_mlir *mlir, struct irl_mlir_span pairs, struct irl_arena *arena,
                        irl_mlir_entries *into)
{
    for (uint64_t i = 0; i < pairs.count && !irl_interrupted(); i++) {
        struct irl_mlir_span pair = irl_mlir_span_at(mlir, pairs.start + i * IRL_MLIR_PAIR);
        const char *name = irl_mlir_string(mlir, pair.start);
        if (!name) {
            IRL_PUSH(arena, into, {"?", .text = irl_mlir_none_at(mlir, "name", pair.start)});
            return;
        }
        IRL_PUSH(arena, into, {name, pair.count});
    }
}

void irl_mlir_add_dictionary(struct irl_mlir *mlir, uint64_t storage, struct irl_arena *arena,
                             irl_mlir_entries *into)
{
    struct irl_mlir_object dictionary = irl_mlir_object_at(mlir, storage, false);
    if (irl_mlir_is(dictionary, "dictionary"))
        irl_mlir_add_named(mlir, irl_mlir_span_at(mlir, irl_mlir_member(dictionary, 0)), arena,
                           into);
    else if (storage)
        IRL_PUSH(arena, into, {"?", .text = irl_mlir_none_at(mlir, "dictionary", storage)});
}
