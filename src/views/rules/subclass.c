// The real class of an object that has no vtable, from a tag or from a deleter.
#include "rules.h"

enum { ALIAS_LIMIT = 256 };

struct tag {
    const char *name; // of an enumerator or a global, or a string; may be NULL
    uint64_t number;
    bool is_number;
};

static struct irl_error *read_tag(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                  struct tag *ret)
{
    struct irl_viewer *viewer = scope->view.viewer;
    struct irl_value value;
    IRL_TRY(irl_rule_evaluate(scope, expr, &value));
    enum irl_type_kind kind = irl_value_kind(&value);
    // Opening a pointer would open what it points to, which may be this very object.
    bool is_address = kind == IRL_TYPE_POINTER &&
                      irl_type_strip(irl_type_strip(value.type)->target)->kind != IRL_TYPE_CHAR;
    ret->name = is_address ? NULL : irl_node_text(irl_open(viewer, &value));
    if (ret->name)
        return NULL;
    IRL_TRY(irl_expr_integer(&scope->view.host, &value, &ret->number));
    ret->is_number = true;
    uint64_t start = 0;
    const char *symbol =
        is_address ? irl_modules_symbol_at(viewer->stop->modules, ret->number, &start) : NULL;
    IRL_AUTO_BUF name = {0};
    if (symbol && start == ret->number) {
        irl_buf_add(&name, symbol, strcspn(symbol, "@"));
        ret->name = irl_function_name(
            viewer->arena, irl_demangle(viewer->arena, irl_arena_strdup(viewer->arena, name.data)));
    } else if (kind == IRL_TYPE_ENUM && !irl_value_format(viewer->stop, &value, false, &name)) {
        ret->name = irl_arena_strdup(viewer->arena, name.data);
    }
    return NULL;
}

static bool is_case(const struct irl_case *entry, const struct tag *tag)
{
    if (entry->pattern)
        return irl_matches(entry->pattern, tag->name ? tag->name : "");
    return tag->is_number && (int64_t)tag->number >= entry->low &&
           (int64_t)tag->number <= entry->high;
}

static struct irl_error *class_by_tag(struct irl_rule_scope *scope, const char **ret)
{
    const struct irl_subclass *subclass = scope->rule->subclass;
    struct tag tag = {0};
    IRL_TRY(read_tag(scope, subclass->tag, &tag));
    IRL_EACH(entry, &subclass->cases)
        if (is_case(entry, &tag)) {
            *ret = entry->class_name;
            return NULL;
        }
    if (tag.name)
        return irl_fail("it has no case for the tag %.80s", tag.name);
    return irl_fail("it has no case for the tag %" PRId64, (int64_t)tag.number);
}

// What the first `*` of @p pattern stands for in @p name, or NULL.
static const char *captured(struct irl_arena *arena, const char *pattern, const char *name)
{
    size_t before = strcspn(pattern, "*");
    if (strncmp(pattern, name, before) != 0)
        return NULL;
    int depth = 0;
    for (const char *start = name + before, *c = start; *c; c++) {
        depth += (*c == '<' || *c == '(') - (*c == '>' || *c == ')');
        if (!depth && irl_matches(pattern + before + 1, c + 1))
            return irl_arena_strndup(arena, start, c + 1 - start);
    }
    return NULL;
}

static struct irl_error *class_by_deleter(struct irl_rule_scope *scope, const char **ret)
{
    const struct irl_subclass *subclass = scope->rule->subclass;
    struct irl_arena *arena = scope->view.viewer->arena;
    uint64_t address = 0;
    IRL_TRY(irl_rule_integer(scope, subclass->deleter, &address));
    struct irl_module *module = irl_modules_at(scope->view.host.stop->modules, address);
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = module ? irl_module_symbols_at(module, address, symbols, ALIAS_LIMIT) : 0;
    IRL_AUTO_BUF name = {0};
    for (size_t i = 0; i < count; i++) {
        irl_buf_truncate(&name, 0);
        irl_canonical_name(&name, irl_function_name(arena, irl_demangle(arena, symbols[i]->name)));
        const char *class = captured(arena, subclass->pattern, irl_buf_text(&name));
        if (class && *ret && !irl_equal(class, *ret))
            return irl_fail("the linker gave %s and %s one deleter", *ret, class);
        *ret = class ? class : *ret;
    }
    if (*ret)
        return NULL;
    if (name.length)
        return irl_fail("the deleter %s is not %s", name.data, subclass->pattern);
    return irl_fail("no function is at the deleter 0x%" PRIx64, address);
}

static struct irl_error *find_class(struct irl_rule_scope *scope, struct irl_type **ret)
{
    const char *name = NULL;
    IRL_TRY((scope->rule->subclass->tag ? class_by_tag : class_by_deleter)(scope, &name));
    IRL_TRY(irl_rule_type(scope, name, ret));
    if (irl_type_real(*ret)->kind != IRL_TYPE_STRUCT || irl_type_real(*ret)->declared_only)
        return irl_unknown("no debug info describes a class %s", name);
    return NULL;
}

static struct irl_error *follow_handle(struct irl_rule_scope *scope, struct irl_node *node)
{
    struct irl_viewer *viewer = scope->view.viewer;
    struct irl_value pointer, typed;
    struct irl_type *class;
    IRL_TRY(irl_rule_pointer(scope, scope->rule->subclass->of, &pointer));
    typed = pointer;
    if (irl_value_target(viewer->stop, &pointer).place.trouble != irl_null) {
        IRL_TRY(find_class(scope, &class));
        IRL_TRY(irl_expr_convert(&scope->view.host, &pointer, irl_type_pointer_to(class), &typed));
    }
    irl_node_forward(viewer, node, &typed);
    return NULL;
}

struct irl_error *irl_rule_subclass(struct irl_viewer *viewer, struct irl_node *node,
                                    const struct irl_rule *rule)
{
    struct irl_rule_scope scope = irl_rule_scope(viewer, rule, node, NULL);
    if (rule->subclass->of)
        return follow_handle(&scope, node);
    if (!node->object.type)
        return irl_unknown("`subclass` needs a class, or `of`");
    struct irl_type *class;
    struct irl_field base;
    IRL_TRY(find_class(&scope, &class));
    // A value of a class that is derived from the tag's is known better than the tag tells.
    if (irl_type_layout(node->object.type)->bases.count &&
        irl_type_base(node->object.type, irl_type_canonical(class), &base))
        class = node->object.type;
    IRL_TRY(irl_expr_convert(&scope.view.host, &node->object, class, &node->real));
    node->object = node->real;
    node->identity = irl_value_in_memory(&node->real) ? node->real.place.address : 0;
    node->type_name = irl_type_name(class);
    node->kind = irl_simple_name(viewer->arena, irl_class_name(class));
    node->cache = NULL;
    return NULL;
}
