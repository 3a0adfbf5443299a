// JSON as editors save it, and messages about its keys.
#include "reader.h"

enum { WORD_LIMIT = 40 };

static int line_at(const char *text, const char *place)
{
    int line = 1;
    for (const char *c = text; c < place; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

static struct irl_error *fail_at(const char *file, const char *text, const char *place,
                                 const char *why)
{
    return irl_fail("%s:%d: syntax error: %s", file, line_at(text, place), why);
}

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n' && *from != '\r')
            *from = ' ';
}

// The closing quote, or the end of the line if there is none.
static char *string_end(char *open)
{
    char *c = open + 1;
    while (*c && !strchr("\"\r\n", *c))
        c += *c == '\\' && c[1] ? 2 : 1;
    return c;
}

struct scan {
    char *comma; // the last token, if it is a comma after a value
    char last;
    int depth, line;
    const char *counted; // `line` is the line of this place
    bool in_array;       // at depth 2
};

static void take_token(struct scan *scan, char *c, irl_line_numbers *lines)
{
    if ((*c == '}' || *c == ']') && scan->comma)
        *scan->comma = ' ';
    if (*c == '{' && scan->depth == 2 && scan->in_array) {
        scan->line += line_at(scan->counted, c) - 1;
        scan->counted = c;
        IRL_PUSH(NULL, lines, scan->line);
    }
    if (scan->depth == 1)
        scan->in_array = *c == '[';
    scan->depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
    scan->comma = *c == ',' && !strchr("[{,", scan->last) ? c : NULL;
    scan->last = *c;
}

// Comments and trailing commas become spaces, so that all else keeps its line.
static struct irl_error *make_strict(const char *file, char *text, irl_line_numbers *lines)
{
    struct scan scan = {.line = 1, .counted = text};
    for (char *c = text; *c; c++) {
        if (irl_starts_with(c, "//")) {
            blank(c, c + strcspn(c, "\r\n"));
        } else if (irl_starts_with(c, "/*")) {
            const char *end = strstr(c + 2, "*/");
            if (!end)
                return fail_at(file, text, c, "this comment has no end");
            blank(c, end + 2);
        } else if (*c == '"') {
            c = string_end(c);
            if (*c != '"')
                return fail_at(file, text, c, "a string has no closing quote on this line");
        }
        if ((unsigned char)*c > ' ')
            take_token(&scan, c, lines);
    }
    return NULL;
}

static struct irl_error *syntax_error(const char *file, const char *text, const char *place)
{
    const char *token = place + strspn(place, " \t\r\n");
    if (!*token) {
        while (place > text && (unsigned char)place[-1] <= ' ')
            place--;
        return fail_at(file, text, place,
                       place == text ? "the file is empty" : "the file ends too soon");
    }
    // cJSON is one past the start of a key that has no quotes.
    while (token > text && (unsigned char)token[-1] > ' ' && !strchr("{[,:\"]}", token[-1]))
        token--;
    size_t length = irl_utf8_prefix(token, strcspn(token, "\r\n"), WORD_LIMIT);
    IRL_AUTO_BUF why = {0};
    irl_buf_puts(&why, "this is not JSON, at `");
    irl_buf_add_valid(&why, token, length);
    irl_buf_puts(&why, strchr("\"{[", *token) ? "`; is a comma missing before it?" : "`");
    return fail_at(file, text, token, why.data);
}

struct irl_error *irl_parse_saved_json(const char *file, const char *text, size_t length,
                                       irl_line_numbers *lines, cJSON **ret)
{
    const char *zero = memchr(text, 0, length);
    if (zero && zero < text + 4)
        return irl_fail("%s:1: the file is UTF-16 or binary; save it as UTF-8", file);
    if (zero)
        return fail_at(file, text, zero, "there is a NUL byte");
    IRL_AUTO_FREE char *strict = irl_strdup(text + (irl_starts_with(text, "\xef\xbb\xbf") ? 3 : 0));
    IRL_TRY(make_strict(file, strict, lines));
    const char *end = strict;
    *ret = cJSON_ParseWithOpts(strict, &end, true);
    return *ret ? NULL : syntax_error(file, strict, end);
}

struct irl_error *irl_no_such(const char *what, const char *word, const char *known)
{
    IRL_AUTO_FREE char *copy = irl_strdup(known);
    const char *nearest = "";
    for (char *rest = copy, *each; (each = strsep(&rest, " "));)
        if (!*nearest || irl_edit_distance(word, each) < irl_edit_distance(word, nearest))
            nearest = each;
    return irl_fail("there is no %s `%.*s`; the closest is `%s`", what, WORD_LIMIT, word, nearest);
}

struct irl_error *irl_check_keys(const cJSON *json, const char *known)
{
    if (!cJSON_IsObject(json))
        return irl_fail("it must be an object");
    IRL_AUTO_TABLE seen = {0};
    IRL_JSON_EACH(member, json) {
        if (known && irl_equal(member->string, "comment"))
            continue;
        if (known && !irl_among(member->string, known))
            return irl_no_such("key", member->string, known);
        if (irl_table_get(&seen, irl_hash_text(member->string)))
            return irl_fail("`%s` is there twice", member->string);
        irl_table_put(&seen, irl_hash_text(member->string), member->string);
    }
    return NULL;
}
