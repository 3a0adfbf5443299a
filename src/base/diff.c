// Unified diffs. The old side is shown as it is, and the new with its values under their old names.
#include "diff_text.h"

enum { CONTEXT = 3 };

static struct irl_diff_text split_lines(struct irl_arena *arena, const char *all)
{
    struct irl_diff_text text = {arena};
    while (*all) {
        const char *end = strchrnul(all, '\n');
        IRL_PUSH(arena, &text.lines, {all, end - all, strspn(all, " ")});
        all = *end ? end + 1 : end;
    }
    text.keys = irl_arena_alloc(arena, text.lines.count * sizeof *text.keys);
    text.partners = irl_arena_alloc(arena, text.lines.count * sizeof *text.partners);
    return text;
}

// ---- Aligning the lines ----

static void key_by_text(const struct irl_diff_text *text)
{
    for (size_t i = 0; i < text->lines.count; i++)
        text->keys[i] = irl_hash(0, text->lines.at[i].text, text->lines.at[i].length);
}

static void key_by_shown_names(const struct irl_diff_text *text)
{
    for (size_t i = 0; i < text->lines.count; i++) {
        const struct irl_diff_line *line = &text->lines.at[i];
        text->keys[i] = line->shape;
        for (uint32_t j = 0; j < line->mention_count; j++) {
            const struct irl_diff_value *value = text->mentions.at[line->first_mention + j].value;
            const char *name = value->new_name ? value->new_name : value->sigil_and_name;
            text->keys[i] =
                irl_hash(text->keys[i], name, value->new_name ? strlen(name) : value->length);
        }
    }
}

// Of a run of closing braces, the one that stays is the one that is indented as it was.
static void prefer_same_indent(const struct irl_diff_text *text, const struct irl_diff_text *other)
{
    for (uint32_t i = text->lines.count; i-- > 0;) {
        uint32_t partner = text->partners[i];
        if (partner == IRL_UNALIGNED || text->lines.at[i].indent == other->lines.at[partner].indent)
            continue;
        for (uint32_t j = i + 1; j < text->lines.count && text->partners[j] == IRL_UNALIGNED; j++)
            if (text->keys[j] == text->keys[i] &&
                text->lines.at[j].indent == other->lines.at[partner].indent) {
                text->partners[i] = IRL_UNALIGNED;
                text->partners[j] = partner;
                other->partners[partner] = j;
                break;
            }
    }
}

// For each line, the innermost line around it that has a partner.
static uint32_t *aligned_parents(const struct irl_diff_text *text)
{
    uint32_t *parents = irl_arena_alloc(text->arena, text->lines.count * sizeof *parents);
    for (size_t i = 0; i < text->lines.count; i++) {
        uint32_t parent = text->lines.at[i].parent;
        bool is_skipped = parent != IRL_UNALIGNED && text->partners[parent] == IRL_UNALIGNED;
        parents[i] = is_skipped ? parents[parent] : parent;
    }
    return parents;
}

// With no braces, only its indentation shows that a statement has left a loop that is still there.
static void unlink_moved_lines(const struct irl_diff_text *old, const struct irl_diff_text *new)
{
    const uint32_t *old_parents = aligned_parents(old), *new_parents = aligned_parents(new);
    for (uint32_t i = old->lines.count; i-- > 0;) {
        uint32_t partner = old->partners[i], parent = old_parents[i];
        if (partner == IRL_UNALIGNED || old->lines.at[i].indent == new->lines.at[partner].indent)
            continue;
        if (new_parents[partner] != (parent == IRL_UNALIGNED ? parent : old->partners[parent]))
            old->partners[i] = new->partners[partner] = IRL_UNALIGNED;
    }
}

static void align_as_ir(const struct irl_diff_syntax *syntax, struct irl_diff_text *old,
                        struct irl_diff_text *new)
{
    irl_diff_read_names(syntax, old, new);
    irl_diff_keep_names(old, new);
    key_by_shown_names(old);
    key_by_shown_names(new);
    irl_diff_align(old, new);
    prefer_same_indent(old, new);
    prefer_same_indent(new, old);
    if (syntax->has_no_braces)
        unlink_moved_lines(old, new);
}

// ---- Writing hunks ----

static void put_line(struct irl_buf *into, char sign, const struct irl_diff_text *text,
                     uint32_t index)
{
    const struct irl_diff_line *line = &text->lines.at[index];
    uint32_t done = 0;
    irl_buf_add(into, (char[]){'\n', sign}, 2);
    for (uint32_t i = 0; i < line->mention_count; i++) {
        const struct irl_diff_mention *mention = &text->mentions.at[line->first_mention + i];
        const struct irl_diff_value *value = mention->value;
        if (!value->new_name)
            continue;
        irl_buf_add(into, line->text + done, mention->start - done);
        irl_buf_puts(into, value->new_name + value->length - mention->length); // a label is bare
        done = mention->start + mention->length;
    }
    irl_buf_add(into, line->text + done, line->length - done);
}

// A place between lines, on both sides.
struct cursor {
    uint32_t old, new;
};

struct writer {
    const struct irl_diff_text *old, *new;
    struct irl_buf text;
    struct irl_diff diff;
};

static bool is_changed(const struct irl_diff_text *text, uint32_t line)
{
    return line < text->lines.count && text->partners[line] == IRL_UNALIGNED;
}

// How many lines that both sides have follow @p at.
static uint32_t common_lines(const struct writer *writer, struct cursor at)
{
    uint32_t count = 0;
    while (at.old + count < writer->old->lines.count &&
           writer->old->partners[at.old + count] == at.new + count)
        count++;
    return count;
}

static bool is_at_end(const struct writer *writer, struct cursor at)
{
    return at.old == writer->old->lines.count && at.new == writer->new->lines.count;
}

static struct cursor moved(struct cursor at, int64_t lines)
{
    return (struct cursor){at.old + lines, at.new + lines};
}

static struct cursor end_of_hunk(const struct writer *writer, struct cursor at)
{
    for (;;) {
        while (is_changed(writer->old, at.old))
            at.old++;
        while (is_changed(writer->new, at.new))
            at.new ++;
        uint32_t common = common_lines(writer, at);
        if (common > 2 * CONTEXT || is_at_end(writer, moved(at, common)))
            return moved(at, IRL_MIN(common, CONTEXT));
        at = moved(at, common);
    }
}

static void put_range(struct irl_buf *into, char sign, uint32_t start, uint32_t end)
{
    irl_buf_printf(into, " %c%" PRIu32, sign, end == start ? start : start + 1);
    if (end - start != 1)
        irl_buf_printf(into, ",%" PRIu32, end - start);
}

static void put_hunk(struct writer *writer, struct cursor at, struct cursor end)
{
    irl_buf_puts(&writer->text, "\n@@");
    put_range(&writer->text, '-', at.old, end.old);
    put_range(&writer->text, '+', at.new, end.new);
    irl_buf_puts(&writer->text, " @@");
    while (at.old < end.old || at.new < end.new) {
        if (is_changed(writer->old, at.old)) {
            put_line(&writer->text, '-', writer->old, at.old++);
            writer->diff.removed++;
        } else if (is_changed(writer->new, at.new)) {
            put_line(&writer->text, '+', writer->new, at.new ++);
            writer->diff.added++;
        } else {
            put_line(&writer->text, ' ', writer->new, at.new);
            at = moved(at, 1);
        }
    }
}

static void put_hunks(struct writer *writer)
{
    for (struct cursor at = {0};;) {
        uint32_t common = common_lines(writer, at);
        struct cursor change = moved(at, common);
        if (is_at_end(writer, change))
            return;
        at = end_of_hunk(writer, change);
        put_hunk(writer, moved(change, -(int64_t)IRL_MIN(common, CONTEXT)), at);
    }
}

static struct irl_diff diff_once(struct irl_arena *arena, const struct irl_diff_syntax *syntax,
                                 struct irl_diff_side old_side, struct irl_diff_side new_side)
{
    IRL_AUTO_ARENA scratch = {0};
    struct irl_diff_text old = split_lines(&scratch, old_side.text);
    struct irl_diff_text new = split_lines(&scratch, new_side.text);
    if (syntax) {
        align_as_ir(syntax, &old, &new);
    } else {
        key_by_text(&old);
        key_by_text(&new);
        irl_diff_align(&old, &new);
    }
    struct writer writer = {&old, &new, .diff = {""}};
    irl_buf_printf(&writer.text, "--- %s\n+++ %s", old_side.label, new_side.label);
    put_hunks(&writer);
    if (writer.diff.added || writer.diff.removed)
        writer.diff.text = irl_arena_strndup(arena, writer.text.data, writer.text.length);
    irl_buf_deinit(&writer.text);
    return writer.diff;
}

struct irl_error *irl_diff(struct irl_arena *arena, const struct irl_diff_syntax *syntax,
                           struct irl_diff_side old, struct irl_diff_side new, struct irl_diff *ret)
{
    *ret = (struct irl_diff){""};
    if (strcmp(old.text, new.text) == 0)
        return NULL;
    *ret = diff_once(arena, syntax, old, new);
    if (syntax && !*ret->text) // then names or indentation are all that there is to show
        *ret = diff_once(arena, NULL, old, new);
    return irl_interrupted() ? irl_error_create(IRL_ERROR_CANCELLED, "cancelled") : NULL;
}
