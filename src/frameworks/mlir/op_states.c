// What the history of ops reads of them: which there are, and hashes that tell when one changes.
#include "nodes.h"
#include "snapshot.h"
#include "stops.h"
#include "uniqued.h"

enum { RANGE_LIMIT = 4096 };

// ---- Within one run ----

// A snapshot has numbers for operands, which shift whenever another op comes or goes.
static uint32_t hash_operands(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_mlir_op op;
    const char *trouble;
    uint64_t hash = 0;
    if (!irl_mlir_skim_op(mlir, address, &op, &trouble))
        return 0;
    const struct irl_mlir_span lists[] = {op.operands, op.successors};
    for (size_t list = 0; list < IRL_COUNT(lists); list++)
        for (uint64_t i = 0; i < lists[list].count; i++)
            hash = irl_hash(hash, &(uint64_t){irl_mlir_used(mlir, lists[list], i)}, sizeof hash);
    return (uint32_t)hash;
}

static struct irl_object_state state_of(struct irl_mlir *mlir, const struct irl_snapshot *snapshot,
                                        const struct irl_snapshot_node *node)
{
    const struct irl_edge *edges = irl_snapshot_edges(snapshot, node);
    uint64_t shape = 0;
    bool has_uses = false;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        has_uses |= edges[i].role == IRL_EDGE_USE;
        // Contents are listed with whichever op uses them first.
        if (edges[i].role == IRL_EDGE_LEAF && !edges[i].is_label && edges[i].sort != SORT_CONTENTS)
            shape = irl_hash(shape, &edges[i].value, sizeof edges[i].value);
    }
    return (struct irl_object_state){shape, has_uses ? hash_operands(mlir, node->address) : 0};
}

bool irl_mlir_walk_ops(struct irl_viewer *viewer, uint64_t root, irl_object_visitor *visit,
                       void *arg)
{
    struct irl_snapshot *snapshot = irl_snapshot_take(viewer, &irl_mlir_snapshot_format, root);
    bool is_whole = !snapshot->is_cut;
    IRL_EACH(node, &snapshot->nodes)
        if (is_whole && node->sort == SORT_OP)
            visit(arg, node->address, node->kind, state_of(irl_mlir_of(viewer), snapshot, node));
    irl_snapshot_unref(snapshot);
    return is_whole;
}

// A location's first word leads to its class, and that one's to its dialect.
bool irl_mlir_is_in_context(struct irl_viewer *viewer, uint64_t address, uint64_t context)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    uint64_t abstract, members[DIALECT_REACH / sizeof(uint64_t)];
    if (irl_mlir_read_op(mlir, address, &op) ||
        !irl_read_word(viewer->stop, op.location, &abstract) ||
        !irl_read(viewer->stop, irl_mlir_find_dialect(mlir, abstract), members, sizeof members))
        return false;
    for (size_t i = 0; i < IRL_COUNT(members); i++)
        if (members[i] == context)
            return true;
    return false;
}

irl_addresses irl_mlir_defining_ops(struct irl_viewer *viewer, uint64_t base, uint64_t count)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_run run = irl_mlir_value_range(mlir, base, count);
    irl_addresses ops = {0};
    for (uint64_t i = 0; i < IRL_MIN(run.count, RANGE_LIMIT); i++) {
        uint64_t address = irl_mlir_run_address(mlir, &run, i);
        struct irl_mlir_value value;
        if (address && !irl_mlir_read_value(mlir, address, &value) && !value.is_argument)
            IRL_PUSH(viewer->arena, &ops, value.owner);
    }
    return ops;
}

// ---- From one run to the next, in which all addresses may differ ----

// Its operands are left out: their numbers depend on what other threads have done so far.
static void write_contents(struct irl_mlir_text *text, uint64_t address, const void *data)
{
    (void)address;
    const struct irl_mlir_op *op = data;
    irl_mlir_entries attributes = irl_mlir_all_attributes(text->mlir, op);
    irl_mlir_put_result_types(text, op);
    irl_mlir_put_entries(text, &attributes);
}

uint64_t irl_mlir_op_digest(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    if (irl_mlir_read_op(mlir, address, &op))
        return 0;
    uint64_t digest = irl_hash_text(irl_mlir_line(mlir, write_contents, address, &op));
    irl_mlir_places places = irl_mlir_location_places(viewer, op.location);
    IRL_EACH(place, &places)
        digest = irl_hash(digest + place->line, &place->column, sizeof place->column);
    return digest + op.operands.count;
}
