// The range classes, and named attributes.
#include "nodes.h"

enum { WORD_LIMIT = 8 };

// What the base of a range points into.
enum source { VALUES, TYPES, OPERANDS, RESULTS, SUCCESSORS, BLOCKS, REGIONS, REGION_POINTERS };

static struct irl_mlir_run run_from(struct irl_mlir *mlir, enum source source,
                                    struct irl_mlir_span span)
{
    static const enum irl_mlir_what pointed_to[] = {[VALUES] = WHAT_VALUE,
                                                    [TYPES] = WHAT_TYPE,
                                                    [BLOCKS] = WHAT_BLOCK,
                                                    [REGION_POINTERS] = WHAT_REGION};
    struct irl_mlir_value first;
    if (source == OPERANDS || source == SUCCESSORS)
        return irl_mlir_uses(mlir, source == OPERANDS ? WHAT_VALUE : WHAT_BLOCK, span);
    if (source == REGIONS)
        return (struct irl_mlir_run){WHAT_REGION, span.count, span.start,
                                     irl_mlir_offset(mlir, REGION_SIZE)};
    if (source != RESULTS)
        return irl_mlir_pointers(pointed_to[source], span);
    if (span.count && !irl_mlir_read_value(mlir, span.start, &first) && !first.is_argument &&
        span.count <= irl_mlir_get(mlir, first.owner, OP_RESULTS) - first.index)
        return (struct irl_mlir_run){WHAT_VALUE, span.count, first.index,
                                     .results_of = first.owner};
    return (struct irl_mlir_run){WHAT_VALUE, span.count ? UINT64_MAX : 0};
}

// A range of a base and a count. If the base is a PointerUnion, its tag is in the highest of its
// three spare bits.
static const struct tagged {
    const char *name;
    unsigned tag_shift;
    enum source sources[4];
} tagged_ranges[] = {
    {"ValueRange", 1, {VALUES, OPERANDS, RESULTS}},
    {"TypeRange", 1, {VALUES, TYPES, OPERANDS, RESULTS}},
    {"OperandRange", 3, {OPERANDS}},
    {"ResultRange", 3, {RESULTS}},
    {"SuccessorRange", 3, {SUCCESSORS}},
    {"BlockRange", 2, {SUCCESSORS, BLOCKS}},
    {"RegionRange", 1, {REGIONS, REGION_POINTERS, REGION_POINTERS}},
};

static const struct tagged *tagged_named(const char *name, size_t length)
{
    for (size_t i = 0; i < IRL_COUNT(tagged_ranges); i++)
        if (strlen(tagged_ranges[i].name) == length &&
            !strncmp(tagged_ranges[i].name, name, length))
            return &tagged_ranges[i];
    return NULL;
}

static struct irl_mlir_run tagged_run(struct irl_mlir *mlir, const struct tagged *range,
                                      uint64_t base, uint64_t count)
{
    struct irl_mlir_run run =
        run_from(mlir, range->sources[base % IRL_MLIR_WORD >> range->tag_shift],
                 (struct irl_mlir_span){irl_mlir_untagged(base), count});
    run.as_types = irl_equal(range->name, "TypeRange");
    return run;
}

static const char *name_of(struct irl_node *node)
{
    return irl_mlir_own_name(irl_type_strip(node->value.type));
}

static void open_tagged(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    const char *name = name_of(node);
    irl_mlir_set_run(mlir, node,
                     tagged_run(mlir, tagged_named(name, strlen(name)), words[0], words[1]));
}

// Two iterators, each a base and an index.
static void open_types(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    const char *name = name_of(node), *end = strchr(name, '>'), *inner = end;
    while (inner > name && irl_is_word_char(inner[-1]))
        inner--;
    const struct tagged *range = tagged_named(inner, end - inner);
    struct irl_mlir_run run =
        range ? tagged_run(mlir, range, words[0], words[3])
              : irl_mlir_pointers(WHAT_VALUE, (struct irl_mlir_span){
                                                  words[0], (words[1] - words[0]) / IRL_MLIR_WORD});
    uint64_t skipped = range ? IRL_MIN(words[1], run.count) : 0;
    run.start += skipped * (run.results_of ? 1 : run.stride);
    run.count -= skipped;
    run.as_types = true;
    irl_mlir_set_run(mlir, node, run);
}

// An op, and then the first operand and the count in 32 bits each.
static void open_mutable(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_mlir_op op;
    uint64_t first = (uint32_t)words[1], count = words[1] >> 32;
    const char *trouble = irl_mlir_read_op(mlir, words[0], &op);
    struct irl_mlir_span operands = {op.operands.start + first * irl_mlir_offset(mlir, USE_SIZE),
                                     count};
    irl_mlir_set_run(mlir, node, irl_mlir_uses(mlir, WHAT_VALUE, operands));
    if (trouble || first + count > op.operands.count)
        node->trouble = trouble ? trouble : irl_invalid(mlir->stop, "it reaches past the operands");
}

// These two always run to the end of a use list.
static void open_users(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    irl_mlir_set_run(mlir, node, irl_mlir_users(mlir, words[0]));
}

static void open_uses(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_mlir_list uses = irl_mlir_uses_from(mlir, words[0]);
    irl_mlir_set_run(mlir, node, irl_mlir_listed(WHAT_OPERAND, &uses));
}

// The results that are left, each with its use list; the first list is under way.
static void open_result_users(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_mlir_run results =
        run_from(mlir, RESULTS, (struct irl_mlir_span){words[0], words[3]});
    struct irl_mlir_list all = {.broken = results.count == UINT64_MAX};
    bool users = strstr(name_of(node), "ValueUserIterator");
    for (uint64_t i = words[1]; i < results.count && !all.broken; i++) {
        uint64_t result = irl_mlir_result(mlir, results.results_of, results.start + i);
        struct irl_mlir_list uses = irl_mlir_uses_from(
            mlir, i == words[1] ? words[4] : irl_mlir_get(mlir, result, VALUE_FIRST_USE));
        IRL_EACH(use, &uses.items)
            IRL_PUSH(mlir->arena, &all.items, users ? irl_mlir_get(mlir, *use, USE_OWNER) : *use);
        all.broken = uses.broken;
    }
    irl_mlir_set_run(mlir, node, irl_mlir_listed(users ? WHAT_OP : WHAT_OPERAND, &all));
}

// It starts with a SmallVector.
static void open_attribute_list(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_mlir_span pairs = {words[0], (uint32_t)words[1]};
    irl_mlir_entries entries = {0};
    if (pairs.count <= words[1] >> 32 && irl_mlir_span_is_readable(mlir, pairs, IRL_MLIR_PAIR))
        irl_mlir_add_named(mlir, pairs, mlir->arena, &entries);
    else
        node->trouble = irl_mlir_none_at(mlir, "attributes", pairs.start);
    irl_mlir_set_entries(mlir, node, entries);
}

static void write_named(struct irl_mlir_text *text, uint64_t address, const void *data)
{
    (void)address;
    const uint64_t *words = data;
    struct irl_mlir_entry entry = {irl_mlir_string(text->mlir, words[0]), words[1]};
    irl_mlir_put_entries(text, &(irl_mlir_entries){&entry, 1});
}

static void print_named(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_named, 0, node->data);
}

static void named_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const uint64_t *words = node->data;
    IRL_MLIR_ROW(mlir, into, "name", irl_mlir_make(mlir, WHAT_ATTRIBUTE, words[0]));
    IRL_MLIR_ROW(mlir, into, "value", irl_mlir_make(mlir, WHAT_ATTRIBUTE, words[1]));
}

static void open_named(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    static const struct irl_node_ops ops = {print_named, named_fields, .method = irl_mlir_method};
    node->ops = &ops;
    node->data = irl_arena_copy(mlir->arena, words, IRL_MLIR_PAIR);
    if (!irl_mlir_string(mlir, words[0]))
        node->trouble = irl_mlir_none_at(mlir, "name", words[0]);
}

static const struct range {
    const char *scope, *pattern;
    size_t words;
    irl_mlir_range_opener *open;
} ranges[] = {
    {"mlir::", "ValueTypeRange<*Range>", 4, open_types},
    {"mlir::", "ValueTypeRange<*ArrayRef<mlir::*>*", 2, open_types},
    {"mlir::", "MutableOperandRange", 2, open_mutable},
    {"mlir::", "OpBuilder", 4, irl_mlir_open_builder},
    {"mlir::", "ImplicitLocOpBuilder", 4, irl_mlir_open_builder},
    {"mlir::", "RewriterBase", 5, irl_mlir_open_builder},
    {"mlir::", "IRRewriter", 5, irl_mlir_open_builder},
    {"mlir::", "*PatternRewriter", 5, irl_mlir_open_builder},
    {"llvm::", "ilist_iterator<llvm::ilist_detail::node_options<mlir::Operation,*", 1,
     irl_mlir_open_op_iterator},
    {"llvm::", "iterator_range<mlir::Region::OpIterator>", 3, irl_mlir_open_op_range},
    {"llvm::", "iterator_range<mlir::detail::op_iterator<*", 3, irl_mlir_open_op_range},
    {"llvm::", "iterator_range<mlir::PredecessorIterator>", 1, irl_mlir_open_predecessors},
    {"mlir::", "NamedAttrList", 2, open_attribute_list},
    {"mlir::", "NamedAttribute", 2, open_named},
    {"llvm::", "iterator_range<mlir::ValueUserIterator<mlir::ValueUseIterator<*", 1, open_users},
    {"llvm::", "iterator_range<mlir::ValueUseIterator<mlir::OpOperand>*", 1, open_uses},
    {"llvm::", "iterator_range<mlir::ValueUserIterator<mlir::ResultRange::UseIterator*", 5,
     open_result_users},
    {"llvm::", "iterator_range<mlir::ResultRange::UseIterator>", 5, open_result_users},
};

static const struct range *range_named(const char *name)
{
    static const struct range tagged = {"mlir::", NULL, 2, open_tagged};
    for (size_t i = 0; i < IRL_COUNT(ranges); i++)
        if (irl_matches(ranges[i].pattern, name))
            return &ranges[i];
    return tagged_named(name, strlen(name)) ? &tagged : NULL;
}

uint64_t irl_mlir_range_size(const char *name)
{
    return tagged_named(name, strlen(name)) || irl_equal(name, "NamedAttribute") ? IRL_MLIR_PAIR
                                                                                 : 0;
}

bool irl_mlir_is_range(struct irl_type *type, const char *name)
{
    const struct range *range = range_named(name);
    return range ? irl_starts_with(irl_type_canonical(type), range->scope)
                 : strstr(name, "Adaptor") && irl_type_field(type, "odsOperands");
}

bool irl_mlir_open_range(struct irl_mlir *mlir, struct irl_node *node)
{
    const struct range *range = range_named(name_of(node));
    struct irl_node opened = *node;
    uint64_t words[WORD_LIMIT];
    opened.viewed = true;
    if (range)
        opened.trouble =
            irl_value_read(mlir->stop, &node->value, words, range->words * sizeof *words);
    if (!range)
        irl_mlir_open_adaptor(&opened);
    else if (!opened.trouble)
        range->open(mlir, &opened, words);
    if (opened.viewed)
        *node = opened;
    return opened.viewed;
}
