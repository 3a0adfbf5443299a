// Ops in MLIR's generic form. Like MLIR's own printer, this accepts IR that would not verify.
#include "text.h"

enum { INDENT = 2, NESTING_LIMIT = 1000 };

static void put_number(struct irl_mlir_text *text, const char *prefix, int64_t number)
{
    if (number < 0)
        IRL_MLIR_PUTF(text, "%s?", prefix);
    else
        IRL_MLIR_PUTF(text, "%s%" PRId64, prefix, number);
}

void irl_mlir_put_value(struct irl_mlir_text *text, uint64_t address)
{
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_value value;
    const char *trouble = irl_mlir_read_value(mlir, address, &value);
    if (irl_mentions_unknown_layout(trouble))
        return irl_mlir_put(text, trouble);
    if (trouble)
        return irl_mlir_put(text, address ? "<<UNKNOWN SSA VALUE>>" : "<<NULL VALUE>>");
    if (value.is_argument) {
        const struct irl_mlir_label *label = irl_mlir_label(mlir, value.owner);
        return put_number(text, label && label->index ? "%" : "%arg",
                          label ? (int64_t)(label->first_argument + value.index) : -1);
    }
    put_number(text, "%", irl_mlir_op_number(mlir, value.owner));
    if (irl_mlir_get(mlir, value.owner, OP_RESULTS) > 1)
        put_number(text, "#", (int64_t)value.index);
}

static int64_t index_of(struct irl_mlir *mlir, uint64_t block)
{
    const struct irl_mlir_label *label =
        irl_mlir_check_block(mlir, block) ? NULL : irl_mlir_label(mlir, block);
    return label ? (int64_t)label->index : -1;
}

void irl_mlir_put_label(struct irl_mlir_text *text, uint64_t block)
{
    put_number(text, "^bb", index_of(text->mlir, block));
}

void irl_mlir_put_block_header(struct irl_mlir_text *text, uint64_t block)
{
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, block);
    irl_mlir_put_label(text, block);
    irl_mlir_put(text, arguments.count ? "(" : "");
    for (uint64_t i = 0; irl_mlir_item(text, i, arguments.count); i++) {
        uint64_t argument = irl_mlir_word(mlir, arguments.start + i * IRL_MLIR_WORD);
        irl_mlir_put_value(text, argument);
        irl_mlir_put(text, ": ");
        irl_mlir_put_type(text, irl_mlir_type_of(mlir, argument));
    }
    irl_mlir_put(text, arguments.count ? ")" : "");
}

void irl_mlir_put_results(struct irl_mlir_text *text, const struct irl_mlir_op *op)
{
    if (!op->result_count)
        return;
    put_number(text, "%", irl_mlir_op_number(text->mlir, op->address));
    if (op->result_count > 1)
        put_number(text, ":", (int64_t)op->result_count);
    irl_mlir_put(text, " = ");
}

void irl_mlir_put_operands(struct irl_mlir_text *text, const struct irl_mlir_op *op)
{
    irl_mlir_put(text, "(");
    for (uint64_t i = 0; irl_mlir_item(text, i, op->operands.count); i++)
        irl_mlir_put_value(text, irl_mlir_used(text->mlir, op->operands, i));
    irl_mlir_put(text, ")");
}

void irl_mlir_put_successors(struct irl_mlir_text *text, const struct irl_mlir_op *op)
{
    irl_mlir_put(text, op->successors.count ? "[" : "");
    for (uint64_t i = 0; irl_mlir_item(text, i, op->successors.count); i++)
        irl_mlir_put_label(text, irl_mlir_used(text->mlir, op->successors, i));
    irl_mlir_put(text, op->successors.count ? "]" : "");
}

static uint64_t result_type(struct irl_mlir *mlir, const struct irl_mlir_op *op, uint64_t index)
{
    return irl_mlir_type_of(mlir, irl_mlir_result(mlir, op->address, index));
}

void irl_mlir_put_result_types(struct irl_mlir_text *text, const struct irl_mlir_op *op)
{
    struct irl_mlir *mlir = text->mlir;
    bool bare = op->result_count == 1 &&
                !irl_mlir_is(irl_mlir_object_at(mlir, result_type(mlir, op, 0), true), "function");
    irl_mlir_put(text, bare ? "" : "(");
    for (uint64_t i = 0; irl_mlir_item(text, i, op->result_count); i++)
        irl_mlir_put_type(text, result_type(mlir, op, i));
    irl_mlir_put(text, bare ? "" : ")");
}

static void put_signature(struct irl_mlir_text *text, const struct irl_mlir_op *op)
{
    irl_mlir_put(text, " : (");
    for (uint64_t i = 0; irl_mlir_item(text, i, op->operands.count); i++)
        irl_mlir_put_type(text,
                          irl_mlir_type_of(text->mlir, irl_mlir_used(text->mlir, op->operands, i)));
    irl_mlir_put(text, ") -> ");
    irl_mlir_put_result_types(text, op);
}

static void new_line(struct irl_mlir_text *text, int level)
{
    irl_buf_putc(&text->buf, '\n');
    for (int i = 0; i < level * INDENT; i++)
        irl_buf_putc(&text->buf, ' ');
}

static int compare_indices(const void *a, const void *b)
{
    return IRL_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void put_predecessors(struct irl_mlir_text *text, uint64_t block, bool is_entry)
{
    struct irl_mlir_list list =
        irl_mlir_predecessors_from(text->mlir, irl_mlir_get(text->mlir, block, BLOCK_FIRST_USE));
    if (list.trouble)
        return IRL_MLIR_PUTF(text, "  // %s", list.trouble);
    if (!list.items.count)
        return irl_mlir_put(text, is_entry ? "" : "  // no predecessors");
    IRL_EACH(item, &list.items)
        *item = index_of(text->mlir, *item);
    IRL_SORT(&list.items, compare_indices);
    if (list.items.count == 1)
        irl_mlir_put(text, "  // pred: ");
    else
        IRL_MLIR_PUTF(text, "  // %zu preds: ", list.items.count);
    for (size_t i = 0; irl_mlir_item(text, i, list.items.count); i++)
        put_number(text, "^bb", (int64_t)list.items.at[i]);
}

static void put_op(struct irl_mlir_text *text, uint64_t address, int level);

static void put_label_line(struct irl_mlir_text *text, uint64_t block)
{
    irl_mlir_put_block_header(text, block);
    irl_mlir_put(text, ":");
    if (irl_mlir_region_of(text->mlir, block))
        put_predecessors(text, block, !index_of(text->mlir, block));
    else
        irl_mlir_put(text, "  // block is not in a region!");
}

static void put_end(struct irl_mlir_text *text, const struct irl_mlir_list *list, int level)
{
    if (list->trouble) {
        new_line(text, level);
        irl_mlir_put(text, list->trouble);
    }
}

static void put_ops(struct irl_mlir_text *text, uint64_t block, int level)
{
    const struct irl_mlir_list *ops = irl_mlir_ops_in(text->mlir, block);
    for (size_t i = 0; i < ops->items.count && !irl_mlir_is_full(text); i++) {
        new_line(text, level);
        put_op(text, ops->items.at[i], level);
    }
    put_end(text, ops, level);
}

static void put_region(struct irl_mlir_text *text, uint64_t region, int level)
{
    struct irl_mlir *mlir = text->mlir;
    const struct irl_mlir_list *blocks = irl_mlir_blocks_in(mlir, region);
    if (level >= NESTING_LIMIT)
        return irl_mlir_put(text, "{…}");
    irl_mlir_put(text, "{");
    for (size_t i = 0; i < blocks->items.count && !irl_mlir_is_full(text); i++) {
        uint64_t block = blocks->items.at[i];
        if (i || irl_mlir_arguments(mlir, block).count ||
            !irl_mlir_ops_in(mlir, block)->items.count) {
            new_line(text, level);
            put_label_line(text, block);
        }
        put_ops(text, block, level + 1);
    }
    put_end(text, blocks, level);
    new_line(text, level);
    irl_mlir_put(text, "}");
}

static void put_dictionary(struct irl_mlir_text *text, const char *before,
                           const irl_mlir_entries *entries, const char *after)
{
    if (!entries->count)
        return;
    irl_mlir_put(text, before);
    irl_mlir_put_entries(text, entries);
    irl_mlir_put(text, after);
}

static void put_properties(struct irl_mlir_text *text, const struct irl_mlir_op *op)
{
    struct irl_mlir *mlir = text->mlir;
    uint64_t whole = irl_mlir_unregistered_properties(mlir, op);
    if (whole) {
        irl_mlir_put(text, " <");
        irl_mlir_put_attribute(text, whole, false);
        return irl_mlir_put(text, ">");
    }
    irl_mlir_entries entries = {0};
    irl_mlir_add_properties(mlir, op, NULL, &entries);
    put_dictionary(text, " <{", &entries, "}>");
    free(entries.at);
}

static void put_op(struct irl_mlir_text *text, uint64_t address, int level)
{
    struct irl_mlir *mlir = text->mlir;
    struct irl_mlir_op op;
    const char *trouble = irl_mlir_read_op(mlir, address, &op);
    if (trouble)
        return irl_mlir_put(text, trouble);
    irl_mlir_put_results(text, &op);
    irl_mlir_put_quoted(text, op.name->text);
    irl_mlir_put_operands(text, &op);
    irl_mlir_put_successors(text, &op);
    put_properties(text, &op);
    irl_mlir_put(text, op.regions.count ? " (" : "");
    for (uint64_t i = 0; irl_mlir_item(text, i, op.regions.count); i++)
        put_region(text, irl_mlir_region_at(mlir, &op, i), level);
    irl_mlir_put(text, op.regions.count ? ")" : "");
    irl_mlir_entries entries = {0};
    irl_mlir_add_dictionary(mlir, op.attributes, NULL, &entries);
    put_dictionary(text, " {", &entries, "}");
    free(entries.at);
    put_signature(text, &op);
}

void irl_mlir_put_generic_op(struct irl_mlir_text *text, uint64_t op)
{
    put_op(text, op, 0);
}

void irl_mlir_put_generic_block(struct irl_mlir_text *text, uint64_t block)
{
    put_label_line(text, block);
    put_ops(text, block, 1);
}

void irl_mlir_put_generic_region(struct irl_mlir_text *text, uint64_t region)
{
    put_region(text, region, 0);
}
