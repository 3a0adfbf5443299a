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

const char *irl_bare_number_text(struct irl_viewer *viewer, struct irl_arena *arena,
                                 const struct irl_value *value, bool hex)
{
    if (!irl_is_bare_number(viewer, value))
        return NULL;
    IRL_AUTO_BUF text = {0};
    const char *trouble = irl_value_format(viewer->stop, value, hex || viewer->hex, &text);
    if (trouble)
        return trouble;
    // An enumerator's name may be too long for a row, or not be UTF-8.
    for (size_t i = 0; i < text.length; i++)
        if ((signed char)text.data[i] < ' ' || i >= IRL_SUMMARY_LIMIT)
            return NULL;
    return irl_arena_strndup(arena, text.data, text.length);
}
