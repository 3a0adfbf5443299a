// The containers that rules describe: arrays, linked lists and other containers' elements, each
// perhaps filtered, mapped or flattened.
#include "rules.h"

enum { WALK_LIMIT = 1 << 21, FLATTENED = INT32_MAX };

// One `array`, `list` or entry of `elements`, opened.
struct run {
    const struct irl_items *items;
    struct irl_node *container; // NULL for a list
    uint64_t index;             // of the next item

    struct irl_value link; // to the next item, or to the last one if `index` is not 0
    uint64_t end, mark;    // mark: an earlier item
};

// An element that the walk has found. It is small, since there may be millions.
struct found {
    union {
        struct irl_node *container; // where it is at `index`
        struct irl_type *pointer;   // of a list's link, which holds `address`
    };
    uint64_t address; // 0 in a container
    uint32_t index;
    uint32_t run; // among the walk's, or FLATTENED
};

struct walk {
    const struct irl_rule *rule;
    struct irl_node *owner;
    IRL_VEC(struct run) runs;
    IRL_VEC(struct found) found;
    size_t run;     // the one being walked
    uint64_t steps; // in all
    const char *broken;
};

static struct irl_item item_of(struct irl_viewer *viewer, const struct walk *walk,
                               const struct found *found)
{
    struct irl_item item = {walk->owner, found->index};
    if (!found->address)
        item.entry = irl_node_element(viewer, found->container, found->index);
    else
        item.entry.value = irl_value_from_bits(viewer->stop, found->pointer, found->address);
    return item;
}

static struct irl_error *entry_of(struct irl_viewer *viewer, const struct walk *walk,
                                  const struct found *found, struct irl_entry *ret)
{
    struct irl_item item = item_of(viewer, walk, found);
    struct irl_rule_scope scope = irl_rule_scope(viewer, walk->rule, NULL, &item);
    const struct irl_items *items =
        found->run == FLATTENED ? NULL : walk->runs.at[found->run].items;
    *ret = item.entry;
    if (!items || item.entry.value.place.trouble)
        return NULL;
    if (items->key)
        IRL_TRY(irl_rule_evaluate(&scope, items->key, &ret->key));
    if (items->value)
        return irl_rule_evaluate(&scope, items->value, &ret->value);
    if (found->address)
        ret->value = irl_value_target(viewer->stop, &item.entry.value);
    return NULL;
}

// A list that comes back to an item has a circle. Comparing with the item at each power of two
// finds that with no table. At the end, the address is 0.
static struct irl_error *next_link(struct irl_viewer *viewer, struct walk *walk, struct run *run,
                                   struct found *ret)
{
    if (run->index) {
        struct irl_item item = {walk->owner, run->index - 1, {.value = run->link}};
        struct irl_rule_scope scope = irl_rule_scope(viewer, walk->rule, NULL, &item);
        IRL_TRY(irl_rule_pointer(&scope, run->items->next, &run->link));
    }
    ret->pointer = run->link.type;
    const char *trouble = irl_value_word(viewer->stop, &run->link, &ret->address);
    if (trouble)
        return irl_fail_on(trouble, "the link to item %" PRIu64 "", run->index);
    if (!ret->address && run->end)
        return irl_fail("the link to item %" PRIu64 " is null, short of the list's end",
                        run->index);
    if (!ret->address || ret->address == run->end) {
        ret->address = 0;
        return NULL;
    }
    if (!irl_is_readable(viewer->stop, ret->address))
        return irl_fail("cannot read item %" PRIu64 " at 0x%" PRIx64, run->index, ret->address);
    if (ret->address == run->mark)
        return irl_fail("the list runs in a circle");
    if (!(run->index & (run->index + 1)))
        run->mark = ret->address;
    return NULL;
}

static struct irl_error *container_at(struct irl_viewer *viewer, const struct irl_value *value,
                                      const char *key, struct irl_node **ret)
{
    *ret = irl_node_object(irl_open(viewer, value));
    if ((*ret)->trouble || irl_is_invalid(viewer->stop, (*ret)->words))
        return irl_fail_on((*ret)->trouble ? (*ret)->trouble : (*ret)->words, "a container");
    return irl_node_has_elements(*ret) ? NULL : irl_unknown("%s needs a container", key);
}

static struct irl_error *keep(struct irl_viewer *viewer, struct walk *walk,
                              const struct found *found)
{
    const struct irl_items *items = walk->runs.at[found->run].items;
    bool holds = true;
    if (items->where) {
        struct irl_item item = item_of(viewer, walk, found);
        struct irl_rule_scope scope = irl_rule_scope(viewer, walk->rule, NULL, &item);
        struct irl_value value;
        IRL_TRY(irl_rule_evaluate(&scope, items->where, &value));
        IRL_TRY(irl_expr_truth(&scope.view.host, &value, &holds));
    }
    if (holds && !items->flatten)
        IRL_PUSH(viewer->arena, &walk->found, *found);
    if (!holds || !items->flatten)
        return NULL;
    struct irl_entry entry;
    struct irl_node *inner;
    IRL_TRY(entry_of(viewer, walk, found, &entry));
    IRL_TRY(container_at(viewer, &entry.value, "`flatten`", &inner));
    for (uint64_t i = 0; i < inner->count && walk->steps++ < WALK_LIMIT; i++)
        IRL_PUSH(viewer->arena, &walk->found, {.container = inner, .index = i, .run = FLATTENED});
    return NULL;
}

static struct irl_error *step(struct irl_viewer *viewer, struct walk *walk)
{
    struct run *run = &walk->runs.at[walk->run];
    struct found found = {.container = run->container, .index = run->index, .run = walk->run};
    if (walk->steps++ >= WALK_LIMIT)
        return irl_fail("more items than the limit of %d", WALK_LIMIT);
    if (!run->container)
        IRL_TRY(next_link(viewer, walk, run, &found));
    if (run->container ? run->index == run->container->count : !found.address) {
        walk->run++;
        return NULL;
    }
    run->index++;
    return keep(viewer, walk, &found);
}

// Drops the items that were met a second time before the circle was noticed.
static void drop_repeats(struct walk *walk)
{
    struct irl_set seen = {0};
    for (size_t i = 0; i < walk->found.count && walk->found.at[i].address; i++)
        if (!irl_set_add(&seen, walk->found.at[i].address))
            walk->found.count = i;
    irl_set_deinit(&seen);
}

// Only a rule that does not fit the class is an error. Bad memory leaves the walk broken.
static struct irl_error *walk_to(struct irl_viewer *viewer, struct walk *walk, uint64_t count)
{
    while (walk->found.count < count && walk->run < walk->runs.count && !walk->broken) {
        if (irl_interrupted())
            return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
        struct irl_error *error = step(viewer, walk);
        if (!error)
            continue;
        walk->broken = irl_invalid(viewer->stop, "%s", error->message);
        drop_repeats(walk);
        if (error->code == IRL_ERROR_UNKNOWN)
            return error;
        irl_error_destroy(error);
    }
    return NULL;
}

static bool is_direct(const struct walk *walk)
{
    const struct run *run = walk->runs.at;
    return walk->runs.count == 1 && run->container && !run->items->where && !run->items->flatten;
}

static struct irl_error *find_entry(struct irl_viewer *viewer, struct walk *walk, uint64_t index,
                                    struct irl_entry *ret)
{
    if (is_direct(walk))
        return entry_of(viewer, walk,
                        &(struct found){.container = walk->runs.at->container, .index = index},
                        ret);
    IRL_TRY(walk_to(viewer, walk, index + 1));
    if (index < walk->found.count)
        return entry_of(viewer, walk, &walk->found.at[index], ret);
    ret->value = irl_value_trouble(
        viewer->stop,
        walk->broken ? walk->broken
                     : irl_invalid(viewer->stop, "the items end after %zu", walk->found.count));
    return NULL;
}

static struct irl_entry element(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    struct irl_entry entry = {0};
    struct irl_error *error = find_entry(viewer, node->data, index, &entry);
    return error ? (struct irl_entry){.value = irl_rule_failure(viewer, error)} : entry;
}

static struct irl_error *first_of_array(struct irl_rule_scope *scope, const struct irl_items *items,
                                        struct irl_value *first, uint64_t *count)
{
    struct irl_value data;
    IRL_TRY(irl_rule_integer(scope, items->size, count));
    IRL_TRY(irl_rule_evaluate(scope, items->start, &data));
    if (irl_value_kind(&data) == IRL_TYPE_ARRAY) { // which may be in registers
        *first = irl_value_part(&data, irl_type_strip(data.type)->target, 0);
        return NULL;
    }
    if (irl_value_kind(&data) != IRL_TYPE_POINTER || data.node)
        IRL_TRY(irl_error_wrap(irl_rule_pointer(scope, items->start, &data), "in `data`"));
    *first = irl_value_target(scope->view.host.stop, &data);
    return NULL;
}

static struct irl_error *fill_from_array(struct irl_rule_scope *scope,
                                         const struct irl_items *items, struct irl_node *node)
{
    struct irl_value first;
    uint64_t count = 0;
    IRL_TRY(first_of_array(scope, items, &first, &count));
    if (items->kind == IRL_ITEMS_ARRAY) {
        irl_node_set_array(scope->view.viewer, node, &first, count);
        return NULL;
    }
    uint64_t width = irl_type_size(first.type);
    if (width != 1 && width != 2 && width != 4)
        return irl_unknown("a `string` needs characters, not %s", irl_type_name(first.type));
    if (count && !irl_value_in_memory(&first))
        node->trouble = irl_invalid(scope->view.host.stop, "%" PRIu64 " characters at %s", count,
                                    first.place.trouble ? first.place.trouble : "no address");
    else if (count)
        irl_node_set_string(scope->view.viewer, node, first.place.address, count, width);
    else
        node->string = irl_string_of(scope->view.viewer, "", 0);
    return NULL;
}

static struct irl_error *open_run(struct irl_rule_scope *scope, struct run *run)
{
    struct irl_viewer *viewer = scope->view.viewer;
    const struct irl_items *items = run->items;
    struct irl_value value;
    if (items->kind == IRL_ITEMS_LIST) {
        if (items->end)
            IRL_TRY(irl_rule_integer(scope, items->end, &run->end));
        return irl_error_wrap(irl_rule_pointer(scope, items->start, &run->link), "in `first`");
    }
    if (items->kind == IRL_ITEMS_OF) {
        IRL_TRY(irl_rule_evaluate(scope, items->start, &value));
    } else {
        value = irl_node_value(viewer, (struct irl_node){0});
        IRL_TRY(fill_from_array(scope, items, value.node));
    }
    return container_at(viewer, &value, "`of`", &run->container);
}

static struct irl_error *count_elements(struct irl_rule_scope *scope, struct walk *walk,
                                        uint64_t *ret)
{
    const struct irl_expr *given = walk->runs.count == 1 ? walk->runs.at->items->count : NULL;
    if (is_direct(walk)) {
        *ret = walk->runs.at->container->count;
        return NULL;
    }
    if (!given) {
        IRL_TRY(walk_to(scope->view.viewer, walk, UINT64_MAX));
        *ret = walk->found.count;
        return NULL;
    }
    IRL_TRY(irl_rule_integer(scope, given, ret));
    return *ret > INT32_MAX ? irl_fail("a count of %" PRId64, (int64_t)*ret) : NULL;
}

static struct irl_error *open_walk(struct irl_rule_scope *scope, struct irl_node *node)
{
    static const struct irl_node_ops ops = {.element = element};
    struct irl_viewer *viewer = scope->view.viewer;
    struct walk *walk = IRL_NEW(viewer->arena, struct walk);
    *walk = (struct walk){scope->rule, scope->view.subject};
    IRL_EACH(items, &scope->rule->items) {
        struct run run = {items};
        IRL_TRY(open_run(scope, &run));
        IRL_PUSH(viewer->arena, &walk->runs, run);
    }
    IRL_TRY(count_elements(scope, walk, &node->count));
    struct irl_entry first = {0}; // which shows whether the rule fits the items
    struct irl_error *error = node->count ? find_entry(viewer, walk, 0, &first) : NULL;
    if (error && error->code == IRL_ERROR_UNKNOWN)
        return error;
    irl_error_destroy(error);
    node->ops = &ops;
    node->data = walk;
    node->keyed = first.key.type != NULL;
    IRL_EACH(run, &walk->runs)
        node->keyed |=
            run->items->key || (run->container && run->container->keyed && !run->items->flatten);
    node->words = walk->broken; // the elements that were found can still be opened
    return NULL;
}

static struct irl_error *fill_with_items(struct irl_rule_scope *scope, struct irl_node *node)
{
    const struct irl_items *items = scope->rule->items.at;
    bool is_plain = (items->kind == IRL_ITEMS_ARRAY || items->kind == IRL_ITEMS_STRING) &&
                    !items->where && !items->key && !items->value && !items->flatten;
    if (is_plain)
        return fill_from_array(scope, items, node);
    struct irl_error *error = open_walk(scope, node);
    if (!error || error->code == IRL_ERROR_UNKNOWN)
        return error;
    node->trouble = irl_rule_failure(scope->view.viewer, error).place.trouble;
    return NULL;
}

struct irl_error *irl_rule_fill(struct irl_rule_scope *scope, struct irl_node *node)
{
    struct irl_value value;
    if (!scope->rule->as)
        return fill_with_items(scope, node);
    IRL_TRY(irl_rule_evaluate(scope, scope->rule->as, &value));
    irl_node_forward(scope->view.viewer, node, &value);
    return NULL;
}
