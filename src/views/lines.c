// A text as a row for each line, for editors that show one line of a value and have no tabs.
#include "internal.h"

irl_strings irl_line_starts(struct irl_arena *arena, const char *text)
{
    irl_strings starts = {0};
    for (const char *line = text; *line; line += *line == '\n') {
        IRL_PUSH(arena, &starts, line);
        line = strchrnul(line, '\n');
    }
    return starts;
}

struct irl_entry irl_line_entry(struct irl_viewer *viewer, const char *start)
{
    const char *line = irl_arena_strndup(viewer->arena, start, strcspn(start, "\n"));
    return (struct irl_entry){.value = irl_words(viewer, line)};
}

static struct irl_entry line_at(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    return irl_line_entry(viewer, ((irl_strings *)node->data)->at[index]);
}

static void print_count(struct irl_printer *printer, struct irl_node *node)
{
    irl_printf(printer, "%" PRIu64 " line%s", node->count, node->count == 1 ? "" : "s");
}

struct irl_error *irl_builtin_lines(const struct irl_builtin_call *call, struct irl_value *ret)
{
    static const struct irl_node_ops ops = {.print = print_count, .element = line_at};
    const char *text = irl_node_text(call->node);
    if (call->node->trouble)
        return irl_fail_on(call->node->trouble, "$lines: the value");
    if (!text || call->node->labelled)
        text = irl_document(call->viewer, call->subject);
    irl_strings *starts = IRL_NEW(call->viewer->arena, irl_strings);
    *starts = irl_line_starts(call->viewer->arena, text);
    *ret = irl_node_value(call->viewer,
                          (struct irl_node){.ops = &ops, .data = starts, .count = starts->count});
    return NULL;
}
