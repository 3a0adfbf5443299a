// The names that may come next in an expression.
#include "internal.h"
#include "irlens/ir_source.h"
#include "irlens/lookup.h"

enum { BASE_DEPTH_LIMIT = 32 };

struct offer {
    struct irl_arena *arena;
    irl_strings names;
    struct irl_table seen;
};

static void add(struct offer *offer, const char *name)
{
    if (irl_expr_is_name(name) && irl_unique_name(offer->arena, &offer->seen, name) == name)
        IRL_PUSH(offer->arena, &offer->names, name);
}

static void add_rows(struct irl_viewer *viewer, struct offer *offer, const struct irl_value *value)
{
    IRL_EACH(field, irl_node_fields(viewer, irl_open(viewer, value)))
        add(offer, field->name);
}

// The public methods and statics of a class and its bases. @p all adds what only `::` can name.
static void add_declared(struct offer *offer, struct irl_type *type, bool all, int depth)
{
    type = type ? irl_type_real(type) : NULL;
    if (!type || !type->module || depth > BASE_DEPTH_LIMIT ||
        (type->kind != IRL_TYPE_STRUCT && !(all && type->kind == IRL_TYPE_ENUM)))
        return;
    const char *own_name = irl_simple_name(offer->arena, irl_type_name(type));
    IRL_DIE_EACH(child, &type->die) {
        int tag = dwarf_tag(&child);
        const char *name = dwarf_diename(&child);
        bool is_enumerator = tag == DW_TAG_enumerator;
        if (!is_enumerator && !irl_die_is_public(&child, type))
            continue;
        if (tag == DW_TAG_inheritance)
            add_declared(offer, irl_type_of_die(type->module, &child), all, depth + 1);
        if (all && tag == DW_TAG_enumeration_type && !irl_die_flag(&child, DW_AT_enum_class))
            add_declared(offer, irl_type_from_die(type->module, &child), all, depth + 1);
        bool is_offered = tag == DW_TAG_subprogram || irl_die_flag(&child, DW_AT_external) ||
                          (all && tag != DW_TAG_template_type_parameter &&
                           tag != DW_TAG_template_value_parameter);
        if (!name || !is_offered || (name[0] == '_' && !is_enumerator))
            continue;
        name = irl_arena_strndup(offer->arena, name, irl_bare_name_length(name));
        if (!irl_equal(name, own_name))
            add(offer, name);
    }
}

irl_strings irl_scope_completions(struct irl_viewer *viewer, struct irl_frame *frame,
                                  const char *scope)
{
    struct offer offer = {viewer->arena};
    struct irl_meaning meaning = irl_lookup(viewer->stop, frame, scope, IRL_WANT_SCOPE);
    if (meaning.kind == IRL_MEANS_TYPE)
        add_declared(&offer, meaning.type, true, 0);
    irl_table_deinit(&offer.seen);
    return offer.names;
}

irl_strings irl_completions(struct irl_viewer *viewer, struct irl_frame *frame,
                            const struct irl_value *subject, bool arrow)
{
    struct offer offer = {viewer->arena};
    if (subject) {
        struct irl_value object = irl_value_referent(viewer->stop, subject);
        add_rows(viewer, &offer, subject);
        if (irl_value_kind(&object) == IRL_TYPE_POINTER)
            add_declared(&offer, irl_type_strip(object.type)->target, false, 0);
        else if (arrow)
            add_declared(&offer, irl_node_object(irl_open(viewer, subject))->object.type, false, 0);
        else
            add_declared(&offer, object.type, false, 0);
    } else {
        irl_builtin_names(viewer, &offer.names);
        if (viewer->ir)
            viewer->ir->add_names(viewer, frame, &offer.names);
    }
    if (!subject && frame) {
        struct irl_value locals = irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS).value, self;
        add_rows(viewer, &offer, &locals);
        if (irl_node_member(viewer, locals.node, "this", &self))
            add_rows(viewer, &offer, &self);
    }
    irl_table_deinit(&offer.seen);
    return offer.names;
}
