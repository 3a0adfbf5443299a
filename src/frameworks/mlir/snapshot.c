// The structure of an op: all that its generic form shows, with types and attributes by their
// identity. Locations are labels, since that form leaves them out. The order of uses is not read.
#include "snapshot.h"

#include "nodes.h"
#include "uniqued.h"

static const char broken[] = "<invalid: the list is broken here>";

struct reader {
    struct irl_mlir *mlir;
    struct irl_snapshot *snapshot;
};

static void add(const struct reader *reader, struct irl_edge edge)
{
    irl_snapshot_add(reader->snapshot, edge);
}

// ---- Types and attributes ----

// Each object that could change in place is looked at once in a snapshot, where it is first used.
static void add_contents(const struct reader *reader, struct irl_mlir_uniqued *first)
{
    struct irl_mlir *mlir = reader->mlir;
    IRL_VEC(struct met {
        struct irl_mlir_uniqued *object;
        bool is_guess; // the IR may not use it, so its contents prove no change
    }) waiting = {0};
    first->walk = mlir->eras->walks;
    IRL_PUSH(mlir->arena, &waiting, {first});
    while (waiting.count) {
        struct met met = waiting.at[--waiting.count];
        struct irl_mlir_uniqued *object = met.object;
        struct irl_mlir_contents contents = irl_mlir_contents(mlir, object);
        if (contents.gap)
            irl_snapshot_miss(reader->snapshot, "%s", contents.gap);
        if (contents.hash && met.is_guess && object->nature == UNIQUED_DIALECT)
            irl_snapshot_miss(reader->snapshot,
                              "a type or attribute that has been mutated may be inside another, "
                              "and this build's walkImmediateSubElements cannot be asked");
        else if (contents.hash)
            add(reader, (struct irl_edge){
                            contents.text ? "dense_resource" : "mutable contents", contents.hash,
                            .sort = SORT_CONTENTS,
                            .text = irl_arena_strdup(&reader->snapshot->arena, contents.text)});
        IRL_EACH(part, &object->parts)
            if ((*part)->walk != mlir->eras->walks) {
                (*part)->walk = mlir->eras->walks;
                IRL_PUSH(mlir->arena, &waiting, {*part, met.is_guess || object->parts_are_guessed});
            }
    }
}

static bool is_type(uint8_t sort)
{
    return sort == SORT_RESULT || sort == SORT_ARGUMENT;
}

// These edges come last, so that the others have the same places whether or not there are any.
static void add_all_contents(const struct reader *reader, const struct irl_snapshot_node *node)
{
    struct irl_mlir *mlir = reader->mlir;
    for (size_t i = node->first_edge, end = reader->snapshot->edges.count; i < end; i++) {
        struct irl_edge edge = reader->snapshot->edges.at[i];
        bool is_attribute = edge.sort == SORT_PROPERTY || edge.sort == SORT_ATTRIBUTES;
        if (!edge.value || (!is_attribute && !is_type(edge.sort)))
            continue;
        struct irl_mlir_uniqued *object = irl_mlir_uniqued(mlir, edge.value, !is_attribute);
        if (!object)
            irl_snapshot_cut(reader->snapshot, irl_mlir_no_object(mlir, edge.value, !is_attribute));
        else if (object->nature != UNIQUED_FIXED && object->walk != mlir->eras->walks)
            add_contents(reader, object);
    }
}

// ---- Ops ----

static void add_properties(const struct reader *reader, const struct irl_mlir_op *op,
                           const char *op_name)
{
    const struct irl_mlir_properties *properties = irl_mlir_properties_of(reader->mlir, op);
    IRL_EACH(entry, &properties->entries)
        if (entry->text)
            add(reader, (struct irl_edge){
                            entry->name, irl_hash_text(entry->text), .sort = SORT_NATIVE_PROPERTY,
                            .text = irl_arena_strdup(&reader->snapshot->arena, entry->text)});
        else
            add(reader, (struct irl_edge){entry->name, entry->attribute, .sort = SORT_PROPERTY});
    add(reader, (struct irl_edge){"properties", properties->names ^ properties->unread,
                                  .sort = SORT_UNPRINTED});
    if (properties->has_unread_pointers)
        irl_snapshot_miss(reader->snapshot,
                          "the properties of %s point to data that only its own code can read",
                          op_name);
}

static void add_uses(const struct reader *reader, const char *name, enum irl_mlir_sort sort,
                     struct irl_mlir_span uses)
{
    for (uint32_t i = 0; i < uses.count; i++)
        add(reader, (struct irl_edge){name, irl_mlir_used(reader->mlir, uses, i), IRL_EDGE_USE,
                                      sort, .position = i + 1});
}

static void define_value(const struct reader *reader, const char *name, enum irl_mlir_sort sort,
                         uint64_t value, uint32_t index)
{
    irl_snapshot_define(reader->snapshot, value);
    add(reader, (struct irl_edge){name, irl_mlir_type_of(reader->mlir, value), .sort = sort,
                                  .position = index + 1});
}

static void read_op(const struct reader *reader, struct irl_snapshot_node *node)
{
    struct irl_mlir *mlir = reader->mlir;
    struct irl_mlir_op op;
    const char *trouble;
    const struct irl_mlir_op_form *form = irl_mlir_skim_op(mlir, node->address, &op, &trouble);
    if (!form)
        return irl_snapshot_cut(reader->snapshot, trouble);
    node->kind = form->name;
    node->kind_hash = form->name_hash;
    reader->snapshot->size++;
    for (uint32_t i = 0; i < op.result_count; i++)
        define_value(reader, "results", SORT_RESULT, irl_mlir_result(mlir, op.address, i), i);
    add_uses(reader, "operands", SORT_OPERAND, op.operands);
    add_uses(reader, "successors", SORT_SUCCESSOR, op.successors);
    if (op.properties.count)
        add_properties(reader, &op, form->name);
    for (uint32_t i = 0; i < op.regions.count; i++)
        add(reader, (struct irl_edge){"regions", irl_mlir_region_at(mlir, &op, i), IRL_EDGE_CHILD,
                                      SORT_REGION, .position = i + 1});
    add(reader, (struct irl_edge){"attributes", op.attributes, .sort = SORT_ATTRIBUTES});
    add(reader,
        (struct irl_edge){"location", op.location, .sort = SORT_LOCATION, .is_label = true});
}

// ---- Regions and blocks ----

static void add_list(const struct reader *reader, const char *name, enum irl_mlir_sort sort,
                     uint64_t sentinel, enum irl_mlir_field next_field)
{
    uint64_t link_offset = irl_mlir_link_offset(reader->mlir, next_field);
    uint64_t link = irl_mlir_link_after(reader->mlir, sentinel);
    for (uint32_t count = 0; link && link != sentinel && count < IRL_MLIR_COUNT_LIMIT;) {
        add(reader,
            (struct irl_edge){name, link - link_offset, IRL_EDGE_CHILD, sort, .position = ++count});
        link = irl_mlir_link_after(reader->mlir, link);
    }
    if (link != sentinel)
        irl_snapshot_cut(reader->snapshot, broken);
}

static bool are_settled(struct irl_mlir *mlir, const enum irl_mlir_field *fields)
{
    while (*fields && irl_mlir_is_settled(mlir, *fields))
        fields++;
    return !*fields;
}

static void read_region(const struct reader *reader, struct irl_snapshot_node *node)
{
    static const enum irl_mlir_field needed[] = {REGION_BLOCKS, BLOCK_NEXT, NO_FIELD};
    struct irl_mlir *mlir = reader->mlir;
    const char *trouble =
        are_settled(mlir, needed) ? NULL : irl_mlir_blocks_in(mlir, node->address)->trouble;
    node->kind = "region";
    if (trouble)
        return irl_snapshot_cut(reader->snapshot, trouble);
    add_list(reader, "blocks", SORT_BLOCK, node->address + irl_mlir_offset(mlir, REGION_BLOCKS),
             BLOCK_NEXT);
}

static const char *check_block(struct irl_mlir *mlir, uint64_t block)
{
    static const enum irl_mlir_field needed[] = {BLOCK_OPS, BLOCK_ARGUMENTS, OP_NEXT, VALUE_TYPE,
                                                 NO_FIELD};
    const char *trouble = are_settled(mlir, needed) ? NULL : irl_mlir_check_block(mlir, block);
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, block);
    if (!trouble && !irl_mlir_span_is_readable(mlir, arguments, IRL_MLIR_WORD))
        return irl_mlir_none_at(mlir, "block", block);
    struct irl_mlir_value value;
    if (!trouble && arguments.count && !irl_mlir_is_settled(mlir, ARGUMENT_LOCATION))
        irl_mlir_read_value(mlir, irl_mlir_word(mlir, arguments.start), &value);
    return trouble;
}

static void read_block(const struct reader *reader, struct irl_snapshot_node *node)
{
    struct irl_mlir *mlir = reader->mlir;
    const char *trouble = check_block(mlir, node->address);
    node->kind = "block";
    if (trouble)
        return irl_snapshot_cut(reader->snapshot, trouble);
    irl_snapshot_define(reader->snapshot, node->address);
    struct irl_mlir_span arguments = irl_mlir_arguments(mlir, node->address);
    for (uint32_t i = 0; i < arguments.count; i++) {
        uint64_t argument = irl_mlir_word(mlir, arguments.start + (uint64_t)i * IRL_MLIR_WORD);
        define_value(reader, "arguments", SORT_ARGUMENT, argument, i);
        if (irl_mlir_is_settled(mlir, ARGUMENT_LOCATION))
            add(reader,
                (struct irl_edge){"location", irl_mlir_get(mlir, argument, ARGUMENT_LOCATION),
                                  .sort = SORT_LOCATION, .is_label = true});
    }
    add_list(reader, "operations", SORT_OP, node->address + irl_mlir_offset(mlir, BLOCK_OPS),
             OP_NEXT);
}

static void read_node(struct irl_viewer *viewer, struct irl_snapshot *snapshot,
                      struct irl_snapshot_node *node)
{
    struct reader reader = {irl_mlir_of(viewer), snapshot};
    if (!snapshot->nodes.count) {
        struct irl_mlir_eras *eras = irl_mlir_eras(reader.mlir);
        snapshot->era = eras->era;
        eras->walks++;
    }
    if (node->sort == SORT_OP)
        read_op(&reader, node);
    else if (node->sort == SORT_REGION)
        read_region(&reader, node);
    else
        read_block(&reader, node);
    add_all_contents(&reader, node);
}

static void write_leaf(struct irl_mlir_text *text, uint64_t storage, const void *leaf)
{
    if (is_type(((const struct irl_edge *)leaf)->sort))
        irl_mlir_put_type(text, storage);
    else
        irl_mlir_put_attribute(text, storage, false);
}

static const char *describe(struct irl_viewer *viewer, const struct irl_edge *leaf)
{
    if (leaf->sort == SORT_CONTENTS || leaf->sort == SORT_UNPRINTED)
        return irl_arena_format(viewer->arena, "<digest %016" PRIx64 ">", leaf->value);
    return irl_mlir_line(irl_mlir_of(viewer), write_leaf, leaf->value, leaf);
}

static bool is_root(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    return irl_mlir_is_op_node(node) && !irl_mlir_read_op(mlir, node->identity, &op) &&
           irl_mlir_op_state(mlir, &op) != irl_mlir_erased;
}

const struct irl_snapshot_format irl_mlir_snapshot_format = {
    read_node,
    describe,
    is_root,
    "locations",
    {.local_sigils = "%^", .global_sigils = "#!"},
    irl_mlir_op_of_line};
