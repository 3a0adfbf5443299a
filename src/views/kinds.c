// Kinds of nodes, their bases, and the closest to one that the program does not have.
#include "kind_query.h"

#include "rules/rules.h"

#include <ctype.h>

enum { SUGGESTIONS = 3 };

static char passes, fails;

void irl_kinds_add(struct irl_kinds *kinds, const char *kind, const char *key)
{
    IRL_PUSH(kinds->arena, &kinds->all,
             {irl_arena_strdup(kinds->arena, kind), irl_arena_strdup(kinds->arena, key)});
}

static bool fits(const char *pattern, const struct irl_kind *name)
{
    return irl_matches(pattern, name->kind) || (name->key && irl_matches(pattern, name->key));
}

static bool any_fits(const char *pattern, const struct irl_kinds *kinds, size_t first)
{
    for (size_t i = first; i < kinds->all.count; i++)
        if (fits(pattern, &kinds->all.at[i]))
            return true;
    return false;
}

// ---- Testing nodes ----

static void add_class(struct irl_kinds *into, const struct irl_node *node, struct irl_type *class)
{
    const char *name = irl_class_name(class);
    if (node->framework && node->framework->kinds)
        irl_kinds_add(into, node->framework->kinds->of_class(into->arena, name), NULL);
    else
        irl_kinds_add(into, irl_simple_name(into->arena, name), NULL);
}

static void add_cxx_bases(struct irl_kinds *into, struct irl_viewer *viewer,
                          const struct irl_node *node, struct irl_type *class)
{
    add_class(into, node, class);
    const struct irl_layout *layout = irl_type_layout(class);
    IRL_EACH(base, &layout->bases)
        add_class(into, node, base->type);
    if (!node->custom || !layout->fields.count)
        return;
    // In C, the base of a tagged struct is its first member.
    struct irl_type *first = layout->fields.at->type;
    const struct irl_view *view = irl_view_for(viewer->views->rules, first, NULL);
    if (view && view->subclass && !view->subclass->subclass->of)
        add_class(into, node, first);
}

// A view may take the kind from an enum, whose other values are kinds too, or from any string.
static void add_alternatives(struct irl_kind_query *query, struct irl_viewer *viewer,
                             const struct irl_custom *custom)
{
    const struct irl_rule *subclass = custom->view->subclass, *rule = custom->view->kind;
    if (subclass)
        IRL_EACH(each, &subclass->subclass->cases)
            irl_kinds_add(&query->met, irl_simple_name(&query->arena, each->class_name), NULL);
    if (!rule)
        return;
    struct irl_rule_scope scope = irl_rule_scope(viewer, rule, custom->subject, NULL);
    struct irl_value kind;
    if (!irl_succeeded(irl_rule_evaluate(&scope, rule->kind, &kind)) ||
        irl_value_kind(&kind) != IRL_TYPE_ENUM) {
        query->met_free_text = true;
        return;
    }
    size_t count;
    const struct irl_enumerator *enumerators = irl_type_enumerators(kind.type, &count);
    for (size_t i = 0; i < count; i++)
        irl_kinds_add(&query->met, enumerators[i].name, NULL);
}

static struct irl_type *class_of(const struct irl_node *node)
{
    return node->real.type ? node->real.type : node->object.type;
}

static void add_bases(struct irl_kind_query *query, struct irl_viewer *viewer,
                      const struct irl_node *node)
{
    const struct irl_kind_ops *ops = node->framework ? node->framework->kinds : NULL;
    if (ops && ops->add_bases(viewer, node, &query->met))
        irl_table_put(&query->met_nodes, (uintptr_t)node->framework,
                      irl_arena_copy(&query->arena, &node->identity, sizeof node->identity));
    if (class_of(node) && (!ops || ops->of_class))
        add_cxx_bases(&query->met, viewer, node, class_of(node));
    query->met_own_ir |= !ops && node->custom;
    query->met_class |= !ops && class_of(node);
}

// "*Stmt" means SeqStmt and AttrStmt, and not all that derives from Stmt; "tir*.Stmt" means that.
static bool may_name_base(const char *pattern)
{
    const char *dot = strrchr(pattern, '.');
    return !strchr(dot ? dot : pattern, '*');
}

static bool test_anew(struct irl_kind_query *query, struct irl_viewer *viewer,
                      struct irl_node *node)
{
    size_t first = query->met.all.count;
    query->met.arena = &query->arena;
    irl_kinds_add(&query->met, node->kind, node->key);
    if (fits(query->pattern, &query->met.all.at[first]))
        return true;
    const struct irl_node *object = irl_node_object(node);
    if (!object->kind)
        object = node;
    add_bases(query, viewer, object);
    bool is_base = may_name_base(query->pattern) && any_fits(query->pattern, &query->met, first);
    if (object->custom)
        add_alternatives(query, viewer, object->custom);
    return is_base;
}

bool irl_kind_query_test(struct irl_kind_query *query, struct irl_viewer *viewer,
                         struct irl_node *node)
{
    if (!node->kind)
        return false;
    uint64_t key = (uintptr_t)class_of(irl_node_object(node)) ^ irl_hash_text(node->kind);
    key = node->key ? irl_hash(key, node->key, strlen(node->key)) : key;
    char *verdict = irl_table_get(&query->verdicts, key);
    if (!verdict) {
        verdict = test_anew(query, viewer, node) ? &passes : &fails;
        irl_table_put(&query->verdicts, key, verdict);
    }
    return verdict == &passes;
}

void irl_kind_query_deinit(struct irl_kind_query *query)
{
    irl_table_deinit(&query->verdicts);
    irl_table_deinit(&query->met_nodes);
    irl_arena_deinit(&query->arena);
}

// ---- Kinds that the program does not have ----

struct suggestion {
    const char *name;
    size_t distance, order;
};

// The last word of a name in camel case: "Load" of "BufferLoad".
static const char *last_word(const char *name)
{
    const char *word = name;
    for (const char *c = name; *c; c++)
        if (c > name && isupper((unsigned char)*c) && islower((unsigned char)c[-1]))
            word = c;
    return word;
}

// A renamed class tends to keep its last word, so the rest of such a name counts half. A kind is
// also the name of its C++ class without "Node", which is as close as can be.
static size_t distance_between(const char *wanted, const char *name)
{
    if (irl_starts_with(wanted, name) && irl_equal(wanted + strlen(name), "Node"))
        return 0;
    size_t distance = irl_edit_distance(wanted, name);
    return irl_equal(last_word(wanted), last_word(name)) ? distance : 2 * distance;
}

static int compare_suggestions(const void *a, const void *b)
{
    const struct suggestion *one = a, *other = b;
    if (one->distance != other->distance)
        return IRL_COMPARE(one->distance, other->distance);
    return IRL_COMPARE(one->order, other->order);
}

// Of two names that are equally close, one that the walk has met comes first.
static struct irl_error *refuse(struct irl_kind_query *query)
{
    const char *pattern = query->pattern;
    IRL_VEC(struct suggestion) ranked = {0};
    IRL_EACH(each, &query->met.all) {
        const char *name = each->key && strchr(pattern, '.') ? each->key : each->kind;
        size_t distance = distance_between(pattern, name);
        if (each->key && distance_between(pattern, each->key) < distance)
            distance = distance_between(pattern, name = each->key);
        IRL_PUSH(&query->arena, &ranked, {name, distance, ranked.count});
    }
    IRL_SORT(&ranked, compare_suggestions);
    IRL_AUTO_BUF names = {0};
    IRL_AUTO_TABLE named = {0};
    IRL_EACH(each, &ranked) {
        if (named.count == SUGGESTIONS || each->distance > 2 * ranked.at->distance)
            break;
        if (irl_unique_name(&query->arena, &named, each->name) == each->name)
            irl_buf_printf(&names, "%s`%s`", names.length ? ", " : "", each->name);
    }
    return irl_fail("$find: this program has no kind `%.100s`; the closest %s %s", pattern,
                    named.count == 1 ? "is" : "are", irl_buf_text(&names));
}

// Debug info can be searched for a name, but not for a pattern.
static bool may_be_class(struct irl_viewer *viewer, const char *pattern)
{
    struct irl_name_query query = {.kind = IRL_NAME_TYPE, .name = pattern, .any_scope = true};
    struct irl_found found;
    return strchr(pattern, '*') || irl_modules_find(viewer->stop->modules, &query, &found);
}

// Adds the frameworks' kinds. False if one that the search has met may have the kind all the same.
static bool list_kinds(struct irl_kind_query *query, struct irl_viewer *viewer)
{
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks) {
        const struct irl_kind_ops *ops = framework->kinds;
        if (!ops)
            continue;
        const uint64_t *met = irl_table_get(&query->met_nodes, (uintptr_t)framework);
        bool are_all = ops->add_all(viewer, met ? *met : 0, &query->met);
        if (!met || any_fits(query->pattern, &query->met, 0))
            continue;
        if (!are_all || (ops->may_load && ops->may_load(viewer, query->pattern)))
            return false;
    }
    return true;
}

static void deinit_accepted(void *state)
{
    irl_set_deinit(state);
}

// The same for two queries that have one pattern, and have met the same sorts of IR.
static uint64_t key_of(const struct irl_kind_query *query, struct irl_viewer *viewer, bool met_own)
{
    uint64_t key = irl_hash(met_own, query->pattern, strlen(query->pattern));
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        if (irl_table_get(&query->met_nodes, (uintptr_t)framework))
            key = irl_hash(key, framework->name, strlen(framework->name));
    return key | 1;
}

// What cannot be listed may have the kind, and then an empty result is the true one.
struct irl_error *irl_kind_query_check(struct irl_kind_query *query, struct irl_viewer *viewer)
{
    bool met_framework = query->met_nodes.count;
    bool met_own = query->met_own_ir || (query->met_class && !met_framework);
    if ((!met_framework && !met_own) || query->met_free_text ||
        any_fits(query->pattern, &query->met, 0))
        return NULL;
    // Listing the kinds takes milliseconds, and a condition asks at each hit.
    static const struct irl_state_type type = {sizeof(struct irl_set), .deinit = deinit_accepted};
    struct irl_set *accepted = irl_views_state(viewer->views, &type);
    uint64_t key = key_of(query, viewer, met_own);
    bool may_exist = irl_set_has(accepted, key) || !list_kinds(query, viewer) ||
                     any_fits(query->pattern, &query->met, 0) ||
                     (met_own && may_be_class(viewer, query->pattern));
    if (irl_interrupted())
        return NULL;
    if (!may_exist)
        return refuse(query);
    irl_set_add(accepted, key);
    return NULL;
}
