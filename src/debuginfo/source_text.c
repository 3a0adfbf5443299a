// Reading source files, and finding words and brackets in them.
#include "source_text.h"
#include "internal.h"

#include <ctype.h>
#include <sys/stat.h>

enum { SOURCE_LIMIT = 64 << 20 };

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n')
            *from = ' ';
}

static char *past(char *text, const char *end)
{
    char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static char *past_quoted(char *text, const char *start)
{
    char quote = *text;
    if (quote == '"' && text > start && text[-1] == 'R') {
        IRL_AUTO_FREE char *end = irl_format(")%.*s\"", (int)strcspn(text + 1, "(\n"), text + 1);
        return past(text, end);
    }
    for (text++; *text && *text != quote && *text != '\n'; text++)
        text += *text == '\\' && text[1];
    return text + (*text == quote);
}

static char *past_directive(char *text)
{
    char *end = strchrnul(text, '\n');
    while (*end && (end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\')))
        end = strchrnul(end + 1, '\n');
    return end;
}

static void blank_comments_and_literals(char *start)
{
    for (char *at = start, *end; *at; at = end) {
        bool separates_digits =
            at > start && isxdigit((unsigned char)at[-1]) && at[1] && at[2] != '\'';
        if (irl_starts_with(at, "//"))
            end = past(at, "\n");
        else if (irl_starts_with(at, "/*"))
            end = past(at + 2, "*/");
        else if (*at == '"' || (*at == '\'' && !separates_digits))
            end = past_quoted(at++, start);
        else
            end = ++at;
        blank(at, end);
    }
}

const char *irl_source_text(struct irl_modules *modules, const char *path)
{
    char *text = irl_table_get(&modules->lookups, irl_hash_text(path));
    if (text)
        return text;
    IRL_AUTO_BUF contents = {0};
    struct stat status;
    bool read = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                irl_succeeded(irl_read_file(path, SOURCE_LIMIT, &contents));
    // With a space before it, the character before any word can be read.
    text = irl_arena_format(&modules->arena, " %s", read ? irl_buf_text(&contents) : "") + 1;
    blank_comments_and_literals(text);
    for (char *at = text; (at = strchr(at, '#')); at++)
        if (!irl_starts_with(irl_skip_blanks(at + 1), "pragma"))
            blank(at, past_directive(at));
    irl_table_put(&modules->lookups, irl_hash_text(path), text);
    return text;
}

const char *irl_source_of(struct irl_module *module, Dwarf_Die *die)
{
    const char *path = irl_die_file(module, die, DW_AT_decl_file);
    return path ? irl_source_text(module->owner, path) : "";
}

bool irl_source_is_current(struct irl_module *module, Dwarf_Die *die)
{
    const char *path = irl_die_file(module, die, DW_AT_decl_file);
    struct stat source, built;
    return path && module->file && stat(path, &source) == 0 && stat(module->file, &built) == 0 &&
           source.st_mtime <= built.st_mtime;
}

const char *irl_find_word(const char *from, const char *to, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = from; length && at < to && (at = memmem(at, to - at, word, length)); at++)
        if ((at == from || !irl_is_word_char(at[-1])) && !irl_is_word_char(at[length]))
            return at;
    return NULL;
}

const char *irl_skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

const char *irl_past_group(const char *open)
{
    int depth = 0;
    for (; *open; open++) {
        depth += (strchr("([{", *open) != NULL) - (strchr(")]}", *open) != NULL);
        if (depth <= 0)
            return open + 1;
    }
    return open;
}

const char *irl_next_of(const char *text, const char *stops)
{
    while (*text && !strchr(stops, *text))
        text = *text == '(' || *text == '[' ? irl_past_group(text) : text + 1;
    return text;
}

const char *irl_last_word(struct irl_arena *arena, const char *from, const char *to)
{
    while (to > from) {
        const char *start = to;
        while (start > from && irl_is_word_char(start[-1]))
            start--;
        if (start < to && !isdigit((unsigned char)*start))
            return irl_arena_strndup(arena, start, to - start);
        to = start < to ? start : to - 1;
    }
    return "";
}

const char *irl_compact_text(struct irl_arena *arena, const char *from, const char *to)
{
    IRL_AUTO_BUF text = {0};
    for (const char *at = irl_skip_blanks(from); at < to; at = irl_skip_blanks(at + 1)) {
        if (text.length && isspace((unsigned char)at[-1]) && irl_is_word_char(*at) &&
            irl_is_word_char(text.data[text.length - 1]))
            irl_buf_putc(&text, ' ');
        irl_buf_putc(&text, *at);
    }
    return irl_arena_strdup(arena, irl_buf_text(&text));
}
