// When two values show one object, and rows that lead back to one above them.
#include "numbers.h"

static const char back_call[] = "$back(", back_words[] = "↩ back to ";

struct irl_trail {
    uint64_t identity;
    const struct irl_trail *above;
};

uint64_t irl_identity(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (irl_is_bare_number(viewer, value))
        return 0;
    const struct irl_node *node = irl_node_object(irl_open(viewer, value));
    if (node->trouble)
        return 0;
    // What a view has made up, such as a list of operands, may carry the address of its owner.
    bool is_made_up = !node->key && (value->node || !node->object.type);
    if (!irl_node_is_ir(node) && (node->string || is_made_up))
        return 0;
    uint64_t identity = irl_node_identity(node);
    return identity && value->raw ? ~identity
                                  : identity; // the raw members are another thing to show
}

static bool is_above(const struct irl_trail *trail, uint64_t identity)
{
    while (trail && trail->identity != identity)
        trail = trail->above;
    return trail != NULL;
}

void irl_link_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *rows,
                   size_t first)
{
    struct irl_trail own = {irl_identity(viewer, &parent->value), parent->above};
    const struct irl_trail *trail =
        own.identity ? irl_arena_copy(viewer->arena, &own, sizeof own) : parent->above;
    for (size_t i = first; trail && i < rows->count && !irl_interrupted(); i++) {
        struct irl_row *row = &rows->at[i];
        row->above = trail;
        // The name of a row that always leads back says so already.
        if (row->back || row->value.raw || !is_above(trail, irl_identity(viewer, &row->value)))
            continue;
        row->value.is_ancestor = true;
        row->path = irl_arena_format(viewer->arena, "%s%s)", back_call, row->path);
    }
}

const char *irl_forward_path(struct irl_viewer *viewer, const struct irl_row *row)
{
    size_t length = strlen(row->path), before = strlen(back_call);
    bool is_wrapped = row->value.is_ancestor && irl_starts_with(row->path, back_call) &&
                      row->path[length - 1] == ')';
    if (is_wrapped)
        return irl_arena_strndup(viewer->arena, row->path + before, length - before - 1);
    return row->path;
}

// A pointer's address stays in front.
const char *irl_ancestor_summary(struct irl_viewer *viewer, const char *summary)
{
    const char *gap = irl_starts_with(summary, "0x") ? strchr(summary, ' ') : NULL;
    int before = gap ? (int)(gap + 1 - summary) : 0;
    IRL_AUTO_BUF text = {0};
    irl_buf_printf(&text, "%.*s%s%s", before, summary, back_words, summary + before);
    irl_buf_shorten(&text, IRL_SUMMARY_LIMIT);
    return irl_arena_strdup(viewer->arena, text.data);
}
