// Reading one view. protocol/views.schema.json says the same to editors.
#include "reader.h"

#include <errno.h>

#define ITEM_KEYS " where key value flatten count"
#define CONTENT_KEYS "as array list elements string text"

static const struct {
    const char *name, *keys, *start, *needed;
} item_kinds[] = {
    [IRL_ITEMS_ARRAY] = {"array", "data size" ITEM_KEYS, "data", "size"},
    [IRL_ITEMS_LIST] = {"list", "first next end" ITEM_KEYS, "first", "next"},
    [IRL_ITEMS_OF] = {"elements", "of" ITEM_KEYS, "of", "of"},
    [IRL_ITEMS_STRING] = {"string", "data size", "data", "size"},
};

struct slot {
    const char *name;
    struct irl_expr **expr;
};

// @p slots ends with one that has no name.
static struct irl_error *read_expressions(const struct irl_rule_reader *reader, const cJSON *json,
                                          const struct slot *slots)
{
    for (; slots->name; slots++)
        IRL_TRY(irl_read_expression(reader, irl_json_get(json, slots->name), slots->expr));
    return NULL;
}
#define READ_EXPRESSIONS(reader, json, ...)                                                        \
    read_expressions(reader, json, (const struct slot[]){__VA_ARGS__, {NULL}})

static struct irl_error *read_flag(const cJSON *json, const char *name, bool *ret)
{
    const cJSON *flag = irl_json_get(json, name);
    if (flag)
        *ret = cJSON_IsTrue(flag);
    return !flag || cJSON_IsBool(flag) ? NULL : irl_fail("`%s` must be true or false", name);
}

static bool is_word(const cJSON *json)
{
    return cJSON_IsString(json) && *json->valuestring;
}

static const char *canonical(struct irl_arena *arena, const char *name)
{
    IRL_AUTO_BUF text = {0};
    irl_canonical_name(&text, name);
    return irl_arena_strdup(arena, irl_buf_text(&text));
}

static struct irl_error *read_patterns(struct irl_arena *arena, const cJSON *json, const char *name,
                                       irl_strings *into)
{
    const cJSON *given = irl_json_get(json, name);
    bool is_list = cJSON_IsArray(given);
    for (const cJSON *each = is_list ? given->child : given; each;
         each = is_list ? each->next : NULL) {
        if (!is_word(each))
            return irl_fail("`%s` must be a name, or a list of names", name);
        IRL_PUSH(arena, into,
                 irl_equal(name, "type") ? canonical(arena, each->valuestring)
                                         : irl_arena_strdup(arena, each->valuestring));
    }
    return NULL;
}

static struct irl_error *read_items(const struct irl_rule_reader *reader, const cJSON *json,
                                    enum irl_items_kind kind, struct irl_rule *rule)
{
    struct irl_items items = {kind};
    const char *start = item_kinds[kind].start, *needed = item_kinds[kind].needed;
    IRL_TRY(irl_check_keys(json, item_kinds[kind].keys));
    if (!irl_json_get(json, start) || !irl_json_get(json, needed))
        return irl_fail("it needs `%s`", irl_json_get(json, start) ? needed : start);
    IRL_TRY(READ_EXPRESSIONS(reader, json, {start, &items.start}, {"size", &items.size},
                             {"next", &items.next}, {"end", &items.end}, {"where", &items.where},
                             {"key", &items.key}, {"value", &items.value},
                             {"count", &items.count}));
    IRL_TRY(read_flag(json, "flatten", &items.flatten));
    if (items.flatten && items.key)
        return irl_fail("`key` and `flatten` exclude each other");
    IRL_PUSH(reader->arena, &rule->items, items);
    return NULL;
}

static struct irl_error *read_content(const struct irl_rule_reader *reader, const cJSON *json,
                                      struct irl_rule *rule)
{
    IRL_TRY(READ_EXPRESSIONS(reader, json, {"as", &rule->as}));
    const char *found = rule->as ? "as" : NULL;
    for (size_t kind = 0; kind < IRL_COUNT(item_kinds); kind++) {
        const char *name = item_kinds[kind].name;
        const cJSON *given = irl_json_get(json, name);
        if (given && found)
            return irl_fail("`%s` and `%s` exclude each other", found, name);
        found = given ? name : found;
        bool several = given && kind == IRL_ITEMS_OF && cJSON_IsArray(given) && given->child;
        for (const cJSON *each = several ? given->child : given; each;
             each = several ? each->next : NULL)
            IRL_TRY(irl_error_wrap(read_items(reader, each, kind, rule), "in `%s`", name));
    }
    return NULL;
}

// "3", "-1", "0x10" or "3..7"
static bool read_range(const char *text, struct irl_case *into)
{
    char *end;
    errno = 0;
    into->low = into->high = (int64_t)strtoull(text, &end, 0);
    if (end != text && irl_starts_with(end, "..")) {
        text = end + 2;
        into->high = (int64_t)strtoull(text, &end, 0);
    }
    return end != text && !*end && !errno;
}

static struct irl_error *read_cases(struct irl_arena *arena, const cJSON *json,
                                    struct irl_subclass *subclass)
{
    IRL_TRY(irl_check_keys(json, NULL));
    IRL_JSON_EACH(each, json) {
        if (!is_word(each))
            return irl_fail("`%s` must give the name of a class", each->string);
        struct irl_case entry = {.class_name = canonical(arena, each->valuestring)};
        if (!read_range(each->string, &entry))
            entry.pattern = irl_arena_strdup(arena, each->string);
        IRL_PUSH(arena, &subclass->cases, entry);
    }
    return NULL;
}

static struct irl_error *read_subclass(const struct irl_rule_reader *reader, const cJSON *json,
                                       struct irl_rule *rule)
{
    if (!json)
        return NULL;
    struct irl_subclass *subclass = IRL_NEW(reader->arena, struct irl_subclass);
    rule->subclass = subclass;
    IRL_TRY(irl_check_keys(json, "tag cases deleter pattern of"));
    IRL_TRY(READ_EXPRESSIONS(reader, json, {"of", &subclass->of}, {"tag", &subclass->tag},
                             {"deleter", &subclass->deleter}));
    const cJSON *cases = irl_json_get(json, "cases"), *pattern = irl_json_get(json, "pattern");
    if (subclass->tag && cases && !subclass->deleter && !pattern)
        return irl_error_wrap(read_cases(reader->arena, cases, subclass), "in `cases`");
    if (!subclass->deleter || !pattern || subclass->tag || cases)
        return irl_fail("it needs either `tag` and `cases`, or `deleter` and `pattern`");
    if (!is_word(pattern) || !strchr(pattern->valuestring, '*'))
        return irl_fail("`pattern` must be a function's name, with `*` where the class is");
    subclass->pattern = canonical(reader->arena, pattern->valuestring);
    return NULL;
}

static struct irl_error *read_field(const struct irl_rule_reader *reader, const cJSON *json,
                                    struct irl_rule *field)
{
    if (!*field->name || irl_equal(field->name, "[raw]") || irl_equal(field->name, "[note]"))
        return irl_fail("a field cannot be called `%s`", field->name);
    if (!cJSON_IsObject(json))
        return irl_read_expression(reader, json, &field->as);
    IRL_TRY(irl_error_wrap(irl_check_keys(json, CONTENT_KEYS " if"), "in `%s`", field->name));
    struct irl_error *error = READ_EXPRESSIONS(reader, json, {"if", &field->condition});
    if (!error)
        error = read_content(reader, json, field);
    if (!error)
        error = irl_read_templates(reader, irl_json_get(json, "text"), 0, &field->text);
    if (!error && !field->as && !field->items.count && !field->text.count)
        error = irl_fail("it needs `as`, `array`, `list`, `elements`, `string` or `text`");
    return irl_error_wrap(error, "in `%s`", field->name);
}

static struct irl_error *read_fields(const struct irl_rule_reader *reader, const cJSON *json,
                                     struct irl_rule *rule)
{
    IRL_TRY(json ? irl_check_keys(json, NULL) : NULL);
    IRL_JSON_EACH(each, json) {
        struct irl_rule *field = IRL_NEW(reader->arena, struct irl_rule);
        *field = (struct irl_rule){rule->origin, rule->types,
                                   .name = irl_arena_strdup(reader->arena, each->string)};
        IRL_TRY(read_field(reader, each, field));
        IRL_PUSH(reader->arena, &rule->fields, field);
    }
    return NULL;
}

static struct irl_error *read_renamings(struct irl_arena *arena, const cJSON *json,
                                        struct irl_rule *rule)
{
    IRL_TRY(json ? irl_check_keys(json, NULL) : NULL);
    IRL_JSON_EACH(each, json) {
        if (!is_word(each) || !irl_expr_is_name(each->valuestring))
            return irl_fail("`%s` must give a name, as C spells one", each->string);
        IRL_PUSH(
            arena, &rule->rename,
            {irl_arena_strdup(arena, each->string), irl_arena_strdup(arena, each->valuestring)});
    }
    return NULL;
}

static struct irl_error *read_flags(const cJSON *json, struct irl_rule *rule)
{
    bool inherit = true;
    IRL_TRY(read_flag(json, "inherit", &inherit));
    rule->alone = !inherit;
    rule->says_node = irl_json_get(json, "node") || irl_json_get(json, "kind");
    rule->node = rule->says_node;
    IRL_TRY(read_flag(json, "node", &rule->node));
    return read_flag(json, "named", &rule->named);
}

struct irl_error *irl_read_rule(const struct irl_rule_reader *reader, const cJSON *json,
                                struct irl_rule *rule)
{
    struct irl_arena *arena = reader->arena;
    int precedence = 0;
    IRL_TRY(irl_check_keys(json, "type key " CONTENT_KEYS " summary named precedence node kind "
                                 "value subclass fields hide rename inherit"));
    IRL_TRY(read_patterns(arena, json, "type", &rule->types));
    IRL_TRY(read_patterns(arena, json, "key", &rule->keys));
    if (!rule->types.count && !rule->keys.count)
        return irl_fail("a view needs `type` or `key`");
    IRL_TRY(read_flags(json, rule));
    IRL_TRY(READ_EXPRESSIONS(reader, json, {"kind", &rule->kind}, {"value", &rule->value}));
    IRL_TRY(read_content(reader, json, rule));
    IRL_TRY(irl_error_wrap(read_subclass(reader, irl_json_get(json, "subclass"), rule),
                           "in `subclass`"));
    IRL_TRY(irl_error_wrap(read_fields(reader, irl_json_get(json, "fields"), rule), "in `fields`"));
    IRL_TRY(read_patterns(arena, json, "hide", &rule->hide));
    IRL_TRY(
        irl_error_wrap(read_renamings(arena, irl_json_get(json, "rename"), rule), "in `rename`"));
    IRL_TRY(irl_read_precedence(irl_json_get(json, "precedence"), &precedence));
    IRL_TRY(irl_read_templates(reader, irl_json_get(json, "text"), precedence, &rule->text));
    return irl_read_templates(reader, irl_json_get(json, "summary"), 0, &rule->summary);
}
