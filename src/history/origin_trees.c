// The history of immutable nodes, from the trees that go into each pass and come out of it.
//
// Nothing tells when such a node is freed. So a node is the one that was at its address before only
// if its fields and its children are the same too.
#include "recorder.h"

#define UNPAIRED UINT32_MAX

enum { LOWEST_ADDRESS = 1 << 22 }; // at which any program is loaded

// ---- Identities ----

// @param has_indices The walk is over, so an edge has the index of its child and not its address.
static uint32_t shape_of(const struct irl_snapshot *snapshot, const struct irl_snapshot_node *node,
                         bool has_indices, uint64_t *digest)
{
    const struct irl_edge *edges = irl_snapshot_edges(snapshot, node);
    uint64_t shape = node->kind_hash;
    *digest = 0;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        if (edges[i].is_attached)
            continue;
        uint64_t value = edges[i].value;
        bool is_child = edges[i].role == IRL_EDGE_CHILD;
        if (is_child && has_indices)
            value = snapshot->nodes.at[value].address;
        shape += irl_hash(edges[i].position, &value, sizeof value) * (edges[i].name ? i + 1 : 1);
        // What could be an address may differ in the next run.
        if (!is_child && (edges[i].text || value < LOWEST_ADDRESS))
            *digest += irl_hash(0, &value, sizeof value);
    }
    return (uint32_t)shape;
}

uint32_t irl_shape_of_node(struct irl_viewer *viewer, struct irl_ir_object object, uint64_t *digest)
{
    struct irl_snapshot alone = {object.ir->snapshots};
    struct irl_snapshot_node node = {object.address};
    alone.format->read(viewer, &alone, &node);
    node.edge_count = alone.edges.count;
    uint32_t shape = shape_of(&alone, &node, false, digest);
    free(alone.edges.at);
    irl_arena_deinit(&alone.arena);
    return shape;
}

irl_origin_id irl_constructed_origin(struct irl_origins *origins, struct irl_viewer *viewer,
                                     uint64_t address)
{
    struct irl_constructed *constructed = irl_table_get(&origins->records.constructed, address);
    if (!constructed || !constructed->made.doer)
        return 0;
    struct irl_ir_object object = {constructed->ir, address};
    const char *kind = object.ir->kind(viewer, address);
    if (!kind || irl_shape_of_node(viewer, object, &(uint64_t){0}) != constructed->shape)
        return 0;
    if (constructed->shown)
        return constructed->shown;
    constructed->shown = irl_record_add(origins, object, kind, constructed->made);
    irl_record_of(origins, constructed->shown)->shape = constructed->shape;
    if (origins->keeps_births)
        origins->records.births.at[constructed->shown - 1] = constructed->birth;
    return constructed->shown;
}

struct reading {
    struct irl_origins *origins;
    struct irl_viewer *viewer;
    struct irl_activity *activity;
    struct irl_act noticed;
    struct irl_known_tree tree;
    irl_origin_id first_new;
};

// A node is made after its children. One that is older has been changed in place, as a sole owner
// may do; it counts as a new node.
static bool has_younger_child(const struct irl_known_tree *tree,
                              const struct irl_snapshot_node *node, irl_origin_id id)
{
    const struct irl_edge *edges = irl_snapshot_edges(tree->snapshot, node);
    for (uint32_t i = 0; i < node->edge_count; i++)
        if (edges[i].role == IRL_EDGE_CHILD && tree->ids[edges[i].value] > id)
            return true;
    return false;
}

static irl_origin_id identify(struct reading *reading, const struct irl_snapshot_node *node)
{
    struct irl_origins *origins = reading->origins;
    struct irl_ir_object object = {reading->activity->pass->ir, node->address};
    uint64_t digest;
    uint32_t shape = shape_of(reading->tree.snapshot, node, true, &digest);
    struct irl_constructed *constructed =
        irl_table_get(&origins->records.constructed, node->address);
    bool was_constructed = constructed && constructed->made.doer && constructed->shape == shape;
    irl_origin_id id = irl_origin_at(origins, node->address);
    if (id && !was_constructed && irl_record_of(origins, id)->shape == shape &&
        !has_younger_child(&reading->tree, node, id))
        return id;
    id = irl_record_add(origins, object, node->kind,
                        was_constructed ? constructed->made : reading->noticed);
    irl_record_of(origins, id)->shape = shape;
    if (origins->keeps_births && was_constructed) {
        origins->records.births.at[id - 1] = constructed->birth;
    } else if (origins->keeps_births) {
        origins->records.births.at[id - 1] =
            irl_next_birth(&reading->activity->found, node->kind, digest);
        irl_check_birth(origins, object, reading->activity->found, true);
    }
    if (constructed)
        constructed->made.doer = NULL;
    return id;
}

// False if the tree cannot all be read.
static bool read_tree(struct reading *reading)
{
    struct irl_origins *origins = reading->origins;
    const struct irl_pass *pass = reading->activity->pass;
    struct irl_snapshot *snapshot =
        irl_snapshot_take(reading->viewer, pass->ir->snapshots, pass->subject);
    if (snapshot->is_cut) {
        origins->records.gap = irl_records_text(&origins->records, snapshot->gap);
        irl_snapshot_unref(snapshot);
        return false;
    }
    irl_origin_id *ids = irl_alloc(snapshot->nodes.count * sizeof *ids);
    reading->tree = (struct irl_known_tree){snapshot, ids};
    reading->first_new = irl_origins_count(origins) + 1;
    origins->records.surveys++;
    IRL_EACH(index, &snapshot->bottom_up) {
        ids[*index] = identify(reading, &snapshot->nodes.at[*index]);
        struct irl_record *record = irl_record_of(origins, ids[*index]);
        record->survey = origins->records.surveys;
        record->life = IRL_LIVES; // it may have been in another module meanwhile
        record->is_final = true;
    }
    return true;
}

static void look_at_new_nodes(const struct reading *reading)
{
    const struct irl_known_tree *tree = &reading->tree;
    for (size_t i = 0; i < tree->snapshot->nodes.count; i++)
        if (tree->ids[i] >= reading->first_new)
            irl_tell_look(reading->origins, reading->viewer, tree->ids[i],
                          (struct irl_ir_object){reading->activity->pass->ir,
                                                 tree->snapshot->nodes.at[i].address});
}

// ---- What stood in a node's place: the same field of what stood in its parent's place ----

struct pairing {
    const struct irl_known_tree *old, *new;
    uint32_t *partner;        // of each new node, among the old
    struct irl_table binders; // the old nodes, by their kinds and what they bind
};

static irl_origin_id child_id(const struct irl_known_tree *tree, const struct irl_edge *edge)
{
    return edge->role == IRL_EDGE_CHILD ? tree->ids[edge->value] : 0;
}

static void pair_edges(struct pairing *pairing, const struct irl_edge *old,
                       const struct irl_edge *new)
{
    if (old->role == IRL_EDGE_CHILD && new->role == IRL_EDGE_CHILD &&
        pairing->partner[new->value] == UNPAIRED)
        pairing->partner[new->value] = old->value;
}

struct edges {
    const struct irl_edge *at;
    uint32_t count;
};

static struct edges edges_of(const struct irl_known_tree *tree, uint32_t index)
{
    const struct irl_snapshot_node *node = &tree->snapshot->nodes.at[index];
    const struct irl_edge *first = irl_snapshot_edges(tree->snapshot, node);
    return (struct edges){first, first ? node->edge_count : 0};
}

// In a list that has grown or shrunk, a position does not tell which element stood where.
static void pair_elements(struct pairing *pairing, struct edges old, struct edges new)
{
    for (uint32_t i = 0; old.count == new.count &&i < new.count; i++)
        pair_edges(pairing, &old.at[i], &new.at[i]);
}

// A name that occurs twice, as those of a map's keys do, pairs nothing.
static void pair_fields(struct pairing *pairing, struct edges old, struct edges new)
{
    static struct irl_edge repeated;
    IRL_AUTO_TABLE by_name = {0};
    for (uint32_t i = 0; i < old.count; i++) {
        uint64_t key = irl_hash_text(old.at[i].name ? old.at[i].name : "");
        irl_table_put(&by_name, key, irl_table_get(&by_name, key) ? &repeated : (void *)&old.at[i]);
    }
    for (uint32_t i = 0; i < new.count; i++) {
        const struct irl_edge *edge =
            new.at[i].name ? irl_table_get(&by_name, irl_hash_text(new.at[i].name)) : NULL;
        if (edge)
            pair_edges(pairing, edge, &new.at[i]);
    }
}

// Stands for a node by the first variable that it defines itself, as a loop does; 0 if none.
static uint64_t binder_key(const struct irl_known_tree *tree, uint32_t index)
{
    struct edges edges = edges_of(tree, index);
    for (uint32_t i = 0; i < edges.count; i++) {
        irl_origin_id variable = edges.at[i].binds ? child_id(tree, &edges.at[i]) : 0;
        if (variable && tree->snapshot->nodes.at[edges.at[i].value].is_variable)
            return irl_hash(tree->snapshot->nodes.at[index].kind_hash, &variable, sizeof variable);
    }
    return 0;
}

static void index_binders(struct pairing *pairing)
{
    const struct irl_snapshot *snapshot = pairing->old->snapshot;
    for (uint32_t i = 0; i < snapshot->nodes.count; i++) {
        uint64_t key = binder_key(pairing->old, i);
        // The root binds nothing in this way, so it stands for a variable with several binders.
        if (key)
            irl_table_put(&pairing->binders, key,
                          &snapshot->nodes.at[irl_table_get(&pairing->binders, key) ? 0 : i]);
    }
}

// A loop keeps its variable when a pass wraps it, unwraps it, or moves it in a list.
static void pair_node(struct pairing *pairing, uint32_t index)
{
    const struct irl_snapshot_node *olds = pairing->old->snapshot->nodes.at;
    const struct irl_snapshot_node *binder =
        irl_table_get(&pairing->binders, binder_key(pairing->new, index));
    if (binder && binder != olds)
        pairing->partner[index] = binder - olds;
    uint32_t partner = pairing->partner[index];
    if (partner == UNPAIRED ||
        olds[partner].kind_hash != pairing->new->snapshot->nodes.at[index].kind_hash)
        return;
    struct edges old = edges_of(pairing->old, partner), new = edges_of(pairing->new, index);
    if (new.count &&new.at[0].position)
        pair_elements(pairing, old, new);
    else
        pair_fields(pairing, old, new);
}

static bool is_container(const struct irl_known_tree *tree, uint32_t index)
{
    struct edges edges = edges_of(tree, index);
    return !edges.count || !edges.at[0].name || edges.at[0].name[0] == '[';
}

static void set_source(const struct reading *reading, const struct pairing *pairing, uint32_t index,
                       const irl_origin_id *wholes)
{
    struct irl_record *record = irl_record_of(reading->origins, reading->tree.ids[index]);
    uint32_t partner = pairing->partner[index];
    record->source = partner == UNPAIRED ? wholes[index] : pairing->old->ids[partner];
    record->relation = partner == UNPAIRED ? IRL_PART_IN_PLACE_OF : IRL_IN_PLACE_OF;
    if (!record->source)
        record->relation = IRL_UNRELATED;
    if (record->relation == IRL_IN_PLACE_OF)
        irl_record_of(reading->origins, record->source)->successor = reading->tree.ids[index];
}

// The walk has each node after the parent that first led to it.
static void find_sources(const struct reading *reading)
{
    const struct irl_known_tree *old = &reading->activity->input, *new = &reading->tree;
    size_t count = new->snapshot->nodes.count;
    IRL_AUTO_FREE uint32_t *partner = irl_alloc(count * sizeof *partner);
    // For each node, what the nearest one around it that is paired has taken the place of.
    IRL_AUTO_FREE irl_origin_id *wholes = irl_alloc(count * sizeof *wholes);
    struct pairing pairing = {old, new, partner};
    for (size_t i = 1; i < count; i++)
        partner[i] = UNPAIRED;
    index_binders(&pairing);
    for (uint32_t i = 0; i < count; i++) {
        if (new->ids[i] < reading->first_new)
            continue;
        pair_node(&pairing, i);
        wholes[i] = wholes[new->snapshot->nodes.at[i].parent];
        set_source(reading, &pairing, i, wholes);
        if (partner[i] != UNPAIRED && !is_container(old, partner[i]))
            wholes[i] = old->ids[partner[i]];
    }
    irl_table_deinit(&pairing.binders);
}

// ---- The two ends of a pass ----

void irl_tree_enters(struct irl_origins *origins, struct irl_viewer *viewer,
                     struct irl_activity *activity, struct irl_act noticed)
{
    struct reading reading = {origins, viewer, activity, noticed};
    if (!read_tree(&reading))
        return;
    look_at_new_nodes(&reading);
    activity->input = reading.tree;
}

static void drop_unless_met(struct irl_origins *origins, irl_origin_id id, uint32_t run)
{
    struct irl_record *record = irl_record_of(origins, id);
    if (record->kind->ir->in_place || record->life == IRL_GONE ||
        record->survey == origins->records.surveys)
        return;
    record->life = IRL_GONE;
    record->is_final = false;
    record->ended = (struct irl_act){
        .run = run, .deed = record->successor ? IRL_DEED_REPLACED : IRL_DEED_ERASED};
}

void irl_tree_leaves(struct irl_origins *origins, struct irl_viewer *viewer,
                     struct irl_activity *activity, struct irl_activity *outer)
{
    const struct irl_known_tree *input = &activity->input;
    const struct irl_pass_run *runs = origins->records.runs.at;
    struct reading reading = {
        origins, viewer, activity, {.run = activity->run, .deed = IRL_DEED_FOUND}};
    irl_snapshot_unref(outer->last_output.snapshot);
    free(outer->last_output.ids);
    outer->last_output = (struct irl_known_tree){0};
    if (!input->snapshot || !read_tree(&reading))
        return;
    find_sources(&reading);
    look_at_new_nodes(&reading);
    for (size_t i = 0; i < input->snapshot->nodes.count; i++)
        drop_unless_met(origins, input->ids[i], activity->run);
    // What the passes inside this one have made may have been thrown away.
    for (irl_origin_id id = activity->first_made; id < reading.first_new; id++) {
        uint32_t run = irl_record_of(origins, id)->made.run;
        if (run && runs[run - 1].thread == runs[activity->run - 1].thread)
            drop_unless_met(origins, id, activity->run);
    }
    outer->last_output = reading.tree;
}
