// Types written as C++ declares them.
#include "internal.h"

enum { DEPTH_LIMIT = 32 };

static const char *declare(struct irl_arena *scratch, struct irl_type *type, const char *inner,
                           int depth);

static const char *parameters(struct irl_arena *scratch, struct irl_type *function, int depth)
{
    IRL_AUTO_BUF text = {0};
    IRL_DIE_EACH(child, &function->die) {
        int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters) ||
            irl_die_flag(&child, DW_AT_artificial))
            continue;
        if (text.length)
            irl_buf_puts(&text, ", ");
        if (tag == DW_TAG_unspecified_parameters)
            irl_buf_puts(&text, "...");
        else
            irl_buf_puts(&text,
                         declare(scratch, irl_type_of_die(function->module, &child), "", depth));
    }
    return irl_arena_strdup(scratch, irl_buf_text(&text));
}

static const char *declare_pointer(struct irl_arena *scratch, struct irl_type *type,
                                   const char *inner, int depth)
{
    const char *mark = type->qualifier ? type->qualifier : "*";
    Dwarf_Die owner;
    if (type->kind == IRL_TYPE_MEMBER_POINTER &&
        irl_die_follow(&type->die, DW_AT_containing_type, &owner))
        mark = irl_arena_format(scratch, "%s::*", irl_die_name(type->module, &owner));
    bool binds_less =
        type->target->kind == IRL_TYPE_ARRAY || type->target->kind == IRL_TYPE_FUNCTION;
    return declare(scratch, type->target,
                   irl_arena_format(scratch, binds_less ? "(%s%s)" : "%s%s", mark, inner), depth);
}

// `inner` is what the types around this one have put in the place of a variable's name.
static const char *declare(struct irl_arena *scratch, struct irl_type *type, const char *inner,
                           int depth)
{
    const char *name = ++depth > DEPTH_LIMIT ? "..." : type->name;
    const char *gap = *inner && *inner != '[' && *inner != ' ' ? " " : "";
    if (name && (!type->target || !*inner || depth > DEPTH_LIMIT || type->kind == IRL_TYPE_ENUM))
        return irl_arena_format(scratch, "%s%s%s", name, gap, inner);
    switch (type->kind) {
    case IRL_TYPE_POINTER:
    case IRL_TYPE_REFERENCE:
    case IRL_TYPE_MEMBER_POINTER:
        return declare_pointer(scratch, type, inner, depth);
    case IRL_TYPE_ARRAY:
        if (type->unbounded)
            inner = IRL_JOIN(scratch, inner, "[]");
        else
            inner = irl_arena_format(scratch, "%s[%" PRIu64 "]", inner, type->count);
        return declare(scratch, type->target, inner, depth);
    case IRL_TYPE_FUNCTION:
        return declare(scratch, type->target,
                       irl_arena_format(scratch, "%s(%s)", inner, parameters(scratch, type, depth)),
                       depth);
    default:
        break;
    }
    if (!type->qualifier)
        return irl_arena_format(scratch, "%s%s%s", irl_die_name(type->module, &type->die), gap,
                                inner);
    if (type->target->kind == IRL_TYPE_POINTER)
        return declare(scratch, type->target,
                       irl_arena_format(scratch, "%s%s%s", type->qualifier, gap, inner), depth);
    const char *plain = declare(scratch, type->target, inner, depth);
    const char *prefix = irl_arena_format(scratch, "%s ", type->qualifier);
    if (irl_starts_with(plain, prefix)) // an array and its element may both have it
        return plain;
    return IRL_JOIN(scratch, prefix, plain);
}

const char *irl_type_name(struct irl_type *type)
{
    if (!type->name) {
        IRL_AUTO_ARENA scratch = {0};
        type->name = irl_arena_strdup(&type->modules->arena, declare(&scratch, type, "", 0));
    }
    return type->name;
}

const char *irl_type_canonical(struct irl_type *type)
{
    type = irl_type_strip(type);
    if (!type->canonical) {
        IRL_AUTO_BUF canonical = {0};
        irl_canonical_name(&canonical, irl_type_name(type));
        type->canonical = irl_arena_strdup(&type->modules->arena, irl_buf_text(&canonical));
    }
    return type->canonical;
}
