// The text of a function has only numbers for attributes and metadata. Where an instruction has
// other ones after a pass, the diff is given their definitions, from LLVM's own printers.
#include "passes.h"
#include "streams.h"

enum {
    DEFINITION_LIMIT = 12, // in one diff
    NODE_DEPTH = 2,        // of the nodes that are written out inside another
    NODE_LENGTH = 300,
    HEADING_LENGTH = 100,
};

/** What one instruction or function has, on one side of the diff. */
struct owner {
    const char *function; // its text
    const struct irl_ll_attachment *first;
    size_t count;
};

struct side {
    IRL_VEC(struct owner) owners;
    struct irl_table by_address;
    struct irl_set attached; // all attributes and nodes
};

struct differ {
    struct irl_viewer *viewer;
    struct irl_module *library;
    struct irl_buf text;
    size_t added, removed;
    size_t printed; // definitions, some of which turn out to be alike
};

// ---- The number that the text has for each ----

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

// The lines of the instruction at @p position, or the function's first. The further lines of an
// instruction are indented more, but for the end of a switch.
static const char *text_at(struct irl_arena *arena, const char *line, uint32_t position)
{
    while (*line && !irl_starts_with(line, "define ") && !irl_starts_with(line, "declare "))
        line = next_line(line);
    for (uint32_t passed = 0; *line && passed < position;) {
        line = next_line(line);
        passed += irl_starts_with(line, "  ") && !strchr(" ];", line[2]);
    }
    const char *end = next_line(line);
    while (position && (irl_starts_with(end, "  ]") ||
                        (irl_starts_with(end, "   ") && !irl_starts_with(end, "    #dbg_"))))
        end = next_line(end);
    line += strspn(line, " ");
    return irl_arena_strndup(arena, line, end - line);
}

// Such as `#3`, or `!prof !7`. Those come last in a line, so they are counted from its end.
static const char *number_in(struct irl_arena *arena, const char *text, char sigil, size_t later)
{
    for (size_t at = strlen(text); at-- > 1;) {
        size_t digits = strspn(text + at + 1, "0123456789"), start = at;
        if (text[at] != sigil || text[at - 1] != ' ' || !digits)
            continue;
        if (sigil == '!')
            for (start--; start && text[start - 1] != ' ';)
                start--;
        if (!irl_starts_with(text + start, "!dbg ") && !later--)
            return irl_arena_strndup(arena, text + start, at + 1 + digits - start);
    }
    return NULL;
}

// ---- Their definitions ----

// Those of parameters and results are in the function's text, so a number stands for the others.
static const char *attributes_text(const struct differ *differ, uint64_t list)
{
    static const char opening[] = "{ function => ";
    struct irl_stop *stop = differ->viewer->stop;
    struct irl_stream_print print = {
        irl_ll_function(stop, differ->library, "_ZNK4llvm13AttributeList5printERNS_11raw_ostreamE"),
        list, .is_handle = true};
    const char *text, *start;
    if (irl_interpret_print(stop, &print, &text) || !(start = strstr(text, opening)))
        return irl_arena_format(&stop->arena, "<attributes at 0x%" PRIx64 ">", list);
    start += strlen(opening);
    return irl_arena_format(&stop->arena, "{ %.*s", (int)strcspn(start, "\n"), start);
}

// With no module to number them by, LLVM writes `<0x5550> = !{<0x5560>, i32 1}`.
static void add_node(const struct differ *differ, uint64_t node, int depth, struct irl_buf *into)
{
    struct irl_stop *stop = differ->viewer->stop;
    uint64_t printer = irl_ll_function(stop, differ->library,
                                       "_ZNK4llvm8Metadata5printERNS_11raw_ostreamEPKNS_6ModuleEb");
    const char *text;
    if (irl_interpret_stream(stop, printer, node, &text))
        return irl_buf_printf(into, "<node at 0x%" PRIx64 ">", node);
    if (irl_starts_with(text, "<0x") && strstr(text, "> = "))
        text = strstr(text, "> = ") + strlen("> = ");
    bool opens =
        depth < NODE_DEPTH && (irl_starts_with(text, "!{") || irl_starts_with(text, "distinct !{"));
    for (bool is_quoted = false; *text; text++) {
        is_quoted ^= *text == '"';
        if (is_quoted || !irl_starts_with(text, "<0x") || !strchr(text, '>')) {
            irl_buf_putc(into, *text);
            continue;
        }
        uint64_t inner = strtoull(text + 1, NULL, 16);
        if (opens && inner != node && into->length < NODE_LENGTH)
            add_node(differ, inner, depth + 1, into);
        else
            irl_buf_puts(into, "!" IRL_ELLIPSIS);
        text = strchr(text, '>');
    }
}

static const char *definition_of(const struct differ *differ, const struct irl_ll_attachment *each)
{
    if (each->sort == LL_ATTRIBUTES)
        return attributes_text(differ, each->address);
    IRL_AUTO_BUF text = {0};
    add_node(differ, each->address, 0, &text);
    return irl_arena_strdup(differ->viewer->arena, irl_buf_text(&text));
}

// ---- One instruction ----

static bool has(const struct owner *owner, uint64_t address)
{
    for (size_t i = 0; owner && i < owner->count; i++)
        if (owner->first[i].address == address)
            return true;
    return false;
}

// A comment before a function lists its attributes, but for those that are strings.
static bool comments_differ(const struct owner *owner, const struct owner *other)
{
    static const char start[] = "; Function Attrs: ";
    if (!other || owner->first->position)
        return false;
    if (!irl_starts_with(owner->function, start))
        return irl_starts_with(other->function, start);
    return strncmp(owner->function, other->function, strcspn(owner->function, "\n") + 1) != 0;
}

// The lines for what @p owner has, and @p other has not. Either may be NULL.
static irl_strings lines_of(struct differ *differ, const struct owner *owner,
                            const struct owner *other)
{
    struct irl_arena *arena = differ->viewer->arena;
    irl_strings lines = {0};
    for (size_t i = 0; owner && i < owner->count; i++) {
        const struct irl_ll_attachment *each = &owner->first[i];
        if (has(other, each->address) ||
            (each->sort == LL_ATTRIBUTES && comments_differ(owner, other)))
            continue;
        size_t later = 0;
        for (size_t j = i + 1; j < owner->count; j++)
            later += owner->first[j].sort == each->sort;
        const char *number = number_in(arena, text_at(arena, owner->function, each->position),
                                       each->sort == LL_ATTRIBUTES ? '#' : '!', later);
        if (number)
            IRL_PUSH(arena, &lines, IRL_JOIN(arena, number, " = ", definition_of(differ, each)));
    }
    differ->printed += lines.count;
    return lines;
}

// Attributes are other ones even if only those of a parameter differ.
static size_t add_lines(struct irl_buf *into, char sign, const irl_strings *lines,
                        const irl_strings *others)
{
    size_t count = 0;
    IRL_EACH(line, lines) {
        bool is_same = false;
        IRL_EACH(other, others)
            is_same |= **line == '#' && irl_equal(strchr(*line, '='), strchr(*other, '='));
        if (!is_same)
            irl_buf_printf(into, "\n%c%s", sign, *line);
        count += !is_same;
    }
    return count;
}

// @param old May be NULL.
static void add_hunk(struct differ *differ, const struct owner *old, const struct owner *new)
{
    irl_strings removed = lines_of(differ, old, new), added = lines_of(differ, new, old);
    IRL_AUTO_BUF lines = {0};
    differ->removed += add_lines(&lines, '-', &removed, &added);
    differ->added += add_lines(&lines, '+', &added, &removed);
    if (!lines.length)
        return;
    const char *text = text_at(differ->viewer->arena, new->function, new->first->position);
    IRL_AUTO_BUF heading = {0};
    irl_buf_printf(&heading, "%.*s", (int)strcspn(text, "\n"), text);
    irl_buf_shorten(&heading, HEADING_LENGTH);
    irl_buf_printf(&differ->text, "\n@@ in %s @@%s", heading.data, lines.data);
}

// ---- All of them ----

static struct side side_of(struct irl_arena *arena, const struct irl_snapshot *snapshot)
{
    static const irl_ll_numbered_list none;
    const irl_ll_numbered_list *functions = snapshot->data ? snapshot->data : &none;
    struct side side = {0};
    IRL_EACH(function, functions)
        IRL_EACH(each, &function->attachments) {
            if (each == function->attachments.at || each[-1].owner != each->owner)
                IRL_PUSH(arena, &side.owners, {snapshot->edges.at[0].text + function->start, each});
            side.owners.at[side.owners.count - 1].count++;
            irl_set_add(&side.attached, each->address);
        }
    IRL_EACH(owner, &side.owners)
        irl_table_put(&side.by_address, owner->first->owner, owner);
    return side;
}

static void side_deinit(struct side *side)
{
    irl_table_deinit(&side->by_address);
    irl_set_deinit(&side->attached);
}

// Most of what a new instruction has, it has taken from an old one.
static bool has_news(struct side *old, const struct owner *owner)
{
    bool is_news = irl_table_get(&old->by_address, owner->first->owner);
    for (size_t i = 0; i < owner->count; i++)
        is_news |= irl_set_add(&old->attached, owner->first[i].address);
    return is_news;
}

// Bare IR has only the definitions of the whole module, which a change to the text renumbers.
static struct irl_diff diff_bare(struct irl_arena *arena, const struct irl_snapshot *old,
                                 const struct irl_snapshot *new)
{
    const irl_ll_numbered_list *was = old->data, *is = new->data;
    struct irl_diff diff = {""};
    if (was && is && irl_equal(old->edges.at[0].text, new->edges.at[0].text))
        irl_error_destroy(irl_diff(arena, NULL, (struct irl_diff_side){"", was->at->definitions},
                                   (struct irl_diff_side){"", is->at->definitions}, &diff));
    const char *hunks = diff.text ? strstr(diff.text, "\n@@") : NULL;
    if (!hunks)
        return (struct irl_diff){""};
    diff.text = IRL_JOIN(arena, "\n@@ in the module's attributes and metadata @@", hunks);
    return diff;
}

struct irl_diff irl_ll_diff_definitions(struct irl_viewer *viewer, const struct irl_snapshot *old,
                                        const struct irl_snapshot *new)
{
    struct differ differ = {viewer, irl_ll_unit(viewer, new->nodes.at->address, false)->library};
    if (irl_ll_recovered(differ.library))
        return diff_bare(viewer->arena, old, new);
    IRL_CLEANUP(side_deinit) struct side was = side_of(viewer->arena, old);
    IRL_CLEANUP(side_deinit) struct side is = side_of(viewer->arena, new);
    IRL_EACH(owner, &is.owners) {
        if (differ.printed >= DEFINITION_LIMIT) {
            irl_buf_puts(&differ.text, differ.text.length ? "\n@@ there may be more @@" : "");
            break;
        }
        if (has_news(&was, owner))
            add_hunk(&differ, irl_table_get(&was.by_address, owner->first->owner), owner);
    }
    const char *text = irl_arena_strdup(viewer->arena, irl_buf_text(&differ.text));
    irl_buf_deinit(&differ.text);
    return (struct irl_diff){text, differ.added, differ.removed};
}
