// $find: every node of a kind under a value, each with its path.
#include "internal.h"
#include "kind_query.h"
#include "walk.h"

// Past PATH_STEP_LIMIT steps a path is longer than an expression may be.
enum { VISIT_LIMIT = 4 << 20, PATH_STEP_LIMIT = 1000, NAME_LIMIT = 120, LONGEST_TUPLE = 64 };

// A value that the search has come to. The root is the first, and a parent is before its children.
struct visit {
    struct irl_held value;
    uint32_t parent;   // among the visits
    uint32_t position; // among the parent's fields and then its elements
    uint16_t steps;    // from the root, up to PATH_STEP_LIMIT + 1
    bool is_rest;      // `value` is a struct rest, and no value
};

// The elements of a long container that have not been looked at yet.
struct rest {
    struct irl_node *node;
    uint64_t next, count;
    size_t field_count;
};

struct result {
    struct irl_row root;
    struct visit *visits; // those that were found, and all on the way to them
    uint32_t *found;
};

// ---- The result ----

// An expression that gives the node by its address, or NULL.
static const char *direct_path(struct irl_viewer *viewer, struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    if (node->framework && node->framework->path_to)
        return node->framework->path_to(viewer, node);
    if (!node->real.type || !irl_value_in_memory(&node->real))
        return NULL;
    *value = node->real;
    return irl_arena_format(viewer->arena, "(*(%s *)0x%" PRIx64 ")", irl_type_name(value->type),
                            value->place.address);
}

static struct irl_row row_of(struct irl_viewer *viewer, const struct result *result, uint32_t index)
{
    IRL_VEC(uint32_t) positions = {0};
    struct irl_row row = result->root;
    for (; index; index = result->visits[index].parent) {
        const struct visit *visit = &result->visits[index];
        if (visit->steps > PATH_STEP_LIMIT && !visit->value.is_pinned) {
            struct irl_value value = irl_held_value(viewer, &visit->value);
            const char *path = direct_path(viewer, &value);
            if (path) {
                row = (struct irl_row){.path = path, .value = value};
                break;
            }
        }
        IRL_PUSH(NULL, &positions, visit->position);
    }
    while (positions.count)
        row = irl_row_at(viewer, &row, positions.at[--positions.count]);
    free(positions.at);
    return row;
}

// A value that was pinned has gone with its scratch, and is reached again from the root.
static struct irl_entry found_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    const struct result *result = node->data;
    const struct irl_held *held = &result->visits[result->found[index]].value;
    if (held->is_pinned)
        return (struct irl_entry){.value = row_of(viewer, result, result->found[index]).value};
    return (struct irl_entry){.value = irl_held_value(viewer, held)};
}

static struct irl_row found_row(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    const struct result *result = node->data;
    struct irl_row row = row_of(viewer, result, result->found[index]);
    size_t length = strlen(row.path);
    if (length <= NAME_LIMIT)
        row.name = row.path;
    else
        row.name = irl_arena_format(viewer->arena, "[%" PRIu64 "] …%s", index,
                                    row.path + irl_utf8_whole(row.path, length - NAME_LIMIT));
    return row;
}

// ---- The search, depth first ----

struct search {
    struct irl_walk walk;
    struct irl_kind_query query;
    struct irl_set seen;
    IRL_VEC(struct visit) stack, visits;
    IRL_VEC(uint32_t) found;
    size_t visited;
};

static bool may_hold_nodes(const struct irl_value *value)
{
    enum irl_type_kind kind = irl_value_kind(value);
    return value->node || kind == IRL_TYPE_STRUCT || kind == IRL_TYPE_POINTER ||
           kind == IRL_TYPE_REFERENCE || kind == IRL_TYPE_ARRAY;
}

static void push(struct search *search, uint32_t parent, uint64_t position,
                 const struct irl_value *value)
{
    if (value->place.trouble) // which needs no holding
        irl_walk_count(&search->walk, irl_open(search->walk.viewer, value));
    else if (may_hold_nodes(value))
        IRL_PUSH(NULL, &search->stack,
                 {irl_walk_hold(&search->walk, value), parent, position,
                  IRL_MIN(search->visits.at[parent].steps, PATH_STEP_LIMIT) + 1});
}

// Children are pushed last first, so that they are visited in the order of their rows.
static void push_elements(struct search *search, uint32_t parent, struct rest rest)
{
    struct irl_walk *walk = &search->walk;
    uint64_t first = rest.next;
    rest.next = IRL_MIN(first + irl_walk_batch(rest.count), rest.count);
    if (rest.next < rest.count)
        IRL_PUSH(NULL, &search->stack,
                 {irl_walk_pin(walk, &rest, sizeof rest), parent, .is_rest = true});
    size_t low = search->stack.count;
    for (uint64_t i = first; i < rest.next && irl_walk_may_go_on(walk); i++) {
        struct irl_entry entry = irl_node_element(walk->viewer, rest.node, i);
        push(search, parent, rest.field_count + i, &entry.value);
    }
    // They were fetched in order, which is the quick way through a linked list.
    for (size_t high = search->stack.count; low + 1 < high; low++, high--) {
        struct visit swapped = search->stack.at[low];
        search->stack.at[low] = search->stack.at[high - 1];
        search->stack.at[high - 1] = swapped;
    }
}

static void push_children(struct search *search, uint32_t parent, struct irl_node *node)
{
    struct irl_viewer *viewer = search->walk.viewer;
    uint64_t count = irl_node_has_elements(node) ? node->count : 0;
    const char *searched =
        node->ops->searched_field ? node->ops->searched_field(viewer, node) : NULL;
    if (irl_equal(searched, "") && !count)
        return;
    const irl_rows *fields = irl_node_fields(viewer, node);
    struct irl_entry first = count ? irl_node_element(viewer, node, 0) : (struct irl_entry){0};
    if (count && (count <= LONGEST_TUPLE || may_hold_nodes(&first.value)))
        push_elements(search, parent, (struct rest){node, 0, count, fields->count});
    for (size_t i = fields->count; i-- > 0;)
        if (searched ? irl_equal(searched, fields->at[i].name) : !fields->at[i].back)
            push(search, parent, i, &fields->at[i].value);
}

// The visits since the parent's are over, and are dropped unless they lead to what was found.
static uint32_t record(struct search *search, const struct visit *visit)
{
    uint32_t last_found = search->found.count ? search->found.at[search->found.count - 1] : 0;
    if (search->visits.count)
        search->visits.count = IRL_MAX(visit->parent, last_found) + 1;
    IRL_PUSH(NULL, &search->visits, *visit);
    return search->visits.count - 1;
}

static void visit_value(struct search *search, const struct visit *visit)
{
    struct irl_value value = irl_walk_take(&search->walk, &visit->value);
    struct irl_node *node = irl_open(search->walk.viewer, &value);
    irl_walk_count(&search->walk, node);
    if (node->trouble || (node->string && !node->key))
        return;
    search->visited++;
    uint64_t identity = irl_node_identity(irl_node_object(node));
    if (identity && !irl_set_add(&search->seen, identity))
        return;
    uint32_t index = record(search, visit);
    if (irl_kind_query_test(&search->query, search->walk.viewer, node))
        IRL_PUSH(NULL, &search->found, index);
    push_children(search, index, node);
}

static struct irl_error *run(struct search *search, const struct irl_value *root)
{
    struct irl_walk *walk = &search->walk;
    IRL_PUSH(NULL, &search->stack, {irl_walk_hold(walk, root)});
    while (search->stack.count && search->visited <= VISIT_LIMIT && irl_walk_may_go_on(walk)) {
        struct visit visit = search->stack.at[--search->stack.count];
        if (visit.is_rest)
            push_elements(search, visit.parent, *(struct rest *)irl_walk_unpin(walk, &visit.value));
        else
            visit_value(search, &visit);
        walk->own_size = (search->stack.count + search->visits.count) * sizeof visit;
    }
    if (irl_walk_obstacle(walk))
        return irl_fail("$find gave up: %s", irl_walk_obstacle(walk));
    if (search->visited > VISIT_LIMIT)
        return irl_fail("$find gave up: the limit is %d values", VISIT_LIMIT);
    return irl_interrupted() ? irl_error_create(IRL_ERROR_CANCELLED, "cancelled") : NULL;
}

// Takes the visits and what was found.
static struct irl_value keep_result(struct irl_viewer *viewer, const struct search *search,
                                    const struct irl_row *root)
{
    static const struct irl_node_ops ops = {.element = found_element, .row = found_row};
    size_t count = search->found.count, needed = count ? search->found.at[count - 1] + 1 : 0;
    struct result *result = IRL_NEW(viewer->arena, struct result);
    *result = (struct result){
        *root, irl_walk_keep(viewer->arena, search->visits.at, needed * sizeof(struct visit)),
        irl_walk_keep(viewer->arena, search->found.at, count * sizeof(uint32_t))};
    return irl_node_value(viewer, (struct irl_node){.ops = &ops, .data = result, .count = count});
}

struct irl_error *irl_find_nodes(struct irl_viewer *viewer, const struct irl_row *root,
                                 const char *pattern, struct irl_value *ret)
{
    struct search search = {.query.pattern = pattern};
    irl_walk_init(&search.walk, viewer);
    struct irl_error *error = run(&search, &root->value);
    irl_walk_deinit(&search.walk);
    irl_set_deinit(&search.seen);
    free(search.stack.at);
    if (!error && !search.found.count)
        error = irl_kind_query_check(&search.query, viewer);
    irl_kind_query_deinit(&search.query);
    if (error) {
        free(search.visits.at);
        free(search.found.at);
        return error;
    }
    *ret = keep_result(viewer, &search, root);
    return NULL;
}
