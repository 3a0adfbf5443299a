// Reading rules from JSON, and choosing the rule for a type.
#include "irlens/protocol.h"
#include "rules.h"

enum { FORMAT_VERSION = 1 };

// Each is a JSON file beside this one, made into a string by the build.
static const struct {
    const char *name, *json;
} built_in[] = {
    {
        "tvm.json",
#include "src/views/rules/tvm.json.inc"
    },
    {
        "std.json",
#include "src/views/rules/std.json.inc"
    },
};

struct loader {
    struct irl_arena *arena;
    const struct irl_form *forms; // of this file, the latest first
};

static struct irl_error *parse_format(const struct loader *loader, char *word,
                                      struct irl_template_part *part)
{
    static const char *const names[] = {"left",  "right", "tight",  "bare", "hex",
                                        "float", "name",  "full",   "list", "lines",
                                        "block", "last",  "fields", "apart"};
    if (strchr(word, '|')) {
        while (word)
            IRL_PUSH(loader->arena, &part->choices, strsep(&word, "|"));
        return NULL;
    }
    if (*word == '@') {
        part->form = loader->forms;
        while (part->form && !irl_equal(part->form->name, word + 1))
            part->form = part->form->earlier;
        return part->form ? NULL : irl_fail("no earlier form is called `%s`", word + 1);
    }
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        if (irl_equal(names[i], word)) {
            part->formats |= 1U << i;
            return NULL;
        }
    return irl_fail("there is no format `%s`", word);
}

static bool take(const char **cursor, const char *prefix)
{
    bool found = irl_starts_with(*cursor, prefix);
    *cursor += found ? strlen(prefix) : 0;
    return found;
}

// What follows a `{`, to its `}`.
static struct irl_error *parse_braces(const struct loader *loader, const char **cursor,
                                      struct irl_template_part *part)
{
    part->kind = take(cursor, "if ") ? IRL_PART_SKIP : IRL_PART_VALUE;
    IRL_TRY(irl_expr_parse(loader->arena, *cursor, cursor, &part->expr));
    if (part->kind == IRL_PART_VALUE && take(cursor, ":"))
        for (size_t length; *cursor += strspn(*cursor, " "), (length = strcspn(*cursor, " }"));
             *cursor += length)
            IRL_TRY(parse_format(loader, irl_arena_strndup(loader->arena, *cursor, length), part));
    return take(cursor, "}") ? NULL : irl_fail("a `{` has no `}`");
}

static struct irl_error *parse_part(const struct loader *loader, const char **cursor,
                                    struct irl_template_part *part)
{
    const char *start = *cursor;
    size_t plain = strcspn(start, "{}\n");
    if (plain || take(cursor, "{{") || take(cursor, "}}")) {
        part->text = irl_arena_strndup(loader->arena, start, plain ? plain : 1);
        *cursor += plain;
    } else if (take(cursor, "\n")) {
        part->kind = IRL_PART_BREAK;
    } else if (take(cursor, "{")) {
        return parse_braces(loader, cursor, part);
    } else {
        return irl_fail("a `}` has no `{`; write `}}` for the character");
    }
    return NULL;
}

// `{if}` skips to after its `{else}` or `{end}`, and `{else}` to its `{end}`.
static struct irl_error *parse_parts(const struct loader *loader, const char *text,
                                     struct irl_template *template)
{
    IRL_VEC(size_t) open = {0};
    while (*text) {
        struct irl_template_part part = {0};
        bool is_else = take(&text, "{else}");
        if (is_else || take(&text, "{end}")) {
            if (!open.count)
                return irl_fail("an `{else}` or `{end}` has no `{if}`");
            template->parts.at[open.at[--open.count]].skip_to = template->parts.count + is_else;
            if (!is_else)
                continue;
            part.kind = IRL_PART_SKIP;
        } else {
            IRL_TRY(parse_part(loader, &text, &part));
        }
        if (part.kind == IRL_PART_SKIP)
            IRL_PUSH(loader->arena, &open, template->parts.count);
        IRL_PUSH(loader->arena, &template->parts, part);
    }
    return open.count ? irl_fail("an `{if}` has no `{end}`") : NULL;
}

static struct irl_error *parse_expression(struct irl_arena *arena, const cJSON *json,
                                          struct irl_expr **ret)
{
    if (!json)
        return NULL;
    if (!cJSON_IsString(json))
        return irl_fail("`%s` must be an expression in a string", json->string);
    return irl_error_wrap(irl_expr_parse(arena, json->valuestring, NULL, ret), "in `%s`",
                          json->string);
}

static struct irl_error *parse_template(const struct loader *loader, const cJSON *json,
                                        int precedence, irl_templates *into)
{
    const char *text = cJSON_IsString(json) ? json->valuestring : irl_json_string(json, "text");
    struct irl_template template = {
        .precedence = cJSON_IsString(json) ? precedence : (int)irl_json_int(json, "precedence", 0)};
    if (!text)
        return irl_fail("a text must be a string, or an object with `if` and `text`");
    IRL_TRY(parse_expression(loader->arena, irl_json_get(json, "if"), &template.condition));
    IRL_TRY(irl_error_wrap(parse_parts(loader, text, &template), "in \"%s\"", text));
    IRL_PUSH(loader->arena, into, template);
    return NULL;
}

static struct irl_error *parse_templates(const struct loader *loader, const cJSON *json,
                                         int precedence, irl_templates *into)
{
    if (!cJSON_IsArray(json))
        return json ? parse_template(loader, json, precedence, into) : NULL;
    IRL_JSON_EACH(each, json)
        IRL_TRY(parse_template(loader, each, precedence, into));
    return NULL;
}

static void parse_patterns(struct irl_arena *arena, const cJSON *json, irl_strings *into)
{
    IRL_AUTO_BUF canonical = {0};
    if (cJSON_IsString(json)) {
        irl_canonical_name(&canonical, json->valuestring);
        IRL_PUSH(arena, into, irl_arena_strdup(arena, irl_buf_text(&canonical)));
    }
    IRL_JSON_EACH(each, json)
        parse_patterns(arena, each, into);
}

static struct irl_error *parse_rule(const struct loader *loader, const cJSON *json,
                                    struct irl_rule *rule)
{
    static const char known[] =
        " type key as kind value array text summary named precedence comment ";
    struct irl_arena *arena = loader->arena;
    IRL_JSON_EACH(member, json)
        if (!member->string || !strstr(known, irl_arena_format(arena, " %s ", member->string)))
            return irl_fail("a view has no `%s`", member->string ? member->string : "elements");
    if (!rule->types.count && !rule->keys.count)
        return irl_fail("a view needs `type` or `key`");
    const cJSON *array = irl_json_get(json, "array");
    int precedence = (int)irl_json_int(json, "precedence", 0);
    rule->named = cJSON_IsTrue(irl_json_get(json, "named"));
    IRL_TRY(parse_expression(arena, irl_json_get(json, "as"), &rule->as));
    IRL_TRY(parse_expression(arena, irl_json_get(json, "kind"), &rule->kind));
    IRL_TRY(parse_expression(arena, irl_json_get(json, "value"), &rule->value));
    IRL_TRY(parse_expression(arena, irl_json_get(array, "data"), &rule->data));
    IRL_TRY(parse_expression(arena, irl_json_get(array, "size"), &rule->size));
    if (array && (!rule->data || !rule->size))
        return irl_fail("`array` needs `data` and `size`");
    IRL_TRY(parse_templates(loader, irl_json_get(json, "text"), precedence, &rule->text));
    return parse_templates(loader, irl_json_get(json, "summary"), 0, &rule->summary);
}

static struct irl_error *parse_forms(struct loader *loader, const cJSON *json)
{
    if (json && !cJSON_IsObject(json))
        return irl_fail("`forms` must be an object");
    IRL_JSON_EACH(each, json) {
        struct irl_form *form = IRL_NEW(loader->arena, struct irl_form);
        form->name = irl_arena_strdup(loader->arena, each->string);
        form->earlier = loader->forms;
        IRL_TRY(irl_error_wrap(parse_templates(loader, each, 0, &form->text), "the form %s",
                               form->name));
        loader->forms = form;
    }
    return NULL;
}

struct irl_error *irl_rules_add(struct irl_rules *rules, const char *file, const char *json)
{
    IRL_AUTO_JSON *document = cJSON_Parse(json);
    if (irl_json_int(document, "version", 0) != FORMAT_VERSION)
        return irl_fail("%s is not a JSON object with \"version\": %d", file, FORMAT_VERSION);
    struct loader loader = {.arena = rules->arena};
    IRL_TRY(irl_error_wrap(parse_forms(&loader, irl_json_get(document, "forms")), "%s", file));
    IRL_JSON_EACH(view, irl_json_get(document, "views")) {
        struct irl_rule rule = {0};
        parse_patterns(rules->arena, irl_json_get(view, "type"), &rule.types);
        parse_patterns(rules->arena, irl_json_get(view, "key"), &rule.keys);
        rule.origin = irl_arena_format(rules->arena, "the view of %s in %s",
                                       rule.types.count  ? rule.types.at[0]
                                       : rule.keys.count ? rule.keys.at[0]
                                                         : "nothing",
                                       file);
        IRL_TRY(irl_error_wrap(parse_rule(&loader, view, &rule), "%s", rule.origin));
        IRL_PUSH(rules->arena, &rules->all, rule);
    }
    return NULL;
}

struct irl_rules *irl_rules_create(struct irl_arena *arena)
{
    struct irl_rules *rules = IRL_NEW(arena, struct irl_rules);
    rules->arena = arena;
    for (size_t i = 0; i < IRL_COUNT(built_in); i++) {
        struct irl_error *error = irl_rules_add(rules, built_in[i].name, built_in[i].json);
        if (error) { // a bug of ours, which any test meets
            fprintf(stderr, "irlens: %s\n", error->message);
            abort();
        }
    }
    return rules;
}

void irl_rules_deinit(struct irl_rules *rules)
{
    irl_table_deinit(&rules->by_type);
}

static const struct irl_rule *find(const struct irl_rules *rules, const char *name, bool by_key)
{
    IRL_EACH(rule, &rules->all)
        IRL_EACH(pattern, by_key ? &rule->keys : &rule->types)
            if (irl_matches(*pattern, name))
                return rule;
    return NULL;
}

const struct irl_rule *irl_rules_for_key(const struct irl_rules *rules, const char *key)
{
    return find(rules, key, true);
}

const struct irl_rule *irl_rules_for_type(struct irl_rules *rules, struct irl_type *type)
{
    static struct irl_rule none;
    const struct irl_rule *rule = irl_table_get(&rules->by_type, (uintptr_t)type);
    if (rule)
        return rule == &none ? NULL : rule;
    rule = find(rules, irl_type_canonical(type), false);
    const struct irl_layout *layout = irl_type_layout(type);
    IRL_EACH(base, &layout->bases) {
        const struct irl_rule *inherited =
            rule ? NULL : find(rules, irl_type_canonical(base->type), false);
        // A view that replaces the members would hide those that the class adds.
        if (inherited && (!(inherited->as || inherited->data) ||
                          irl_type_layout(base->type)->fields.count == layout->fields.count))
            rule = inherited;
    }
    irl_table_put(&rules->by_type, (uintptr_t)type, rule ? (void *)rule : &none);
    return rule;
}
