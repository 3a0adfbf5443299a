// Reading templates and expressions.
#include "reader.h"

enum { PRECEDENCE_LIMIT = 1000000, LENGTH_LIMIT = 4096 };

static struct irl_error *parse_format(const struct irl_rule_reader *reader, char *word,
                                      struct irl_template_part *part)
{
    static const char *const names[] = {"left",  "right", "tight",  "bare", "hex",
                                        "float", "name",  "full",   "list", "lines",
                                        "block", "last",  "fields", "apart"};
    if (irl_starts_with(word, "join=")) {
        part->formats |= IRL_FORMAT_LIST;
        part->text = word + strlen("join=");
        return NULL;
    }
    if (strchr(word, '|')) {
        while (word)
            IRL_PUSH(reader->arena, &part->choices, strsep(&word, "|"));
        return NULL;
    }
    if (*word == '@') {
        part->form = reader->forms;
        while (part->form && !irl_equal(part->form->name, word + 1))
            part->form = part->form->earlier;
        return part->form ? NULL : irl_fail("no earlier form is called `%s`", word + 1);
    }
    IRL_AUTO_BUF known = {0};
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        if (irl_equal(names[i], word)) {
            part->formats |= 1U << i;
            return NULL;
        }
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        irl_buf_printf(&known, "%s ", names[i]);
    irl_buf_puts(&known, "join=");
    return irl_no_such("format", word, known.data);
}

static bool take(const char **cursor, const char *prefix)
{
    bool found = irl_starts_with(*cursor, prefix);
    *cursor += found ? strlen(prefix) : 0;
    return found;
}

// The words between a `:` and the `}`.
static struct irl_error *parse_formats(const struct irl_rule_reader *reader, const char **cursor,
                                       struct irl_template_part *part)
{
    for (;;) {
        *cursor += strspn(*cursor, " ");
        size_t length = strcspn(*cursor, " }");
        if (!length)
            return NULL;
        IRL_TRY(parse_format(reader, irl_arena_strndup(reader->arena, *cursor, length), part));
        *cursor += length;
    }
}

// What follows a `{`, to its `}`.
static struct irl_error *parse_braces(const struct irl_rule_reader *reader, const char **cursor,
                                      struct irl_template_part *part)
{
    part->kind = take(cursor, "if ") ? IRL_PART_SKIP : IRL_PART_VALUE;
    IRL_TRY(irl_expr_parse(reader->arena, *cursor, cursor, &part->expr));
    if (part->kind == IRL_PART_VALUE && take(cursor, ":"))
        IRL_TRY(parse_formats(reader, cursor, part));
    return take(cursor, "}") ? NULL : irl_fail("a `{` has no `}`");
}

static struct irl_error *parse_part(const struct irl_rule_reader *reader, const char **cursor,
                                    struct irl_template_part *part)
{
    const char *start = *cursor;
    size_t plain = strcspn(start, "{}\n");
    if (plain || take(cursor, "{{") || take(cursor, "}}")) {
        part->text = irl_arena_strndup(reader->arena, start, plain ? plain : 1);
        *cursor += plain;
    } else if (take(cursor, "\n")) {
        part->kind = IRL_PART_BREAK;
    } else if (take(cursor, "{")) {
        return parse_braces(reader, cursor, part);
    } else {
        return irl_fail("a `}` has no `{`; write `}}` for the character");
    }
    return NULL;
}

// `{if}` skips to after its `{else}` or `{end}`, and `{else}` to its `{end}`.
static struct irl_error *parse_parts(const struct irl_rule_reader *reader, const char *text,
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
            IRL_TRY(parse_part(reader, &text, &part));
        }
        if (part.kind == IRL_PART_SKIP)
            IRL_PUSH(reader->arena, &open, template->parts.count);
        IRL_PUSH(reader->arena, &template->parts, part);
    }
    return open.count ? irl_fail("an `{if}` has no `{end}`") : NULL;
}

struct irl_error *irl_read_expression(const struct irl_rule_reader *reader, const cJSON *json,
                                      struct irl_expr **ret)
{
    if (!json)
        return NULL;
    if (!cJSON_IsString(json))
        return irl_fail("`%s` must be an expression in a string", json->string);
    if (strlen(json->valuestring) > LENGTH_LIMIT)
        return irl_fail("`%s` is longer than the limit of %d bytes", json->string, LENGTH_LIMIT);
    return irl_error_wrap(irl_expr_parse(reader->arena, json->valuestring, NULL, ret), "in `%s`",
                          json->string);
}

struct irl_error *irl_read_precedence(const cJSON *json, int *ret)
{
    if (!json)
        return NULL;
    *ret = json->valueint;
    if (cJSON_IsNumber(json) && *ret == json->valuedouble && *ret >= 0 && *ret <= PRECEDENCE_LIMIT)
        return NULL;
    return irl_fail("`precedence` must be a whole number from 0 to %d", PRECEDENCE_LIMIT);
}

static struct irl_error *read_template(const struct irl_rule_reader *reader, const cJSON *json,
                                       int precedence, irl_templates *into)
{
    const char *text = cJSON_IsString(json) ? json->valuestring : irl_json_string(json, "text");
    struct irl_template template = {.precedence = cJSON_IsString(json) ? precedence : 0};
    if (cJSON_IsObject(json))
        IRL_TRY(irl_check_keys(json, "if text precedence"));
    if (!text)
        return irl_fail("a text must be a string, or an object with `if` and `text`");
    if (strlen(text) > LENGTH_LIMIT)
        return irl_fail("a text is longer than the limit of %d bytes", LENGTH_LIMIT);
    IRL_TRY(irl_read_precedence(irl_json_get(json, "precedence"), &template.precedence));
    IRL_TRY(irl_read_expression(reader, irl_json_get(json, "if"), &template.condition));
    struct irl_error *error = parse_parts(reader, text, &template);
    IRL_PUSH(reader->arena, into, template);
    if (!error)
        return NULL;
    IRL_AUTO_BUF shown = {0};
    irl_buf_add_escaped(&shown, text, irl_utf8_prefix(text, strlen(text), IRL_SUMMARY_LIMIT));
    return irl_error_wrap(error, "in \"%s\"", irl_buf_text(&shown));
}

struct irl_error *irl_read_templates(const struct irl_rule_reader *reader, const cJSON *json,
                                     int precedence, irl_templates *into)
{
    if (!cJSON_IsArray(json))
        return json ? read_template(reader, json, precedence, into) : NULL;
    IRL_JSON_EACH(each, json)
        IRL_TRY(read_template(reader, each, precedence, into));
    return NULL;
}
