// Which rules are for a type, and what they add up to.
#include "rules.h"

static const char anonymous[] = "(anonymous namespace)::";

static bool fits_any(const irl_strings *patterns, const char *name)
{
    IRL_EACH(pattern, patterns)
        if (irl_matches(*pattern, name))
            return true;
    return false;
}

static bool has_content(const struct irl_rule *rule)
{
    return rule->as || rule->items.count;
}

// ---- Built-in rules: the first that fits is used. ----

static const struct irl_rule *find(const struct irl_rules *rules, const char *name, bool by_key)
{
    IRL_EACH(rule, &rules->built_in)
        if (fits_any(by_key ? &(*rule)->keys : &(*rule)->types, name))
            return *rule;
    return NULL;
}

const struct irl_rule *irl_rule_for_key(const struct irl_views *views, const char *key)
{
    return find(views->rules, key, true);
}

const struct irl_rule *irl_rule_for_type(struct irl_views *views, struct irl_type *type)
{
    static struct irl_rule none;
    struct irl_rules *rules = views->rules;
    const struct irl_rule *rule = irl_table_get(&rules->by_type, (uintptr_t)type);
    if (rule)
        return rule == &none ? NULL : rule;
    rule = find(rules, irl_type_canonical(type), false);
    const struct irl_layout *layout = irl_type_layout(type);
    IRL_EACH(base, &layout->bases) {
        const struct irl_rule *inherited =
            rule ? NULL : find(rules, irl_type_canonical(base->type), false);
        // A view that replaces the members would hide those that the class adds.
        if (inherited && (!has_content(inherited) ||
                          irl_type_layout(base->type)->fields.count == layout->fields.count))
            rule = inherited;
    }
    if (!irl_interrupted())
        irl_table_put(&rules->by_type, (uintptr_t)type, rule ? (void *)rule : &none);
    return rule;
}

// ---- View files: all that fit add up. ----

static bool fits_class(const char *pattern, const char *name)
{
    if (irl_matches(pattern, name))
        return true;
    IRL_AUTO_BUF plain = {0};
    for (const char *gap; (gap = strstr(name, anonymous)); name = gap + strlen(anonymous))
        irl_buf_add(&plain, name, gap - name);
    if (!plain.data)
        return false;
    irl_buf_puts(&plain, name);
    return irl_matches(pattern, plain.data);
}

// A wildcard is for classes. A typedef must be named in full, unless it is a C struct's only name.
static bool fits_type(const char *pattern, struct irl_type *type)
{
    struct irl_type *stripped = irl_type_strip(type);
    bool is_class = stripped->kind == IRL_TYPE_STRUCT ||
                    (stripped->kind == IRL_TYPE_ENUM && !strchr(pattern, '*'));
    if (is_class && fits_class(pattern, irl_type_canonical(type)))
        return true;
    if (strchr(pattern, '*') &&
        !(is_class && irl_starts_with(irl_type_canonical(type), "(unnamed")))
        return false;
    for (; type != stripped; type = type->target)
        if (!type->qualifier && fits_class(pattern, irl_type_name(type)))
            return true;
    return false;
}

static bool is_for(const struct irl_rule *rule, struct irl_type *type)
{
    IRL_EACH(pattern, &rule->types)
        if (fits_type(*pattern, type))
            return true;
    return false;
}

// C has no bases, so being among the cases of a view is what makes a struct derive from it.
static bool has_case_for(const struct irl_rule *rule, struct irl_type *type)
{
    if (!rule->subclass || rule->subclass->of || irl_type_layout(type)->bases.count)
        return false;
    IRL_EACH(each, &rule->subclass->cases)
        if (fits_type(each->class_name, type))
            return true;
    return false;
}

struct irl_type *irl_rule_class(const struct irl_rule *rule, struct irl_type *type)
{
    if (is_for(rule, type))
        return type;
    IRL_EACH(base, &irl_type_layout(type)->bases)
        if (is_for(rule, base->type))
            return base->type;
    return NULL;
}

const char *irl_view_renamed(const struct irl_view *view, const char *name, bool backwards)
{
    IRL_EACH(rule, &view->rules)
        IRL_EACH(renaming, &(*rule)->rename)
            if (irl_equal(backwards ? renaming->to : renaming->from, name))
                return backwards ? renaming->from : renaming->to;
    return NULL;
}

bool irl_view_hides(const struct irl_view *view, const char *member)
{
    const char *colon = strrchr(member, ':'); // `Base::x`
    IRL_EACH(rule, &view->rules) {
        IRL_EACH(renaming, &(*rule)->rename)
            if (irl_equal(renaming->from, member))
                return false;
        if (fits_any(&(*rule)->hide, member) || (colon && fits_any(&(*rule)->hide, colon + 1)))
            return true;
    }
    return false;
}

// @p base is the base class that the rule is for, or NULL.
static void add_rule(struct irl_arena *arena, struct irl_view *view, const struct irl_rule *rule,
                     struct irl_type *base)
{
    IRL_EACH(known, &view->rules)
        if (*known == rule)
            return;
    if (view->alone)
        return;
    IRL_PUSH(arena, &view->rules, rule);
    if (!view->content && has_content(rule)) {
        view->content = rule;
        view->content_base = base;
    }
    view->has_summary |= rule->summary.count != 0;
    if (!view->subclass && rule->subclass)
        view->subclass = rule;
    if (!view->kind && rule->kind)
        view->kind = rule;
    if (!view->value && rule->value)
        view->value = rule;
    if (!view->text && rule->text.count)
        view->text = rule;
    if (!view->node && rule->says_node)
        view->node = rule;
    view->edits_rows |= rule->fields.count || rule->hide.count || rule->rename.count;
    view->alone = rule->alone;
}

// A base's fields come first, as its members do. A nearer one of the same name takes its place.
static void gather_fields(struct irl_arena *arena, struct irl_view *view)
{
    for (size_t i = view->rules.count; i-- > 0;)
        IRL_EACH(field, &view->rules.at[i]->fields) {
            size_t place = 0;
            while (place < view->fields.count &&
                   !irl_equal(view->fields.at[place]->name, (*field)->name))
                place++;
            if (place == view->fields.count)
                IRL_PUSH(arena, &view->fields, *field);
            view->fields.at[place] = *field;
        }
}

// An inherited `as` would hide the members that the class adds.
static void check_inherited_content(struct irl_view *view, struct irl_type *type)
{
    if (!view->content_base)
        return;
    view->edits_rows = true;
    IRL_EACH(field, &irl_type_layout(type)->fields)
        if (view->content && view->content->as &&
            !irl_type_field(view->content_base, field->declared) &&
            !irl_view_hides(view, field->name)) {
            view->content = NULL;
            view->content_base = NULL;
        }
}

// A wildcard, such as `ir::*`, says less of a class than does a view that names one of its bases.
static bool is_general(const struct irl_rule *rule, struct irl_type *type)
{
    IRL_EACH(pattern, &rule->types)
        if (fits_type(*pattern, type) && (!strchr(*pattern, '*') || strchr(*pattern, '<')))
            return false;
    return true;
}

static void add_rules_for(struct irl_rules *rules, struct irl_view *view, struct irl_type *type,
                          bool general)
{
    IRL_EACH(rule, &rules->own)
        if (is_for(*rule, type) && is_general(*rule, type) == general)
            add_rule(rules->arena, view, *rule, NULL);
    IRL_EACH(base, &irl_type_layout(type)->bases)
        IRL_EACH(rule, &rules->own)
            if (is_for(*rule, base->type) && is_general(*rule, base->type) == general)
                add_rule(rules->arena, view, *rule, base->type);
    IRL_EACH(rule, &rules->own)
        if (!general && has_case_for(*rule, type))
            add_rule(rules->arena, view, *rule, NULL);
}

// Views that only hide and rename leave alone a class that has no such member.
static bool changes_nothing(const struct irl_view *view, struct irl_type *type)
{
    if (view->content || view->subclass || view->value || view->text || view->node || view->alone ||
        view->has_summary || view->fields.count)
        return false;
    IRL_EACH(field, &irl_type_layout(type)->fields)
        if (irl_view_hides(view, field->name) || irl_view_renamed(view, field->name, false))
            return false;
    return true;
}

const struct irl_view *irl_view_for(struct irl_rules *rules, struct irl_type *type, const char *key)
{
    uint64_t hash = key ? irl_hash((uintptr_t)type, key, strlen(key)) : (uintptr_t)type;
    struct irl_view *view = irl_table_get(&rules->views, hash);
    if (view)
        return view->rules.count ? view : NULL;
    view = IRL_NEW(rules->arena, struct irl_view);
    IRL_EACH(rule, &rules->own)
        if (key && fits_any(&(*rule)->keys, key))
            add_rule(rules->arena, view, *rule, NULL);
    if (type) {
        add_rules_for(rules, view, type, false);
        add_rules_for(rules, view, type, true);
        check_inherited_content(view, type);
    }
    gather_fields(rules->arena, view);
    if (type && !key && changes_nothing(view, type))
        view->rules.count = 0;
    if (!irl_interrupted())
        irl_table_put(&rules->views, hash, view);
    return view->rules.count ? view : NULL;
}

const struct irl_view *irl_view_of_rule(struct irl_rules *rules, const struct irl_rule *rule)
{
    struct irl_view *view = irl_table_get(&rules->views, (uintptr_t)rule);
    if (view)
        return view;
    view = IRL_NEW(rules->arena, struct irl_view);
    add_rule(rules->arena, view, rule, NULL);
    gather_fields(rules->arena, view);
    irl_table_put(&rules->views, (uintptr_t)rule, view);
    return view;
}

const char *irl_class_name(struct irl_type *type)
{
    while (type->kind == IRL_TYPE_ALIAS && type->qualifier)
        type = type->target;
    bool is_unnamed = irl_starts_with(irl_type_canonical(type), "(unnamed");
    return irl_type_name(is_unnamed ? type : irl_type_strip(type));
}
