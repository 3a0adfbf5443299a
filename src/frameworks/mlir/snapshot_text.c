// The generic form of a snapshot. It gives the text that generic.c gives for sound IR, but reads no
// op again and prints each type once in an era, which is what a trace of thousands of passes needs.
#include "snapshot.h"
#include "uniqued.h"

enum { NESTING_LIMIT = 1000 };

// A value or a block.
struct definition {
    const char *prefix;
    uint32_t number;
    uint32_t result; // 1 + its index, if its op has several
    uint64_t type;
    IRL_VEC(uint32_t) predecessors;
};

struct writer {
    struct irl_mlir_text *text;
    const struct irl_snapshot *snapshot;
    struct irl_arena arena;
    IRL_VEC(struct definition) definitions;
    uint32_t *first_definitions; // of each node
};

// The edges of one sort that a node has side by side.
struct run {
    const struct irl_edge *at;
    size_t count;
};

static struct run edges_of(const struct writer *writer, uint64_t index, enum irl_mlir_sort sort)
{
    const struct irl_snapshot_node *node = &writer->snapshot->nodes.at[index];
    const struct irl_edge *at = irl_snapshot_edges(writer->snapshot, node),
                          *end = at + node->edge_count;
    while (at < end && at->sort != sort)
        at++;
    struct run run = {at};
    while (at + run.count < end && at[run.count].sort == sort)
        run.count++;
    return run;
}

static struct definition *defined_by(const struct writer *writer, uint64_t node)
{
    return &writer->definitions.at[writer->first_definitions[node]];
}

// ---- Numbers, in the order of MLIR's printer: a region at a time, the last one first ----

static void list_definitions(struct writer *writer)
{
    const struct irl_snapshot *snapshot = writer->snapshot;
    size_t count = snapshot->nodes.count;
    writer->first_definitions = irl_arena_alloc(&writer->arena, (count + 1) * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        const struct irl_snapshot_node *node = &snapshot->nodes.at[i];
        const struct irl_edge *edges = irl_snapshot_edges(snapshot, node);
        if (node->sort == SORT_BLOCK)
            IRL_PUSH(NULL, &writer->definitions, {"^bb"});
        for (uint32_t j = 0; j < node->edge_count; j++)
            if (edges[j].sort == SORT_RESULT || edges[j].sort == SORT_ARGUMENT)
                IRL_PUSH(NULL, &writer->definitions, {"%", .type = edges[j].value});
        writer->first_definitions[i + 1] = writer->definitions.count;
    }
}

static size_t definition_count(const struct writer *writer, uint64_t node)
{
    return writer->first_definitions[node + 1] - writer->first_definitions[node];
}

struct numbering {
    uint32_t values, arguments;
    irl_addresses regions;
};

static void number_op(struct writer *writer, struct numbering *numbering, uint64_t op,
                      uint32_t block_number)
{
    size_t count = definition_count(writer, op);
    for (size_t i = 0; i < count; i++) {
        defined_by(writer, op)[i].number = numbering->values;
        defined_by(writer, op)[i].result = count > 1 ? i + 1 : 0;
    }
    numbering->values += count > 0;
    struct run regions = edges_of(writer, op, SORT_REGION);
    IRL_EACH(region, &regions)
        IRL_PUSH(&writer->arena, &numbering->regions, region->value);
    struct run successors = edges_of(writer, op, SORT_SUCCESSOR);
    IRL_EACH(successor, &successors)
        if (successor->value < writer->definitions.count)
            IRL_PUSH(&writer->arena, &writer->definitions.at[successor->value].predecessors,
                     block_number);
}

static void number_all(struct writer *writer)
{
    struct numbering numbering = {0};
    number_op(writer, &numbering, 0, 0);
    while (numbering.regions.count) {
        struct run blocks =
            edges_of(writer, numbering.regions.at[--numbering.regions.count], SORT_BLOCK);
        for (uint32_t i = 0; i < blocks.count; i++) {
            struct definition *block = defined_by(writer, blocks.at[i].value);
            block->number = i;
            for (size_t j = 1; j < definition_count(writer, blocks.at[i].value); j++) {
                block[j].prefix = i ? "%" : "%arg";
                block[j].number = i ? numbering.values++ : numbering.arguments++;
            }
            struct run ops = edges_of(writer, blocks.at[i].value, SORT_OP);
            IRL_EACH(op, &ops)
                number_op(writer, &numbering, op->value, i);
        }
    }
}

// ---- Text ----

static void put(const struct writer *writer, const char *words)
{
    irl_mlir_put(writer->text, words);
}

static void put_number(const struct writer *writer, const char *prefix, size_t number)
{
    char digits[sizeof "18446744073709551615"], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    put(writer, prefix);
    irl_buf_add(&writer->text->buf, first, digits + sizeof digits - first);
}

static void new_line(const struct writer *writer, int level)
{
    put(writer, "\n");
    for (int i = 0; i < level; i++)
        put(writer, "  ");
}

// NULL for what is defined outside the snapshot's op, or nowhere.
static const struct definition *used_by(const struct writer *writer, const struct irl_edge *use)
{
    return use->value < writer->definitions.count ? &writer->definitions.at[use->value] : NULL;
}

static void put_uses(const struct writer *writer, const char *open, struct run uses,
                     const char *close)
{
    put(writer, open);
    IRL_EACH(use, &uses) {
        const struct definition *used = used_by(writer, use);
        put(writer, use > uses.at ? ", " : "");
        if (!used) {
            put(writer, "<<UNKNOWN SSA VALUE>>");
            continue;
        }
        put_number(writer, used->prefix, used->number);
        if (used->result)
            put_number(writer, "#", used->result - 1);
    }
    put(writer, close);
}

static void put_property(const struct writer *writer, const struct irl_edge *edge)
{
    struct irl_buf *buf = &writer->text->buf;
    irl_mlir_put_keyword(writer->text, edge->name);
    size_t after_name = buf->length;
    put(writer, " = ");
    if (edge->text)
        put(writer, edge->text);
    else
        irl_mlir_put_uniqued(writer->text, edge->value, false);
    if (irl_equal(buf->data + after_name, " = unit"))
        irl_buf_truncate(buf, after_name);
}

static void put_properties(const struct writer *writer, uint64_t op)
{
    const struct irl_snapshot_node *node = &writer->snapshot->nodes.at[op];
    struct run all = {irl_snapshot_edges(writer->snapshot, node), node->edge_count};
    size_t count = 0;
    IRL_EACH(edge, &all) {
        if (edge->sort != SORT_PROPERTY && edge->sort != SORT_NATIVE_PROPERTY)
            continue;
        if (!edge->name) {
            put(writer, " <");
            irl_mlir_put_uniqued(writer->text, edge->value, false);
            return put(writer, ">");
        }
        put(writer, count++ ? ", " : " <{");
        put_property(writer, edge);
    }
    put(writer, count ? "}>" : "");
}

static void put_attributes(const struct writer *writer, uint64_t op)
{
    struct irl_buf *buf = &writer->text->buf;
    size_t start = buf->length;
    put(writer, " ");
    struct run dictionary = edges_of(writer, op, SORT_ATTRIBUTES); // one edge
    IRL_EACH(edge, &dictionary)
        irl_mlir_put_uniqued(writer->text, edge->value, false);
    if (irl_equal(buf->data + start, " {}"))
        irl_buf_truncate(buf, start);
}

static void put_signature(const struct writer *writer, uint64_t op)
{
    struct run operands = edges_of(writer, op, SORT_OPERAND);
    struct run results = edges_of(writer, op, SORT_RESULT);
    struct irl_buf *buf = &writer->text->buf;
    put(writer, " : (");
    IRL_EACH(operand, &operands) {
        const struct definition *used = used_by(writer, operand);
        put(writer, operand > operands.at ? ", " : "");
        irl_mlir_put_uniqued(writer->text, used ? used->type : 0, true);
    }
    put(writer, ") -> ");
    size_t start = buf->length;
    if (results.count == 1) {
        irl_mlir_put_uniqued(writer->text, results.at->value, true);
        if (buf->data[start] != '(') // only a function type needs parentheses
            return;
        irl_buf_truncate(buf, start);
    }
    put(writer, "(");
    IRL_EACH(result, &results) {
        put(writer, result > results.at ? ", " : "");
        irl_mlir_put_uniqued(writer->text, result->value, true);
    }
    put(writer, ")");
}

static void put_label(const struct writer *writer, uint64_t node)
{
    const struct definition *block = defined_by(writer, node);
    size_t count = definition_count(writer, node), predecessors = block->predecessors.count;
    put_number(writer, "^bb", block->number);
    for (size_t i = 1; i < count; i++) {
        put(writer, i > 1 ? ", " : "(");
        put_number(writer, block[i].prefix, block[i].number);
        put(writer, ": ");
        irl_mlir_put_uniqued(writer->text, block[i].type, true);
    }
    put(writer, count > 1 ? "):" : ":");
    if (!predecessors)
        return put(writer, block->number ? "  // no predecessors" : "");
    if (predecessors > 1)
        put_number(writer, "  // ", predecessors);
    put(writer, predecessors > 1 ? " preds: " : "  // pred: ");
    for (size_t i = 0; i < predecessors; i++)
        put_number(writer, i ? ", ^bb" : "^bb", block->predecessors.at[i]);
}

static void put_op(const struct writer *writer, uint64_t op, int level);

static void put_region(const struct writer *writer, uint64_t region, int level)
{
    if (level >= NESTING_LIMIT)
        return put(writer, "{" IRL_ELLIPSIS "}");
    struct run blocks = edges_of(writer, region, SORT_BLOCK);
    put(writer, "{");
    IRL_EACH(block, &blocks) {
        struct run ops = edges_of(writer, block->value, SORT_OP);
        if (block > blocks.at || definition_count(writer, block->value) > 1 || !ops.count) {
            new_line(writer, level);
            put_label(writer, block->value);
        }
        for (size_t i = 0; i < ops.count && !irl_mlir_is_full(writer->text); i++) {
            new_line(writer, level + 1);
            put_op(writer, ops.at[i].value, level + 1);
        }
    }
    new_line(writer, level);
    put(writer, "}");
}

static void put_op(const struct writer *writer, uint64_t op, int level)
{
    size_t results = definition_count(writer, op);
    struct run successors = edges_of(writer, op, SORT_SUCCESSOR);
    struct run regions = edges_of(writer, op, SORT_REGION);
    if (results)
        put_number(writer, "%", defined_by(writer, op)->number);
    if (results > 1)
        put_number(writer, ":", results);
    put(writer, results ? " = " : "");
    irl_mlir_put_quoted(writer->text, writer->snapshot->nodes.at[op].kind);
    put_uses(writer, "(", edges_of(writer, op, SORT_OPERAND), ")");
    if (successors.count)
        put_uses(writer, "[", successors, "]");
    put_properties(writer, op);
    IRL_EACH(region, &regions) {
        put(writer, region > regions.at ? ", " : " (");
        put_region(writer, region->value, level);
    }
    put(writer, regions.count ? ")" : "");
    put_attributes(writer, op);
    put_signature(writer, op);
}

static void write_snapshot(struct irl_mlir_text *text, uint64_t unused, const void *snapshot)
{
    (void)unused;
    struct writer writer = {text, snapshot};
    list_definitions(&writer);
    number_all(&writer);
    put_op(&writer, 0, 0);
    free(writer.definitions.at);
    irl_arena_deinit(&writer.arena);
}

const char *irl_mlir_snapshot_text(struct irl_viewer *viewer, const struct irl_snapshot *snapshot)
{
    return irl_mlir_document(irl_mlir_of(viewer), write_snapshot, 0, snapshot);
}
