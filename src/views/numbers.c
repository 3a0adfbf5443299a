#include "numbers.h"

#include "rules/rules.h"

bool irl_is_bare_number(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (value->node || value->place.trouble)
        return false;
    enum irl_type_kind kind = irl_value_kind(value);
    struct irl_rules *rules = viewer->views->rules;
    return irl_kind_is_number(kind) &&
           !(rules->own.count && irl_view_for(rules, value->type, NULL));
}

bool irl_add_bare_number(struct irl_viewer *viewer, struct irl_buf *into,
                         const struct irl_value *value, bool hex)
{
    size_t start = into->length;
    bool fits = irl_is_bare_number(viewer, value) &&
                !irl_value_format(viewer->stop, value, hex || viewer->hex, into);
    // An enumerator's name may be too long for a row, or not be UTF-8.
    for (size_t i = start; fits && i < into->length; i++)
        fits = (signed char)into->data[i] >= ' ' && i - start < IRL_SUMMARY_LIMIT;
    if (!fits && into->length > start)
        irl_buf_truncate(into, start);
    return fits;
}

const char *irl_bare_number_text(struct irl_viewer *viewer, struct irl_arena *arena,
                                 const struct irl_value *value, bool hex)
{
    IRL_AUTO_BUF text = {0};
    if (!irl_add_bare_number(viewer, &text, value, hex))
        return NULL;
    return irl_arena_strndup(arena, text.data, text.length);
}
