// Names as a user or an engine writes them, resolved from a frame.
#include "irlens/value.h"

#include <dwarf.h>

static bool find_local_type(struct irl_frame *frame, const char *name, struct irl_found *ret)
{
    IRL_DIE_EACH(child, &frame->function)
        if (dwarf_tag(&child) != DW_TAG_variable && dwarf_tag(&child) != DW_TAG_formal_parameter &&
            irl_equal(dwarf_diename(&child), name)) {
            bool is_parameter = dwarf_tag(&child) == DW_TAG_template_type_parameter;
            *ret = (struct irl_found){frame->module, child};
            return !is_parameter || irl_die_follow(&child, DW_AT_type, &ret->die);
        }
    return false;
}

bool irl_find_from(struct irl_stop *stop, struct irl_frame *frame, enum irl_name_kind kind,
                   const char *name, struct irl_found *ret)
{
    bool in_scope = frame && frame->has_debug && !irl_starts_with(name, "::");
    if (in_scope && kind == IRL_NAME_TYPE && find_local_type(frame, name, ret))
        return true;
    // One search finds whether the name exists at all, and its nearest definition.
    struct irl_name_query query = {.kind = kind,
                                   .name = name,
                                   .any_scope = !irl_starts_with(name, "::"),
                                   .near = irl_frame_unit(frame)};
    if (!irl_modules_find(stop->modules, &query, ret))
        return false;
    query.any_scope = false;
    query.indexed_only = true;
    for (Dwarf_Die scope = in_scope ? frame->function : (Dwarf_Die){0};
         in_scope && irl_die_parent(frame->module, &scope, &scope);) {
        query.name =
            irl_arena_format(&stop->arena, "%s::%s", irl_die_name(frame->module, &scope), name);
        if (irl_modules_find(stop->modules, &query, ret))
            break;
    }
    return true;
}

static struct irl_type *builtin_named(struct irl_modules *modules, const char *name)
{
    static const struct {
        const char *name;
        enum irl_builtin which;
    } aliases[] = {{"signed char", IRL_I8}, {"unsigned char", IRL_U8},
                   {"int16_t", IRL_I16},    {"uint16_t", IRL_U16},
                   {"int32_t", IRL_I32},    {"uint32_t", IRL_U32},
                   {"int64_t", IRL_I64},    {"uint64_t", IRL_U64},
                   {"long long", IRL_I64},  {"unsigned long long", IRL_U64},
                   {"size_t", IRL_U64},     {"ssize_t", IRL_I64},
                   {"intptr_t", IRL_I64},   {"uintptr_t", IRL_U64},
                   {"ptrdiff_t", IRL_I64},  {"_Bool", IRL_BOOL}};
    for (enum irl_builtin which = IRL_VOID; which < IRL_TEXT; which++)
        if (irl_equal(name, irl_type_name(irl_type_builtin(modules, which))))
            return irl_type_builtin(modules, which);
    for (size_t i = 0; i < IRL_COUNT(aliases); i++)
        if (irl_equal(name, aliases[i].name))
            return irl_type_builtin(modules, aliases[i].which);
    return NULL;
}

static bool drop_qualifier(struct irl_buf *name, const char *word)
{
    size_t length = strlen(word);
    if (name->length <= length || !irl_ends_with(name->data, word) ||
        irl_is_word_char(name->data[name->length - length - 1]))
        return false;
    irl_buf_truncate(name, name->length - length - (name->data[name->length - length - 1] == ' '));
    return true;
}

struct irl_type *irl_type_named(struct irl_stop *stop, struct irl_frame *frame, const char *text)
{
    IRL_AUTO_BUF name = {0};
    irl_canonical_name(&name, text);
    size_t pointers = 0;
    while (name.length) {
        char last = name.data[name.length - 1];
        pointers += last == '*';
        if (last == '*' || last == '&')
            irl_buf_truncate(&name, name.length - 1);
        else if (!drop_qualifier(&name, "const") && !drop_qualifier(&name, "volatile"))
            break;
    }
    struct irl_found found;
    struct irl_type *type = name.length ? builtin_named(stop->modules, name.data) : NULL;
    if (!type && name.length && irl_find_from(stop, frame, IRL_NAME_TYPE, name.data, &found))
        type = irl_type_from_die(found.module, &found.die);
    for (; type && pointers; pointers--)
        type = irl_type_pointer_to(type);
    return type;
}
