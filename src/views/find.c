// $find: every node of a kind under a value, each with its path.
#include "budget.h"

// Past PATH_STEP_LIMIT steps a path is longer than an expression may be.
enum { VISIT_LIMIT = 4 << 20, PATH_STEP_LIMIT = 1000, NAME_LIMIT = 120, LONGEST_TUPLE = 64 };

struct visit {
    struct irl_node *node;
    const struct visit *parent;
    uint64_t position; // among the parent's fields and then its elements
    size_t steps;
};

struct search {
    struct irl_row root;
    IRL_VEC(const struct visit *) found;
};

static struct irl_row row_of(struct irl_viewer *viewer, const struct search *search,
                             const struct visit *visit)
{
    if (!visit->parent)
        return search->root;
    if (visit->steps > PATH_STEP_LIMIT && visit->node->key)
        return (struct irl_row){
            .path = irl_arena_format(viewer->arena, "$obj(0x%" PRIx64 ")", visit->node->identity),
            .value = visit->node->value};
    const struct irl_value *real = &visit->node->real;
    if (visit->steps > PATH_STEP_LIMIT && real->type && irl_value_in_memory(real))
        return (struct irl_row){.path = irl_arena_format(viewer->arena, "(*(%s *)0x%" PRIx64 ")",
                                                         irl_type_name(real->type),
                                                         real->place.address),
                                .value = *real};
    struct irl_row parent = row_of(viewer, search, visit->parent);
    return irl_row_at(viewer, &parent, visit->position);
}

static struct irl_entry found_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    (void)viewer;
    const struct search *search = node->data;
    const struct visit *visit = search->found.at[index];
    return (struct irl_entry){.value = visit->node->value};
}

static struct irl_row found_row(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    const struct search *search = node->data;
    struct irl_row row = row_of(viewer, search, search->found.at[index]);
    size_t length = strlen(row.path);
    row.name = length <= NAME_LIMIT
                   ? row.path
                   : irl_arena_format(viewer->arena, "[%" PRIu64 "] …%s", index,
                                      row.path + irl_utf8_whole(row.path, length - NAME_LIMIT));
    return row;
}

static bool may_hold_nodes(const struct irl_value *value)
{
    enum irl_type_kind kind = irl_value_kind(value);
    return value->node || kind == IRL_TYPE_STRUCT || kind == IRL_TYPE_POINTER ||
           kind == IRL_TYPE_REFERENCE || kind == IRL_TYPE_ARRAY;
}

struct walk {
    IRL_VEC(const struct visit *) stack;
    struct irl_budget budget;
};

static bool may_go_on(const struct walk *walk)
{
    return !irl_budget_is_spent(&walk->budget) && !irl_interrupted();
}

static void add_child(struct irl_viewer *viewer, struct walk *walk, const struct visit *parent,
                      uint64_t position, const struct irl_value *value)
{
    struct irl_node *node = may_hold_nodes(value) ? irl_open(viewer, value) : NULL;
    if (!node)
        return;
    irl_budget_count(&walk->budget, node);
    if (!node->trouble && (node->key || !node->string))
        IRL_PUSH(NULL, &walk->stack,
                 irl_arena_copy(viewer->arena,
                                &(struct visit){node, parent, position, parent->steps + 1},
                                sizeof *parent));
}

// Adds the children last first, so that they are visited in the order of their rows.
static void add_children(struct irl_viewer *viewer, struct walk *walk, const struct visit *visit)
{
    struct irl_node *node = visit->node;
    if (irl_equal(node->searched, "") && !irl_node_has_elements(node))
        return;
    const irl_rows *fields = irl_node_fields(viewer, node);
    uint64_t count = irl_node_has_elements(node) ? IRL_MIN(node->count, VISIT_LIMIT) : 0;
    struct irl_entry first = count ? irl_node_element(viewer, node, 0) : (struct irl_entry){0};
    if (count && (count <= LONGEST_TUPLE || may_hold_nodes(&first.value)))
        while (count-- && may_go_on(walk)) {
            struct irl_entry entry = irl_node_element(viewer, node, count);
            add_child(viewer, walk, visit, fields->count + count, &entry.value);
        }
    for (size_t i = fields->count; i-- > 0;)
        if (node->searched ? irl_equal(node->searched, fields->at[i].name) : !fields->at[i].back)
            add_child(viewer, walk, visit, i, &fields->at[i].value);
}

struct irl_error *irl_find_nodes(struct irl_viewer *viewer, const struct irl_row *root,
                                 const char *pattern, struct irl_value *ret)
{
    static const struct irl_node_ops ops = {.element = found_element, .row = found_row};
    struct search *search = IRL_NEW(viewer->arena, struct search);
    search->root = *root;
    IRL_AUTO_TABLE seen = {0};
    struct walk walk = {.budget = irl_budget_start(viewer->stop)};
    IRL_PUSH(NULL, &walk.stack,
             irl_arena_copy(viewer->arena, &(struct visit){irl_open(viewer, &root->value)},
                            sizeof(struct visit)));
    for (size_t visits = 0;
         walk.stack.count && visits + walk.stack.count < VISIT_LIMIT && may_go_on(&walk);
         visits++) {
        const struct visit *visit = walk.stack.at[--walk.stack.count];
        struct irl_node *node = visit->node;
        uint64_t identity = irl_node_identity(irl_node_object(node));
        if (identity && irl_table_get(&seen, identity))
            continue;
        if (identity)
            irl_table_put(&seen, identity, node);
        if ((node->kind && irl_matches(pattern, node->kind)) ||
            (node->key && irl_matches(pattern, node->key)))
            IRL_PUSH(viewer->arena, &search->found, visit);
        irl_budget_count(&walk.budget, node);
        add_children(viewer, &walk, visit);
    }
    free(walk.stack.at);
    *ret = irl_node_value(
        viewer, (struct irl_node){.ops = &ops, .data = search, .count = search->found.count});
    if (irl_budget_is_spent(&walk.budget))
        return irl_fail("$find gave up: %s", irl_budget_reason(&walk.budget));
    return walk.stack.count ? irl_fail("$find gave up: the limit is %d values", VISIT_LIMIT) : NULL;
}
