#include "mi.h"

enum { DEPTH_LIMIT = 64 };

static const char *parse_string(struct irl_arena *arena, const char **cursor)
{
    const char *start = *cursor + 1, *end = start;
    while (*(end += strcspn(end, "\"\\")) == '\\')
        end += end[1] ? 2 : 1;
    if (!*end)
        return NULL;
    char *text = irl_arena_alloc(arena, end - start + 1), *out = text;
    while (start < end)
        if (*start++ == '\\')
            *out++ = irl_unescape(&start);
        else
            *out++ = start[-1];
    *cursor = end + 1;
    return text;
}

static bool parse_items(struct irl_arena *arena, const char **cursor, struct irl_mi_value *parent,
                        char closer, int depth)
{
    for (struct irl_mi_value **link = &parent->first; **cursor != closer; link = &(*link)->next) {
        struct irl_mi_value *item = *link = IRL_NEW(arena, struct irl_mi_value);
        size_t name = strcspn(*cursor, "=\"{[,]}");
        if ((*cursor)[name] == '=') {
            item->name = irl_arena_strndup(arena, *cursor, name);
            *cursor += name + 1;
        }
        char opener = **cursor;
        if (opener == '"') {
            item->text = parse_string(arena, cursor);
            if (!item->text)
                return false;
        } else if ((opener == '{' || opener == '[') && depth < DEPTH_LIMIT) {
            ++*cursor;
            if (!parse_items(arena, cursor, item, opener == '{' ? '}' : ']', depth + 1))
                return false;
            ++*cursor;
        } else {
            return false;
        }
        *cursor += **cursor == ',';
    }
    return true;
}

bool irl_mi_parse(struct irl_arena *arena, const char *line, struct irl_mi_record *ret)
{
    size_t digits = strspn(line, "0123456789");
    *ret =
        (struct irl_mi_record){.token = digits ? strtoul(line, NULL, 10) : 0, .kind = line[digits]};
    if (!ret->kind || !strchr("^*+=~@&", ret->kind))
        return false;
    line += digits + 1;
    if (strchr("~@&", ret->kind)) {
        ret->results.text = *line == '"' ? parse_string(arena, &line) : NULL;
        return ret->results.text != NULL;
    }
    size_t name = strspn(line, "abcdefghijklmnopqrstuvwxyz-");
    ret->name = irl_arena_strndup(arena, line, name);
    line += name + (line[name] == ',');
    return name && parse_items(arena, &line, &ret->results, '\0', 0);
}

const struct irl_mi_value *irl_mi_first(const struct irl_mi_value *list)
{
    return list ? list->first : NULL;
}

const struct irl_mi_value *irl_mi_get(const struct irl_mi_value *tuple, const char *name)
{
    IRL_MI_EACH(item, tuple)
        if (irl_equal(item->name, name))
            return item;
    return NULL;
}

const char *irl_mi_text(const struct irl_mi_value *tuple, const char *name)
{
    const struct irl_mi_value *item = irl_mi_get(tuple, name);
    return item ? item->text : NULL;
}

uint64_t irl_mi_number(const struct irl_mi_value *tuple, const char *name)
{
    const char *text = irl_mi_text(tuple, name);
    return text ? strtoull(text, NULL, irl_starts_with(text, "0x") ? 16 : 10) : 0;
}

const char *irl_mi_quote(struct irl_arena *arena, const char *text)
{
    IRL_AUTO_BUF quoted = {0};
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            irl_buf_printf(&quoted, "\\%03o", *text);
        else
            irl_buf_putc(&quoted, *text);
    return irl_arena_format(arena, "\"%s\"", irl_buf_text(&quoted));
}
