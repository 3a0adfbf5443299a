// Where a breakpoint with a column stops: at the first code of the statement that starts there.
// A compiler's columns point at operators and brackets, in the order of evaluation, so the source
// text says how far the statement reaches.
#include "internal.h"

enum { SOURCE_LIMIT = 16 << 20 };

/** Columns in bytes, from 1, as compilers count them. */
struct span {
    int first, last;
};

// Walks to @p bytes or to @p units of UTF-16, whichever comes first, and sets both to how far it
// got.
static void measure(const char *text, int *bytes, int *units)
{
    enum { LONGEST_CHARACTER = 4 }; // which takes two units
    int at = 0, count = 0;
    for (size_t length = strlen(text); at < *bytes && count < *units;) {
        size_t size = (size_t)at < length ? irl_utf8_size(text + at, length - at) : 1;
        at += (int)IRL_MAX(size, 1);
        count += size == LONGEST_CHARACTER ? 2 : 1;
    }
    *bytes = at;
    *units = count;
}

static const char *past_literal(const char *text)
{
    char quote = *text++;
    while (*text && *text != quote)
        text += *text == '\\' && text[1] ? 2 : 1;
    return *text ? text + 1 : text;
}

// How many bytes the whole statements before @p offset take.
static int statements_before(const char *text, int offset)
{
    const char *end = text;
    for (const char *at = text; *at && at < text + offset;) {
        bool ends_one = strchr(";{", *at) != NULL;
        at = *at == '"' || *at == '\'' ? past_literal(at) : at + 1;
        end = ends_one ? at : end;
    }
    return (int)(end - text);
}

// To the end of the statement, the argument or the condition, or to a block inside it.
static struct span span_from(const char *text, int offset)
{
    if ((size_t)offset >= strlen(text)) // the source may be missing
        return (struct span){offset + 1, INT32_MAX};
    const char *start = text + offset + strspn(text + offset, " \t{"), *end = start;
    for (int depth = 0; *end && !strchr(";{}", *end) && (depth || !strchr(",)]", *end));) {
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
        end = *end == '"' || *end == '\'' ? past_literal(end) : end + 1;
    }
    return (struct span){(int)(start - text) + 1, (int)(end - text) + 1};
}

// The first column in @p span that has code, or 0.
static int first_column(const irl_lines *places, struct span span)
{
    int first = 0;
    IRL_EACH(place, places)
        if (place->column >= span.first && place->column <= span.last &&
            (!first || place->column < first))
            first = place->column;
    return first;
}

// Like a line, a column that has no code stands for the next that has. Past the line's last
// statement, it stands for that.
static struct span span_with_code(const irl_lines *places, const char *text, int offset)
{
    int length = (int)strlen(text);
    struct span span = span_from(text, offset);
    while (!first_column(places, span) && span.last <= length)
        span = span_from(text, span.last);
    if (first_column(places, span))
        return span;
    int last = 0;
    IRL_EACH(place, places)
        last = IRL_MAX(last, place->column);
    return span_from(text, statements_before(text, last - 1));
}

// Each instance of a template, and each inlined copy, has a place of its own.
static void choose_places(struct irl_module *module, const irl_lines *places, struct span span,
                          struct irl_arena *arena, irl_lines *into)
{
    int nearest = first_column(places, span);
    IRL_AUTO_TABLE first_of_call = {0};
    IRL_VEC(uintptr_t) calls = {0};
    IRL_EACH(place, places) {
        if (!nearest || place->column < span.first || place->column > span.last)
            continue;
        uintptr_t call = (uintptr_t)irl_module_nesting_at(module, place->start, place->line).call;
        const struct irl_line *first = irl_table_get(&first_of_call, call);
        if (!first || place->start < first->start)
            irl_table_put(&first_of_call, call, place);
        if (place->column == nearest)
            IRL_PUSH(arena, &calls, call);
    }
    IRL_EACH(call, &calls)
        IRL_PUSH(arena, into, *(struct irl_line *)irl_table_get(&first_of_call, *call));
}

irl_lines irl_column_places(struct irl_session *session, const struct irl_breakpoint_spec *spec,
                            struct irl_module *module, struct irl_arena *arena, int *done_column)
{
    irl_lines places = {0}, chosen = {0};
    irl_module_find_line(module, &(struct irl_line_query){irl_basename(spec->name), spec->line},
                         arena, &places);
    for (size_t i = places.count; i-- > 0;)
        if (!irl_source_is(session, places.at[i].file, spec->name))
            IRL_REMOVE(&places, i);
    if (!places.count)
        return chosen;
    IRL_AUTO_BUF file = {0};
    irl_error_destroy(irl_read_file(spec->name, SOURCE_LIMIT, &file));
    const char *text = irl_line_start(irl_buf_text(&file), spec->line);
    text = irl_arena_strndup(arena, text, strcspn(text, "\r\n"));
    int offset = UINT16_MAX;
    measure(text, &offset, &(int){spec->column - 1});
    struct span span = span_with_code(&places, text, offset);
    *done_column = statements_before(text, span.first - 1);
    choose_places(module, &places, span, arena, &chosen);
    IRL_EACH(place, &chosen) {
        int units = INT32_MAX;
        measure(text, &(int){IRL_MIN(place->column, UINT16_MAX) - 1}, &units);
        place->column = units + 1;
        // A function on one line has its arguments only after the prologue.
        uint64_t start = 0;
        if (irl_modules_symbol_at(module->owner, place->start, &start) && start == place->start)
            place->start = irl_module_function_body(module, start);
    }
    return chosen;
}
