// Reading the members of one of LLVM's classes, with or without debug info for it.
#include "llvm.h"

bool irl_llvm_is_described(struct irl_type *type)
{
    const struct irl_type *real = irl_type_real(type);
    return real->kind == IRL_TYPE_STRUCT && real->module && !real->declared_only &&
           !irl_type_layout(type)->missing_base;
}

/** Whether debug info tells that @p type has nothing at @p path. */
static bool lacks(struct irl_arena *arena, struct irl_type *type, const char *path)
{
    size_t length = strcspn(path, ".");
    const struct irl_field *field = irl_type_field(type, irl_arena_strndup(arena, path, length));
    if (!field)
        return irl_llvm_is_described(type);
    return path[length] && lacks(arena, field->type, path + length + 1);
}

void irl_box_unknown(const struct irl_box *box, struct irl_fact fact)
{
    if (!fact.class_name) {
        const char *name = irl_type_canonical(box->value.type);
        fact.class_name = irl_arena_strndup(box->viewer->arena, name, strcspn(name, "<"));
    }
    if (!box->node->trouble)
        box->node->trouble = irl_unknown_layout(box->stop, &fact);
}

struct irl_value irl_box_part(const struct irl_box *box, const char *paths, struct irl_type *type,
                              uint64_t offset)
{
    struct irl_arena *arena = box->viewer->arena;
    struct irl_value part;
    bool absent = true;
    for (const char *rest = paths; *rest; rest += *rest == ' ') {
        size_t length = strcspn(rest, " ");
        const char *path = rest[length] ? irl_arena_strndup(arena, rest, length) : rest;
        if (irl_value_member(box->stop, &box->value, path, &part))
            return part;
        absent &= lacks(arena, box->value.type, path);
        rest += length;
    }
    part = irl_value_part(&box->value, type, offset);
    if (absent) {
        irl_box_unknown(box, (struct irl_fact){.member = paths});
        part.place.trouble = box->node->trouble;
    }
    return part;
}

static uint64_t read_number(const struct irl_box *box, const struct irl_value *part)
{
    uint64_t number = 0;
    const char *trouble = irl_value_word(box->stop, part, &number);
    if (!box->node->trouble)
        box->node->trouble = trouble;
    return number;
}

uint64_t irl_box_number(const struct irl_box *box, const char *paths, uint64_t offset, size_t size)
{
    struct irl_type *type = irl_type_integer(box->stop->modules, size, false);
    struct irl_value part = irl_box_part(box, paths, type, offset);
    if (irl_value_kind(&part) == IRL_TYPE_STRUCT)
        part = irl_value_part(&part, type, 0);
    return read_number(box, &part);
}

uint64_t irl_box_member(const struct irl_box *box, const char *paths)
{
    return irl_box_number(box, paths, 0, sizeof(uint64_t));
}

uint64_t irl_box_bytes(const struct irl_box *box, uint64_t offset, size_t size)
{
    struct irl_value part =
        irl_value_part(&box->value, irl_type_integer(box->stop->modules, size, false), offset);
    return read_number(box, &part);
}

struct irl_box irl_box_inner(const struct irl_box *box, struct irl_value part)
{
    return (struct irl_box){box->viewer, box->stop, box->node, part};
}

uint64_t irl_box_address(const struct irl_box *box)
{
    if (!irl_value_in_memory(&box->value) && !box->node->trouble)
        box->node->trouble = irl_optimized_out;
    return box->value.place.address;
}

void irl_box_reject(const struct irl_box *box, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!box->node->trouble)
        box->node->trouble =
            irl_invalid(box->stop, "%s", irl_arena_vformat(box->viewer->arena, format, args));
    va_end(args);
}

void irl_box_forward(const struct irl_box *box, const struct irl_value *inner)
{
    if (box->node->trouble)
        return;
    irl_node_forward(box->viewer, box->node, inner);
    if (!box->node->key)
        box->node->type_name = NULL;
}
