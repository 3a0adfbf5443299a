// The range classes, and named attributes.
#include "nodes.h"

enum { WORD_LIMIT = 8, NULL_LIMIT = 1024 };

// The words of a range, and of a pair of its iterators, each of which is a base and an index.
enum { BASE, COUNT };
enum { FIRST_BASE, FIRST_INDEX, END_BASE, END_INDEX };

// A range is a base and a count. Where the base may point to one of several things it has a tag,
// but those tags change between versions, so what is found at the base tells instead.

// An array of pointers has none to an op.
static bool is_use(struct irl_mlir *mlir, uint64_t address)
{
    return irl_mlir_use_facts.is_witness(mlir, address) ||
           (irl_mlir_is_op(mlir, irl_mlir_get(mlir, address, USE_OWNER)) &&
            !irl_mlir_get(mlir, address, USE_BACK));
}

static struct irl_mlir_run failed_run(const char *trouble)
{
    return (struct irl_mlir_run){WHAT_VALUE, .trouble = trouble};
}

static struct irl_mlir_run uses_run(struct irl_mlir *mlir, enum irl_mlir_what what,
                                    struct irl_mlir_span span)
{
    struct irl_mlir_op unused;
    const char *trouble = irl_mlir_check_use(mlir, span.start);
    if (!trouble) // it settles how far apart they are
        trouble = irl_mlir_read_op(mlir, irl_mlir_get(mlir, span.start, USE_OWNER), &unused);
    return trouble ? failed_run(trouble) : irl_mlir_uses(mlir, what, span);
}

static struct irl_mlir_run operands_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    return uses_run(mlir, WHAT_VALUE, span);
}

static struct irl_mlir_run successors_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    return uses_run(mlir, WHAT_BLOCK, span);
}

static struct irl_mlir_run results_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    struct irl_mlir_value first;
    const char *trouble = irl_mlir_read_value(mlir, span.start, &first);
    if (trouble)
        return failed_run(trouble);
    if (first.is_argument || span.count > irl_mlir_get(mlir, first.owner, OP_RESULTS) - first.index)
        return failed_run(irl_invalid(mlir->stop, "a size of %" PRId64, (int64_t)span.count));
    return (struct irl_mlir_run){WHAT_VALUE, span.count, first.index, .results_of = first.owner};
}

// An llvm::Repeated is one pointer and a count, where an array would have its second pointer.
static struct irl_mlir_run pointers_run(struct irl_mlir *mlir, enum irl_mlir_what what,
                                        struct irl_mlir_span span)
{
    struct irl_mlir_run run = irl_mlir_pointers(what, span);
    uint64_t second = irl_mlir_word(mlir, span.start + IRL_MLIR_WORD);
    if (span.count > 1 && second >= span.count && second <= UINT32_MAX &&
        !irl_is_readable(mlir->stop, second))
        run.stride = 0;
    return run;
}

// Where a result has its type, an array of types has its second, or an array of one has anything.
static bool is_result(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_mlir_value unused;
    uint64_t first = irl_mlir_word(mlir, address);
    if (!irl_mlir_has_type_at(mlir, address + irl_mlir_offset(mlir, VALUE_TYPE)) ||
        irl_mlir_has_type_at(mlir, address))
        return false;
    if (first)
        return !irl_mlir_has_type_at(mlir, first + irl_mlir_offset(mlir, VALUE_TYPE));
    const char *trouble = irl_mlir_read_value(mlir, address, &unused);
    return !trouble || irl_is_unknown_layout(trouble);
}

static struct irl_mlir_run values_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    if (is_use(mlir, span.start))
        return operands_run(mlir, span);
    if (is_result(mlir, span.start))
        return results_run(mlir, span);
    return pointers_run(mlir, WHAT_VALUE, span);
}

static struct irl_mlir_run types_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    struct irl_mlir_run run = values_run(mlir, span);
    run.as_types = true;
    if (run.results_of || run.start != span.start)
        return run;
    // Some of them may be null.
    for (uint64_t i = 0; i < IRL_MIN(span.count, NULL_LIMIT); i++) {
        uint64_t at = span.start + i * IRL_MLIR_WORD;
        if (irl_mlir_word(mlir, at)) {
            run.what = irl_mlir_has_type_at(mlir, at) ? WHAT_TYPE : WHAT_VALUE;
            break;
        }
    }
    return run;
}

static struct irl_mlir_run blocks_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    if (is_use(mlir, span.start))
        return successors_run(mlir, span);
    return irl_mlir_pointers(WHAT_BLOCK, span);
}

static struct irl_mlir_run regions_run(struct irl_mlir *mlir, struct irl_mlir_span span)
{
    uint64_t owner = irl_mlir_get(mlir, span.start, REGION_OP);
    if (!irl_mlir_is_region_of(mlir, span.start, owner))
        return irl_mlir_pointers(WHAT_REGION, span);
    uint64_t size = irl_mlir_class_size(mlir->viewer, "mlir::Region", span.start);
    if (!size && span.count > 1)
        return failed_run(
            irl_unknown_layout(mlir->stop, &irl_mlir_slot(mlir, REGION_SIZE)->fact->fact));
    return (struct irl_mlir_run){WHAT_REGION, span.count, span.start, size};
}

static const struct tagged {
    const char *name;
    struct irl_mlir_run (*run)(struct irl_mlir *, struct irl_mlir_span);
} tagged_ranges[] = {
    {"ValueRange", values_run},         {"TypeRange", types_run},
    {"OperandRange", operands_run},     {"ResultRange", results_run},
    {"SuccessorRange", successors_run}, {"BlockRange", blocks_run},
    {"RegionRange", regions_run},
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
    struct irl_mlir_span span = {irl_mlir_untagged(base), count};
    if (!count)
        return irl_mlir_pointers(WHAT_VALUE, span);
    irl_mlir_survey(mlir, span.start);
    return range->run(mlir, span);
}

struct irl_mlir_run irl_mlir_value_range(struct irl_mlir *mlir, uint64_t base, uint64_t count)
{
    return tagged_run(mlir, &(struct tagged){.run = values_run}, base, count);
}

static const char *name_of(struct irl_node *node)
{
    return irl_mlir_own_name(irl_type_strip(node->value.type));
}

static void open_tagged(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    const char *name = name_of(node);
    irl_mlir_set_run(mlir, node,
                     tagged_run(mlir, tagged_named(name, strlen(name)), words[BASE], words[COUNT]));
}

// Two iterators into the range that is its template's argument, or two pointers into an array.
static void open_types(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    const char *name = name_of(node), *end = strchr(name, '>'), *inner = end;
    while (inner > name && irl_is_word_char(inner[-1]))
        inner--;
    const struct tagged *range = tagged_named(inner, end - inner);
    struct irl_mlir_run run;
    if (range) {
        run = tagged_run(mlir, range, words[FIRST_BASE], words[END_INDEX]);
        uint64_t skipped = IRL_MIN(words[FIRST_INDEX], run.count);
        run.start += skipped * (run.results_of ? 1 : run.stride);
        run.count -= skipped;
    } else {
        enum { BEGIN, END };
        uint64_t count = (words[END] - words[BEGIN]) / IRL_MLIR_WORD;
        run = irl_mlir_pointers(WHAT_VALUE, (struct irl_mlir_span){words[BEGIN], count});
    }
    run.as_types = true;
    irl_mlir_set_run(mlir, node, run);
}

// An op, and then the first operand and the count, which have 32 bits each.
static void open_mutable(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    enum { OWNER, FIRST_AND_COUNT };
    struct irl_mlir_op op;
    uint64_t first = (uint32_t)words[FIRST_AND_COUNT], count = words[FIRST_AND_COUNT] >> 32;
    irl_value_member_word(mlir->stop, &node->value, "start", &first);
    irl_value_member_word(mlir->stop, &node->value, "length", &count);
    const char *trouble = irl_mlir_read_op(mlir, words[OWNER], &op);
    struct irl_mlir_span operands = {op.operands.start + first * irl_mlir_offset(mlir, USE_SIZE),
                                     count};
    irl_mlir_set_run(mlir, node, irl_mlir_uses(mlir, WHAT_VALUE, operands));
    if (trouble || first + count > op.operands.count)
        node->trouble = trouble ? trouble : irl_invalid(mlir->stop, "it reaches past the operands");
}

// These two always run to the end of a use list.
static void open_users(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    irl_mlir_set_run(mlir, node, irl_mlir_users(mlir, irl_mlir_uses_from(mlir, words[0])));
}

static void open_uses(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    struct irl_mlir_list uses = irl_mlir_uses_from(mlir, words[0]);
    irl_mlir_set_run(mlir, node, irl_mlir_listed(WHAT_OPERAND, &uses));
}

// The results that are left, each with its use list; the first list is under way.
static void open_result_users(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    enum { USE = END_INDEX + 1 };
    struct irl_mlir_span span = {words[FIRST_BASE], words[END_INDEX]};
    struct irl_mlir_run results = span.count ? results_run(mlir, span) : (struct irl_mlir_run){0};
    struct irl_mlir_list all = {.trouble = results.trouble};
    for (uint64_t i = words[FIRST_INDEX]; i < results.count && !all.trouble; i++) {
        uint64_t result = irl_mlir_result(mlir, results.results_of, results.start + i);
        struct irl_mlir_list uses;
        if (i == words[FIRST_INDEX])
            uses = irl_mlir_uses_from(mlir, words[USE]);
        else
            uses = irl_mlir_uses_of(mlir, result);
        irl_mlir_append(mlir, &all, &uses);
    }
    if (strstr(name_of(node), "ValueUserIterator"))
        irl_mlir_set_run(mlir, node, irl_mlir_users(mlir, all));
    else
        irl_mlir_set_run(mlir, node, irl_mlir_listed(WHAT_OPERAND, &all));
}

// It starts with a SmallVector.
static void open_attribute_list(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    enum { DATA, SIZE_AND_CAPACITY };
    struct irl_mlir_span pairs = {words[DATA], (uint32_t)words[SIZE_AND_CAPACITY]};
    uint64_t capacity = words[SIZE_AND_CAPACITY] >> 32;
    irl_mlir_entries entries = {0};
    if (pairs.count <= capacity && irl_mlir_span_is_readable(mlir, pairs, IRL_MLIR_PAIR))
        irl_mlir_add_named(mlir, pairs, mlir->arena, &entries);
    else
        node->trouble = irl_mlir_none_at(mlir, "attributes", pairs.start);
    irl_mlir_set_entries(mlir, node, entries);
}

enum { NAME, VALUE }; // the words of a NamedAttribute

static void write_named(struct irl_mlir_text *text, uint64_t address, const void *data)
{
    (void)address;
    const uint64_t *words = data;
    struct irl_mlir_entry entry = {irl_mlir_string(text->mlir, words[NAME]), words[VALUE]};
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
    IRL_MLIR_ROW(mlir, into, "name", irl_mlir_make(mlir, WHAT_ATTRIBUTE, words[NAME]));
    IRL_MLIR_ROW(mlir, into, "value", irl_mlir_make(mlir, WHAT_ATTRIBUTE, words[VALUE]));
}

static void open_named(struct irl_mlir *mlir, struct irl_node *node, const uint64_t *words)
{
    static const struct irl_node_ops ops = {print_named, named_fields, .method = irl_mlir_method};
    node->ops = &ops;
    node->data = irl_arena_copy(mlir->arena, words, IRL_MLIR_PAIR);
    if (!irl_mlir_string(mlir, words[NAME]))
        node->trouble = irl_mlir_none_at(mlir, "name", words[NAME]);
}

static const struct range {
    const char *scope, *pattern;
    size_t words;
    irl_mlir_range_opener *open;
    const char *members[2]; // that the first words are, so that debug info can place them
} ranges[] = {
    {"mlir::", "ValueTypeRange<*Range>", 4, open_types},
    {"mlir::", "ValueTypeRange<*ArrayRef<mlir::*>*", 2, open_types},
    {"mlir::", "MutableOperandRange", 2, open_mutable, {"owner"}},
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
    {"mlir::", "NamedAttribute", 2, open_named, {"name", "value"}},
    {"llvm::", "iterator_range<mlir::ValueUserIterator<mlir::ValueUseIterator<*", 1, open_users},
    {"llvm::", "iterator_range<mlir::ValueUseIterator<mlir::OpOperand>*", 1, open_uses},
    {"llvm::", "iterator_range<mlir::ValueUserIterator<mlir::ResultRange::UseIterator*", 5,
     open_result_users},
    {"llvm::", "iterator_range<mlir::ResultRange::UseIterator>", 5, open_result_users},
};

static const struct range *range_named(const char *name)
{
    static const struct range tagged = {"mlir::", NULL, 2, open_tagged, {"base", "count"}};
    for (size_t i = 0; i < IRL_COUNT(ranges); i++)
        if (irl_matches(ranges[i].pattern, name))
            return &ranges[i];
    return tagged_named(name, strlen(name)) ? &tagged : NULL;
}

uint64_t irl_mlir_range_size(const char *name)
{
    if (!tagged_named(name, strlen(name)) && !irl_equal(name, "NamedAttribute"))
        return 0;
    return IRL_MLIR_PAIR;
}

bool irl_mlir_is_range(struct irl_type *type, const char *name)
{
    const struct range *range = range_named(name);
    if (range)
        return irl_starts_with(irl_type_canonical(type), range->scope);
    return strstr(name, "Adaptor") && irl_type_field(type, "odsOperands");
}

static const char *read_words(struct irl_mlir *mlir, const struct range *range,
                              const struct irl_value *value, uint64_t *words)
{
    const char *trouble = irl_value_read(mlir->stop, value, words, range->words * sizeof *words);
    struct irl_value member;
    for (size_t i = 0; !trouble && i < IRL_COUNT(range->members) && range->members[i]; i++)
        if (irl_value_member(mlir->stop, value, range->members[i], &member))
            trouble = irl_value_read(mlir->stop, &member, &words[i], sizeof *words);
    return trouble;
}

bool irl_mlir_open_range(struct irl_mlir *mlir, struct irl_node *node)
{
    const struct range *range = range_named(name_of(node));
    node->viewed = true;
    if (!range) {
        irl_mlir_open_adaptor(node);
        return true;
    }
    uint64_t words[WORD_LIMIT];
    node->trouble = read_words(mlir, range, &node->value, words);
    if (!node->trouble)
        range->open(mlir, node, words);
    if (!node->viewed)
        irl_node_reset(node);
    return node->viewed;
}
