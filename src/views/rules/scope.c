// What names, types and functions mean in a rule's expressions.
#include "rules.h"

enum { POSITION_LIMIT = 1 << 20, NESTING_LIMIT = 100 };

static const struct irl_expr_ops *console_ops(struct irl_viewer *viewer)
{
    return viewer->views->expr_ops;
}

// An item's own members come before those of what it is shown as, and need no node.
static struct irl_error *item_name(struct irl_rule_scope *scope, const char *name,
                                   struct irl_value *ret)
{
    struct irl_viewer *viewer = scope->view.viewer;
    const struct irl_value *item = &scope->item->entry.value;
    struct irl_value object =
        irl_value_kind(item) == IRL_TYPE_POINTER ? irl_value_target(viewer->stop, item) : *item;
    if (irl_equal(name, "this"))
        *ret = *item;
    else if (item->node || !irl_value_member(viewer->stop, &object, name, ret))
        return console_ops(viewer)->member(&scope->view.host, item, name, ret);
    return NULL;
}

static bool find_special(struct irl_rule_scope *scope, const char *name, struct irl_value *ret)
{
    const struct irl_item *item = name[0] == '$' ? scope->item : NULL;
    const struct irl_node *subject = scope->view.subject;
    if (item && irl_equal(name, "$owner"))
        *ret = (struct irl_value){.type = item->owner->value.type, .node = item->owner};
    else if (item && irl_equal(name, "$index"))
        *ret = irl_value_int(scope->view.host.stop, (int64_t)item->index);
    else if (item && irl_equal(name, "$name") && item->entry.key.type)
        *ret = item->entry.key;
    else if (subject && irl_equal(name, "this") && subject->number.type && !subject->rule &&
             !subject->custom && !subject->key && !subject->trouble)
        *ret = subject->number; // so that it keeps its type
    else
        return false;
    return true;
}

// In C, the base of a tagged struct is its first member.
static bool find_in_c_base(struct irl_rule_scope *scope, const char *name, struct irl_value *ret)
{
    const struct irl_node *subject = scope->view.subject;
    if (!subject || !subject->object.type ||
        !(scope->rule->subclass || (subject->custom && subject->custom->view->subclass)))
        return false;
    for (struct irl_value base = subject->object; irl_type_layout(base.type)->fields.count;) {
        base = irl_value_field(scope->view.host.stop, &base, irl_type_layout(base.type)->fields.at);
        if (irl_value_member(scope->view.host.stop, &base, name, ret))
            return true;
    }
    return false;
}

// Only a name with `::` may be a global: looking for each missing member would read all debug info.
static struct irl_error *scope_name(struct irl_expr_host *host, const char *name,
                                    struct irl_value *ret)
{
    struct irl_rule_scope *scope = (struct irl_rule_scope *)host;
    struct irl_viewer *viewer = scope->view.viewer;
    if (find_special(scope, name, ret))
        return NULL;
    struct irl_error *error;
    if (scope->view.subject)
        error = console_ops(viewer)->name(host, name, ret);
    else
        error = item_name(scope, name, ret);
    bool in_base = error && find_in_c_base(scope, name, ret);
    if (!error || !(in_base || strstr(name, "::")))
        return error;
    irl_error_destroy(error);
    struct irl_view_host global = irl_host_for(viewer, NULL, NULL);
    return in_base ? NULL : console_ops(viewer)->name(&global.host, name, ret);
}

// `$T1`, with any stars after it.
static struct irl_type *template_argument(struct irl_rule_scope *scope, const char *name)
{
    const struct irl_node *node = scope->item ? scope->item->owner : scope->view.subject;
    struct irl_type *class = irl_rule_class(scope->rule, node->value.type);
    if (!class && node->real.type)
        class = irl_rule_class(scope->rule, node->real.type);
    char *rest;
    size_t number = strtoul(name + strlen("$T"), &rest, 10);
    struct irl_type *type = class && number ? irl_type_argument(class, number - 1) : NULL;
    for (; type && *rest; rest++) {
        if (*rest == '*')
            type = irl_type_pointer_to(type);
        else if (*rest != ' ')
            return NULL;
    }
    return type;
}

struct irl_error *irl_rule_type(struct irl_rule_scope *scope, const char *name,
                                struct irl_type **ret)
{
    struct irl_table *known = &scope->view.viewer->views->rules->classes;
    if (irl_starts_with(name, "$T")) {
        *ret = template_argument(scope, name);
        return *ret ? NULL : irl_unknown("the class has no template argument `%s`", name);
    }
    *ret = irl_table_get(known, irl_hash_text(name));
    if (!*ret || irl_type_change(*ret))
        *ret = irl_type_named(scope->view.host.stop, NULL, name);
    if (!*ret)
        return irl_unknown("no type named `%s` is in the debug info", name);
    irl_table_put(known, irl_hash_text(name), *ret);
    return NULL;
}

static struct irl_error *scope_type(struct irl_expr_host *host, const char *name,
                                    struct irl_type **ret)
{
    return irl_rule_type((struct irl_rule_scope *)host, name, ret);
}

// `$matches(text, pattern, ...)`
static struct irl_value matches(struct irl_viewer *viewer, const struct irl_call *call)
{
    const char *text = irl_node_text(irl_open(viewer, call->arguments));
    bool found = false;
    for (size_t i = 1; text && !found && i < call->count; i++)
        found = irl_full_text(&call->arguments[i]) &&
                irl_matches(irl_full_text(&call->arguments[i]), text);
    return irl_value_bool(viewer->stop, found);
}

static uint64_t identity_of(struct irl_viewer *viewer, const struct irl_value *value)
{
    return irl_node_identity(irl_node_object(irl_open(viewer, value)));
}

// `$position(container, x)`. What was passed on the way is kept, so labelling all is linear.
static struct irl_error *position(struct irl_viewer *viewer, const struct irl_call *call,
                                  struct irl_value *ret)
{
    if (call->count != 2)
        return irl_unknown("$position takes a container and an object");
    struct irl_node *list = irl_node_object(irl_open(viewer, call->arguments));
    if (!irl_node_has_elements(list))
        return list->trouble ? irl_fail_on(list->trouble, "the container of $position")
                             : irl_unknown("$position needs a container");
    uint64_t which = list->identity ? irl_node_identity(list) : (uintptr_t)list,
             wanted = identity_of(viewer, &call->arguments[1]);
    uint64_t *passed = irl_table_get(&viewer->positions, which), *found;
    if (!passed)
        irl_table_put(&viewer->positions, which, passed = IRL_NEW(viewer->arena, uint64_t));
    while (!(found = irl_table_get(&viewer->positions, irl_hash(which, &wanted, sizeof wanted))) &&
           *passed < IRL_MIN(list->count, POSITION_LIMIT)) {
        struct irl_entry entry = irl_node_element(viewer, list, *passed);
        uint64_t identity = identity_of(viewer, &entry.value),
                 key = irl_hash(which, &identity, sizeof identity);
        if (irl_interrupted())
            break;
        if (identity && !irl_table_get(&viewer->positions, key))
            irl_table_put(&viewer->positions, key,
                          irl_arena_copy(viewer->arena, passed, sizeof *passed));
        ++*passed;
    }
    if (!found)
        return irl_fail("the object is not in the container of $position");
    *ret = irl_value_int(viewer->stop, (int64_t)*found);
    return NULL;
}

// `$container_of(pointer, "Type", "member")`
static struct irl_error *container_of(struct irl_rule_scope *scope, const struct irl_call *call,
                                      struct irl_value *ret)
{
    struct irl_stop *stop = scope->view.host.stop;
    const char *name = call->count == 3 ? irl_full_text(&call->arguments[1]) : NULL;
    const char *path = name ? irl_full_text(&call->arguments[2]) : NULL;
    if (!path)
        return irl_unknown("$container_of takes a pointer, and a type and a member in quotes");
    struct irl_value whole = {0}, member;
    uint64_t address = 0;
    IRL_TRY(irl_rule_type(scope, name, &whole.type));
    IRL_TRY(irl_expr_integer(&scope->view.host, call->arguments, &address));
    if (!irl_value_member(stop, &whole, path, &member))
        return irl_unknown("%s has no member `%s`", name, path);
    *ret = irl_value_from_bits(stop, irl_type_pointer_to(whole.type),
                               address ? address - member.place.address : 0);
    return NULL;
}

static struct irl_error *scope_call(struct irl_expr_host *host, const struct irl_call *call,
                                    struct irl_value *ret)
{
    struct irl_rule_scope *scope = (struct irl_rule_scope *)host;
    if (irl_equal(call->name, "$position"))
        return position(scope->view.viewer, call, ret);
    if (irl_equal(call->name, "$container_of"))
        return container_of(scope, call, ret);
    if (!irl_equal(call->name, "$matches") || !call->count)
        return console_ops(scope->view.viewer)->call(host, call, ret);
    *ret = matches(scope->view.viewer, call);
    return NULL;
}

// As in C++, `this` can be cast and compared as a pointer.
static struct irl_value scope_operand(struct irl_expr_host *host, const struct irl_value *value,
                                      bool identity)
{
    struct irl_viewer *viewer = ((struct irl_rule_scope *)host)->view.viewer;
    struct irl_value operand = console_ops(viewer)->operand(host, value, identity);
    if (operand.node && operand.node->real.type && irl_value_in_memory(&operand.node->real))
        return irl_pointer_to_object(viewer, operand.node);
    return operand;
}

struct irl_rule_scope irl_rule_scope(struct irl_viewer *viewer, const struct irl_rule *rule,
                                     struct irl_node *subject, const struct irl_item *item)
{
    static struct irl_expr_ops ops;
    struct irl_rule_scope scope = {irl_host_for(viewer, NULL, subject), rule, item};
    if (!ops.name) {
        ops = *scope.view.host.ops;
        ops.name = scope_name;
        ops.call = scope_call;
        ops.operand = scope_operand;
        ops.type = scope_type;
    }
    scope.view.host.ops = &ops;
    scope.view.host.in_view = true;
    return scope;
}

// A rule can lead back to itself in many ways, and more than once at each turn. So from the limit
// on, everything fails until the outermost evaluation is over.
struct irl_error *irl_rule_evaluate(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                    struct irl_value *ret)
{
    struct irl_rules *rules = scope->view.viewer->views->rules;
    rules->too_deep = rules->nesting && (rules->too_deep || rules->nesting == NESTING_LIMIT);
    rules->nesting++;
    struct irl_error *error =
        rules->too_deep ? NULL : irl_expr_evaluate(&scope->view.host, expr, ret);
    rules->nesting--;
    if (!rules->too_deep)
        return error;
    irl_error_destroy(error);
    return irl_fail("views are nested more than %d deep", NESTING_LIMIT);
}

struct irl_error *irl_rule_integer(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                   uint64_t *ret)
{
    struct irl_value value;
    IRL_TRY(irl_rule_evaluate(scope, expr, &value));
    return irl_expr_integer(&scope->view.host, &value, ret);
}

struct irl_error *irl_rule_pointer(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                   struct irl_value *ret)
{
    struct irl_stop *stop = scope->view.host.stop;
    struct irl_value value;
    IRL_TRY(irl_rule_evaluate(scope, expr, &value));
    *ret = irl_value_referent(stop, &value);
    if (ret->node || irl_value_kind(ret) == IRL_TYPE_STRUCT)
        *ret = scope_operand(&scope->view.host, ret, true);
    if (ret->place.trouble)
        return irl_fail_on(ret->place.trouble, "a pointer");
    *ret = irl_value_decayed(stop, ret);
    if (ret->node || irl_value_kind(ret) != IRL_TYPE_POINTER)
        return irl_unknown("a pointer is needed, not a value of type %s",
                           irl_type_name(value.type));
    return NULL;
}

struct irl_error *irl_rule_test(struct irl_rule_scope *scope, const struct irl_expr *condition,
                                bool *ret)
{
    struct irl_value value;
    struct irl_error *error = irl_rule_evaluate(scope, condition, &value);
    if (!error)
        error = irl_expr_truth(&scope->view.host, &value, ret);
    if (error && error->code == IRL_ERROR_UNKNOWN)
        return error;
    *ret = irl_succeeded(error) && *ret;
    return NULL;
}
