// The names of variables. TVM keeps only a hint for each, which many may share.
//
// A variable is given its name once in a stop, so it reads the same in every row. All those of one
// root are named together: the running pass's module first, and then whatever is being shown. The
// scope of a variable is the innermost statement or function that all paths to it lead through, so
// it takes in every use even in IR that is ill formed. Two read alike only if their scopes are
// apart.
#include "snapshot.h"
#include "tvm.h"

// For a row. A document names all that it has, since it reads all that anyway.
enum { NODE_LIMIT = 200000, SLOW_NODE_LIMIT = 2000 };

enum { CLIMB_LIMIT = 32 };

#define NONE UINT32_MAX

struct names {
    unsigned serial, changes; // of the stop
    struct irl_arena arena;
    struct irl_table of_objects;
    struct irl_table aliases; // of each function: irl_addresses
    struct irl_set roots;     // that have been named
    struct irl_set given;     // the hash of each name
    struct irl_set kept;      // those of variables that nothing binds, which no other may have
};

static void forget_names(void *state)
{
    struct names *names = state;
    irl_arena_deinit(&names->arena);
    irl_table_deinit(&names->of_objects);
    irl_table_deinit(&names->aliases);
    irl_set_deinit(&names->roots);
    irl_set_deinit(&names->given);
    irl_set_deinit(&names->kept);
}

static struct names *names_of(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct names), .deinit = forget_names};
    struct names *names = irl_views_state(viewer->views, &type);
    const struct irl_stop *stop = irl_home_viewer(viewer)->stop;
    if (names->serial != stop->serial || names->changes != stop->changes) {
        forget_names(names);
        *names = (struct names){stop->serial, stop->changes};
    }
    return names;
}

// ---- Scopes ----

struct variable {
    uint32_t node;
    uint32_t first, last; // the nodes of its scope
};

// How long a name is taken for, and how far its suffixes have been tried meanwhile.
struct claim {
    uint32_t taken_before;
    uint32_t suffix, suffix_before;
};

struct naming {
    struct names *names;
    const struct irl_snapshot *graph;
    struct irl_arena arena;
    uint32_t *dominators;
    IRL_VEC(struct variable) variables;
    IRL_VEC(uint32_t) data_pointers; // variables that read as a buffer's `data`
    struct irl_table claims;         // by the hash of a name
};

static const struct irl_edge *edge_named(const struct irl_snapshot *graph, uint32_t index,
                                         const char *name)
{
    const struct irl_snapshot_node *node = &graph->nodes.at[index];
    for (uint32_t i = 0; i < node->edge_count; i++)
        if (irl_equal(irl_snapshot_edges(graph, node)[i].name, name))
            return &irl_snapshot_edges(graph, node)[i];
    return NULL;
}

static uint32_t child_named(const struct irl_snapshot *graph, uint32_t index, const char *name)
{
    const struct irl_edge *edge = edge_named(graph, index, name);
    return edge && edge->role == IRL_EDGE_CHILD ? edge->value : NONE;
}

static bool is_kind(const struct irl_snapshot *graph, uint32_t index, const char *kind)
{
    return irl_equal(graph->nodes.at[index].kind, kind);
}

// A node comes after its dominator, and a dominator is around all that it dominates.
static uint32_t *find_dominators(const struct irl_snapshot *graph, struct irl_arena *arena)
{
    uint32_t *dominators = irl_arena_alloc(arena, graph->nodes.count * sizeof *dominators);
    for (size_t i = 1; i < graph->nodes.count; i++)
        dominators[i] = graph->nodes.at[i].parent;
    for (size_t i = graph->bottom_up.count; i-- > 0;) {
        uint32_t user = graph->bottom_up.at[i];
        const struct irl_snapshot_node *node = &graph->nodes.at[user];
        for (uint32_t j = 0; j < node->edge_count; j++) {
            const struct irl_edge *edge = &irl_snapshot_edges(graph, node)[j];
            if (edge->role != IRL_EDGE_CHILD)
                continue;
            // The user may be part of a shared expression, which is then near. To climb further
            // would take quadratic time in a long chain of statements.
            uint32_t *found = &dominators[edge->value], above = user;
            for (int steps = 0; steps < CLIMB_LIMIT && above > *found; steps++)
                above = dominators[above];
            while (above < *found || above > graph->nodes.at[*found].last)
                *found = dominators[*found];
        }
    }
    return dominators;
}

static uint32_t scope_of(const struct naming *naming, uint32_t index)
{
    uint32_t scope = naming->dominators[index];
    while (scope && !edge_named(naming->graph, scope, "body") &&
           !is_kind(naming->graph, scope, "SeqStmt"))
        scope = naming->dominators[scope];
    return scope;
}

// NULL if it has none. Relax and Relay keep it in an Id.
static const char *hint_of(struct naming *naming, uint32_t index)
{
    uint32_t id = child_named(naming->graph, index, "vid");
    const struct irl_edge *edge = edge_named(naming->graph, id == NONE ? index : id, "name_hint");
    edge = edge ? edge : edge_named(naming->graph, index, "name");
    if (!edge || !irl_starts_with(edge->text, "\"") || !edge->text[1])
        return NULL;
    size_t length = strlen(edge->text) - 2; // less its quotes
    return length ? irl_arena_strndup(&naming->arena, edge->text + 1, length) : "v";
}

// ---- Buffers before TVM 0.26, which have a variable for their data ----

// A buffer defines that variable, unless something else has led to it before.
static bool is_data_pointer(const struct irl_snapshot *graph, uint32_t index)
{
    uint32_t parent = graph->nodes.at[index].parent;
    return is_kind(graph, parent, "Buffer") && child_named(graph, parent, "data") == index;
}

// A function's text has the buffer in the place of the parameter that brings it, so the buffer has
// the first claim on a name that they share.
static const char *hint_beside_buffer(struct naming *naming, uint32_t index)
{
    const struct irl_snapshot *graph = naming->graph;
    const char *hint = hint_of(naming, index);
    uint32_t list = graph->nodes.at[index].parent;
    uint32_t map = child_named(graph, graph->nodes.at[list].parent, "buffer_map");
    if (!hint || map == NONE)
        return hint;
    const struct irl_edge *edges = irl_snapshot_edges(graph, &graph->nodes.at[map]);
    for (uint32_t i = 0; i + 1 < graph->nodes.at[map].edge_count; i += 2) {
        const struct irl_edge *buffer = &edges[i], *key = &edges[i + 1];
        if (key->role == IRL_EDGE_CHILD && key->value == index && buffer->role == IRL_EDGE_CHILD &&
            irl_equal(hint_of(naming, buffer->value), hint))
            return IRL_JOIN(&naming->arena, hint, "_handle");
    }
    return hint;
}

// The function in which a buffer is used as a view of other data, and never declared; or NONE.
static uint32_t function_of_alias(const struct irl_snapshot *graph, uint32_t index)
{
    uint32_t data = is_kind(graph, index, "Buffer") ? child_named(graph, index, "data") : NONE;
    if (data == NONE || graph->nodes.at[index].is_bound || graph->nodes.at[data].parent == index)
        return NONE;
    while (index && !is_kind(graph, index, "PrimFunc"))
        index = graph->nodes.at[index].parent;
    return is_kind(graph, index, "PrimFunc") ? index : NONE;
}

static void note_alias(struct naming *naming, uint32_t function, uint32_t buffer)
{
    struct names *names = naming->names;
    uint64_t key = naming->graph->nodes.at[function].address;
    uint64_t address = naming->graph->nodes.at[buffer].address;
    irl_addresses *aliases = irl_table_get(&names->aliases, key);
    if (!aliases)
        irl_table_put(&names->aliases, key, aliases = IRL_NEW(&names->arena, irl_addresses));
    IRL_EACH(known, aliases)
        if (*known == address)
            return;
    IRL_PUSH(&names->arena, aliases, address);
}

// ---- Choosing names ----

static struct claim *claim_on(struct naming *naming, const char *name)
{
    struct claim *claim = irl_table_get(&naming->claims, irl_hash_text(name));
    if (!claim)
        irl_table_put(&naming->claims, irl_hash_text(name),
                      claim = IRL_NEW(&naming->arena, struct claim));
    return claim;
}

static void give(struct names *names, uint64_t object, const char *name, bool is_bound)
{
    irl_table_put(&names->of_objects, object, irl_arena_strdup(&names->arena, name));
    irl_set_add(&names->given, irl_hash_text(name));
    if (!is_bound)
        irl_set_add(&names->kept, irl_hash_text(name));
}

// The variables come with the outer scopes first, so a name is free once its last scope has ended.
static void choose_name(struct naming *naming, const struct variable *variable, const char *hint,
                        uint64_t object, bool is_bound)
{
    struct names *names = naming->names;
    struct claim *stem = claim_on(naming, hint);
    uint32_t suffix = variable->first < stem->suffix_before ? stem->suffix : 0;
    for (;; suffix++) { // as TVM does: i, i_1, i_2
        const char *name =
            suffix ? irl_arena_format(&naming->arena, "%s_%" PRIu32, hint, suffix) : hint;
        struct claim *claim = claim_on(naming, name);
        if (variable->first < claim->taken_before ||
            irl_set_has(is_bound ? &names->kept : &names->given, irl_hash_text(name)))
            continue;
        claim->taken_before = stem->suffix_before = variable->last + 1;
        stem->suffix = suffix + 1;
        return give(names, object, name, is_bound);
    }
}

static void list_variable(struct naming *naming, uint32_t index)
{
    const struct irl_snapshot *graph = naming->graph;
    const struct irl_snapshot_node *node = &graph->nodes.at[index];
    uint32_t function = function_of_alias(graph, index);
    if (function != NONE)
        note_alias(naming, function, index);
    const char *known = irl_table_get(&naming->names->of_objects, node->address);
    if (known) {
        claim_on(naming, known)->taken_before = NONE;
    } else if (index && is_data_pointer(graph, index)) {
        IRL_PUSH(&naming->arena, &naming->data_pointers, index);
    } else {
        uint32_t scope = node->is_bound || function != NONE ? scope_of(naming, index) : 0;
        scope = IRL_MIN(scope, function); // where an alias is declared
        IRL_PUSH(&naming->arena, &naming->variables, {index, scope, graph->nodes.at[scope].last});
    }
}

static int compare_variables(const void *a, const void *b)
{
    const struct variable *left = a, *right = b;
    if (left->first != right->first)
        return IRL_COMPARE(left->first, right->first);
    return IRL_COMPARE(left->node, right->node);
}

static void name_graph(struct names *names, const struct irl_snapshot *graph)
{
    struct naming naming = {names, graph};
    naming.dominators = find_dominators(graph, &naming.arena);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const char *global = is_kind(graph, i, "GlobalVar") ? hint_of(&naming, i) : NULL;
        if (global)
            claim_on(&naming, global)->taken_before = NONE;
        else if (graph->nodes.at[i].is_variable || is_kind(graph, i, "Buffer"))
            list_variable(&naming, i);
    }
    IRL_SORT(&naming.variables, compare_variables);
    IRL_EACH(variable, &naming.variables) {
        const struct irl_snapshot_node *node = &graph->nodes.at[variable->node];
        const char *hint = hint_beside_buffer(&naming, variable->node);
        if (hint)
            choose_name(&naming, variable, hint, node->address,
                        node->is_bound || function_of_alias(graph, variable->node) != NONE);
    }
    IRL_EACH(pointer, &naming.data_pointers) {
        const struct irl_snapshot_node *node = &graph->nodes.at[*pointer];
        const char *buffer =
            irl_table_get(&names->of_objects, graph->nodes.at[node->parent].address);
        if (buffer)
            give(names, node->address, IRL_JOIN(&naming.arena, buffer, ".data"), true);
    }
    irl_table_deinit(&naming.claims);
    irl_arena_deinit(&naming.arena);
}

// The walk has a stop of its own, so that what it reads is not kept until the program resumes.
static void name_root(struct irl_viewer *viewer, struct names *names, uint64_t root, bool is_whole)
{
    if (!root || irl_set_has(&names->roots, root + true) ||
        !irl_set_add(&names->roots, root + is_whole))
        return;
    size_t limit = irl_reads_slowly(viewer->stop) ? SLOW_NODE_LIMIT : NODE_LIMIT;
    struct irl_stop *pages = irl_reads_slowly(viewer->stop) ? irl_home_viewer(viewer)->stop : NULL;
    struct irl_viewer own;
    irl_viewer_init(&own, viewer->views, irl_stop_duplicate(viewer->stop, pages));
    struct irl_snapshot *graph = irl_tvm_outline(&own, root, is_whole ? SIZE_MAX : limit);
    if (!graph->is_cut) {
        name_graph(names, graph);
        irl_set_add(&names->roots, root + true);
    }
    if (irl_interrupted())
        irl_set_remove(&names->roots, root + is_whole);
    irl_snapshot_unref(graph);
    irl_viewer_deinit(&own);
    irl_stop_destroy(own.stop);
}

const char *irl_tvm_name_of(struct irl_viewer *viewer, const struct irl_name_request *request)
{
    struct names *names = names_of(viewer);
    uint64_t object = request->object;
    if (!irl_table_get(&names->of_objects, object) && !irl_home_viewer(viewer)->logging &&
        !irl_tvm_is_instance(viewer, request->root, "IRModule")) {
        uint64_t roots[2];
        irl_tvm_pass_roots(irl_home_viewer(viewer), roots);
        name_root(viewer, names, roots[0], false);
        name_root(viewer, names, roots[1], false);
    }
    if (!irl_table_get(&names->of_objects, object))
        name_root(viewer, names, request->root, request->is_document);
    if (!irl_table_get(&names->of_objects, object)) {
        struct naming naming = {names};
        choose_name(&naming, &(struct variable){0}, request->hint, object, false);
        irl_table_deinit(&naming.claims);
        irl_arena_deinit(&naming.arena);
    }
    return irl_arena_strdup(viewer->arena, irl_table_get(&names->of_objects, object));
}

struct irl_value irl_tvm_undeclared_buffers(struct irl_viewer *viewer, uint64_t function)
{
    struct names *names = names_of(viewer);
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    if (!irl_table_get(&names->aliases, function) &&
        irl_tvm_class_with_key(tvm, viewer->stop, "tir*.Buffer"))
        name_root(viewer, names, function, true);
    const irl_addresses *aliases = irl_table_get(&names->aliases, function);
    struct irl_value array = irl_value_at(
        irl_type_array_of(viewer->arena, tvm->handle, aliases ? aliases->count : 0), 0);
    array.place.size = aliases ? aliases->count * sizeof *aliases->at : 0;
    array.place.bytes =
        irl_arena_copy(viewer->arena, aliases ? aliases->at : NULL, array.place.size);
    return array;
}
