// Taking a snapshot: a walk with no recursion, and then a hash for each node from its edges.
#include "irlens/snapshot.h"

#include "irlens/target.h"

enum { EDGE_LIMIT = 1 << 26, NODES_BETWEEN_POLLS = 1 << 10 };

#define STILL_OPEN UINT32_MAX // as a node's `last`

// A table holds pointers, and these put an index in the place of one.
static void *as_entry(size_t index)
{
    return (void *)(index + 1); // NOLINT(performance-no-int-to-ptr)
}

static size_t as_index(const void *entry)
{
    return (uintptr_t)entry - 1;
}

void irl_snapshot_define(struct irl_snapshot *snapshot, uint64_t address)
{
    irl_table_put(&snapshot->definitions, address, as_entry(snapshot->definition_count++));
}

void irl_snapshot_miss(struct irl_snapshot *snapshot, const char *format, ...)
{
    if (snapshot->gap)
        return;
    va_list args;
    va_start(args, format);
    snapshot->gap = irl_arena_vformat(&snapshot->arena, format, args);
    va_end(args);
}

void irl_snapshot_cut(struct irl_snapshot *snapshot, const char *trouble)
{
    if (!snapshot->is_cut)
        snapshot->gap = IRL_JOIN(&snapshot->arena, "part of the IR reads ", trouble);
    snapshot->is_cut = true;
}

const char *irl_snapshot_hash_memory(struct irl_stop *stop, uint64_t address, uint64_t size,
                                     uint64_t *ret)
{
    enum { SLOW_LIMIT = 4 << 20 };
    if (irl_reads_slowly(stop) && size > SLOW_LIMIT)
        return "larger than the 4 MB that are read through an engine";
    return irl_hash_memory(stop, address, size, ret) ? NULL : "in unreadable memory";
}

// ---- The walk ----

struct open_node {
    uint32_t node, next_edge;
};

struct walk {
    struct irl_viewer *viewer;
    struct irl_snapshot *snapshot;
    IRL_VEC(struct open_node) stack;
    uint32_t identities;
    bool has_variables;
};

static void open_node(struct walk *walk, uint64_t address, uint8_t sort, uint32_t parent)
{
    struct irl_snapshot *snapshot = walk->snapshot;
    struct irl_snapshot_node node = {address,          sort,
                                     .kind = "?",      .first_edge = snapshot->edges.count,
                                     .parent = parent, .last = STILL_OPEN};
    snapshot->format->read(walk->viewer, snapshot, &node);
    node.edge_count = snapshot->edges.count - node.first_edge;
    if (node.has_identity || node.is_variable)
        node.number = ++walk->identities;
    walk->has_variables |= node.is_variable;
    IRL_PUSH(NULL, &walk->stack, {snapshot->nodes.count, node.first_edge});
    IRL_PUSH(NULL, &snapshot->nodes, node);
    if (snapshot->edges.count > EDGE_LIMIT)
        irl_snapshot_cut(snapshot, "<the rest is left out: it has too many parts>");
    if (snapshot->nodes.count % NODES_BETWEEN_POLLS == 0 && irl_interrupted())
        irl_snapshot_cut(snapshot, "<the rest is left out: the request was cancelled>");
}

// Objects of two sorts may be at one address, as a struct and its first member are.
static uint64_t node_key(uint64_t address, uint8_t sort)
{
    return address ^ (uint64_t)sort << 56;
}

const struct irl_snapshot_node *irl_snapshot_node_at(const struct irl_snapshot *snapshot,
                                                     uint64_t address, uint8_t sort)
{
    const void *known = irl_table_get(&snapshot->by_address, node_key(address, sort));
    bool is_read = known && as_index(known) < snapshot->nodes.count;
    return is_read ? &snapshot->nodes.at[as_index(known)] : NULL;
}

static void follow(struct walk *walk, uint32_t from, struct irl_edge *edge)
{
    struct irl_snapshot *snapshot = walk->snapshot;
    uint64_t address = edge->value, key = node_key(address, edge->sort);
    const void *known = irl_table_get(&snapshot->by_address, key);
    edge->value = known ? as_index(known) : snapshot->nodes.count;
    if (!known) {
        irl_table_put(&snapshot->by_address, key, as_entry(edge->value));
        open_node(walk, address, edge->sort, from);
    } else if (snapshot->nodes.at[edge->value].last == STILL_OPEN) {
        // A cycle, which counts by how far up it leads.
        size_t up = 1;
        while (walk->stack.at[walk->stack.count - up].node != edge->value)
            up++;
        edge->role = IRL_EDGE_LEAF;
        edge->value = up;
        edge->text = "<an object around it>";
    }
}

static void walk_from(struct walk *walk, uint64_t root)
{
    struct irl_snapshot *snapshot = walk->snapshot;
    irl_table_put(&snapshot->by_address, node_key(root, 0), as_entry(0));
    open_node(walk, root, 0, 0);
    while (walk->stack.count && !snapshot->is_cut) {
        struct open_node *open = &walk->stack.at[walk->stack.count - 1];
        struct irl_snapshot_node *node = &snapshot->nodes.at[open->node];
        uint32_t end = node->first_edge + node->edge_count;
        while (open->next_edge < end && snapshot->edges.at[open->next_edge].role != IRL_EDGE_CHILD)
            open->next_edge++;
        if (open->next_edge < end) {
            follow(walk, open->node, &snapshot->edges.at[open->next_edge++]);
            continue;
        }
        node->last = snapshot->nodes.count - 1;
        IRL_PUSH(NULL, &snapshot->bottom_up, open->node);
        walk->stack.count--;
    }
}

// ---- Hashes ----

static void mark_bound(struct irl_snapshot *snapshot)
{
    for (size_t i = snapshot->bottom_up.count; i-- > 0;) {
        const struct irl_snapshot_node *node = &snapshot->nodes.at[snapshot->bottom_up.at[i]];
        const struct irl_edge *edges = irl_snapshot_edges(snapshot, node);
        for (uint32_t j = 0; j < node->edge_count; j++)
            if (edges[j].role == IRL_EDGE_CHILD && (edges[j].binds || node->is_bound))
                snapshot->nodes.at[edges[j].value].is_bound = true;
    }
}

// The folded product of two words, as in wyhash. This runs for every edge, so it is inlined.
static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    __uint128_t product = (__uint128_t)(hash ^ 0x2d358dccaa6c78a5) * (word ^ 0x8bb84b93962eacc9);
    return (uint64_t)product ^ (uint64_t)(product >> 64) ^ hash;
}

static void hash_node(struct irl_snapshot *snapshot, struct irl_snapshot_node *node)
{
    uint64_t hash = mix(node->kind_hash, node->number);
    if (node->is_variable && !node->is_bound)
        hash = mix(hash, node->address);
    uint64_t full_hash = hash;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        struct irl_edge *edge = &snapshot->edges.at[node->first_edge + i];
        const void *definition =
            edge->role == IRL_EDGE_USE ? irl_table_get(&snapshot->definitions, edge->value) : NULL;
        if (edge->role == IRL_EDGE_USE)
            edge->value = definition ? as_index(definition) : ~edge->value;
        const struct irl_snapshot_node *child =
            edge->role == IRL_EDGE_CHILD ? &snapshot->nodes.at[edge->value] : NULL;
        // The position tells where one list ends and the next begins.
        uint64_t place = (uint64_t)edge->position << 16 | edge->sort << 8 | edge->role;
        full_hash = mix(mix(full_hash, place), child ? child->full_hash : edge->value);
        if (!edge->is_label)
            hash = mix(mix(hash, place), child ? child->hash : edge->value);
    }
    node->hash = hash;
    node->full_hash = full_hash;
}

struct irl_snapshot *irl_snapshot_take(struct irl_viewer *viewer,
                                       const struct irl_snapshot_format *format, uint64_t root)
{
    struct irl_snapshot *snapshot = irl_alloc(sizeof *snapshot);
    *snapshot = (struct irl_snapshot){format, .references = 1};
    struct walk walk = {viewer, snapshot};
    walk_from(&walk, root);
    if (irl_interrupted()) // then any read may have failed
        irl_snapshot_cut(snapshot, "<the rest is left out: the request was cancelled>");
    if (walk.has_variables && !snapshot->is_cut)
        mark_bound(snapshot);
    for (size_t i = 0; i < snapshot->bottom_up.count && !snapshot->is_cut; i++)
        hash_node(snapshot, &snapshot->nodes.at[snapshot->bottom_up.at[i]]);
    irl_table_deinit(&snapshot->definitions);
    free(walk.stack.at);
    return snapshot;
}

struct irl_snapshot *irl_snapshot_ref(struct irl_snapshot *snapshot)
{
    if (snapshot)
        snapshot->references++;
    return snapshot;
}

void irl_snapshot_unref(struct irl_snapshot *snapshot)
{
    if (!snapshot || --snapshot->references)
        return;
    irl_table_deinit(&snapshot->by_address);
    free(snapshot->nodes.at);
    free(snapshot->edges.at);
    free(snapshot->bottom_up.at);
    irl_arena_deinit(&snapshot->arena);
    free(snapshot);
}

// ---- Recent texts ----

enum { RECENT_COUNT = 256, RECENT_SIZE = 4 << 20 }; // the newest stays, whatever its size

struct irl_recent_text {
    uint64_t key;
    char *text;
    size_t size;
};

static uint64_t text_key(const struct irl_snapshot *snapshot)
{
    return mix(snapshot->nodes.at[0].full_hash, snapshot->era);
}

const char *irl_recent_text(const struct irl_recent_texts *texts,
                            const struct irl_snapshot *snapshot)
{
    uint64_t key = text_key(snapshot);
    for (size_t i = texts->all.count; i-- > 0 && !snapshot->gap;)
        if (texts->all.at[i].key == key)
            return texts->all.at[i].text;
    return NULL;
}

void irl_recent_texts_keep(struct irl_recent_texts *texts, const struct irl_snapshot *snapshot,
                           const char *text)
{
    if (snapshot->gap)
        return;
    size_t size = strlen(text);
    IRL_PUSH(NULL, &texts->all, {text_key(snapshot), irl_strdup(text), size});
    texts->size += size;
    while (texts->all.count > RECENT_COUNT || (texts->all.count > 1 && texts->size > RECENT_SIZE)) {
        texts->size -= texts->all.at[0].size;
        free(texts->all.at[0].text);
        IRL_REMOVE(&texts->all, 0);
    }
}

void irl_recent_texts_deinit(struct irl_recent_texts *texts)
{
    IRL_EACH(each, &texts->all)
        free(each->text);
    free(texts->all.at);
    *texts = (struct irl_recent_texts){0};
}
