// Choosing the view of one of LLVM's classes.
#include "llvm.h"

/** Where a type has a class that there is a view for. */
struct class
{
    void (*open)(const struct irl_box *box); // NULL if it has none
    struct irl_field base;
    bool adds_members;
};

static bool choose(struct class *class, const struct irl_field *base)
{
    static const struct irl_llvm_view *const tables[] = {
        irl_llvm_sequences, irl_llvm_maps,     irl_llvm_tables,  irl_llvm_lists,
        irl_llvm_scalars,   irl_llvm_pointers, irl_llvm_results, irl_llvm_iterators};
    const char *name = irl_type_canonical(base->type);
    if (!irl_starts_with(name, "llvm::"))
        return false;
    class->base = *base;
    class->open = irl_ll_is_class(name) ? irl_box_open_ir : NULL;
    for (size_t i = 0; i < IRL_COUNT(tables); i++)
        for (const struct irl_llvm_view *view = tables[i]; view->name && !class->open; view++)
            class->open = irl_llvm_is(name, view->name) ? view->open : NULL;
    return class->open;
}

static bool is_added(const struct class *class, const struct irl_field *field)
{
    struct irl_field found;
    return !irl_type_base(class->base.type, irl_type_canonical(field->owner), &found);
}

static const struct class *class_of(struct irl_viewer *viewer, struct irl_type *type)
{
    struct irl_table *classes = &irl_llvm_state(viewer)->classes;
    struct class *known = irl_table_get(classes, (uintptr_t)type), class = {0};
    if (known)
        return known;
    if (!choose(&class, &(struct irl_field){.type = type})) {
        const struct irl_layout *layout = irl_type_layout(type);
        for (size_t i = 0; i < layout->bases.count && !choose(&class, &layout->bases.at[i]);)
            i++;
        IRL_EACH(field, &layout->fields)
            class.adds_members |=
                class.open && class.open != irl_box_open_ir && is_added(&class, field);
    }
    known = irl_arena_copy(&viewer->views->arena, &class, sizeof class);
    if (!irl_interrupted())
        irl_table_put(classes, (uintptr_t)type, known);
    return known;
}

/** A class that adds members to a container shows the container as its first. */
static void derived_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct class *class = node->data;
    IRL_PUSH(viewer->arena, into,
             {.name = irl_simple_name(viewer->arena, irl_type_name(class->base.type)),
              .value = irl_value_field(viewer->stop, &node->value, &class->base)});
    IRL_EACH(field, &irl_type_layout(node->value.type)->fields)
        if (is_added(class, field))
            IRL_PUSH(
                viewer->arena, into,
                {.name = field->name, .value = irl_value_field(viewer->stop, &node->value, field)});
}

bool irl_llvm_open(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_node_ops derived_ops = {.fields = derived_fields};
    const struct class *class = class_of(viewer, irl_type_strip(node->value.type));
    if (!class->open && irl_llvm_is_stand_in(viewer, node->value.type)) {
        node->trouble =
            irl_arena_format(viewer->arena, "<incomplete type %s>",
                             irl_simple_name(viewer->arena, irl_type_name(node->value.type)));
        return true;
    }
    // A polymorphic class may really be one that adds still more.
    if (!class->open || (class->adds_members && irl_type_layout(node->value.type)->polymorphic))
        return false;
    node->viewed = true;
    if (class->adds_members) {
        node->ops = &derived_ops;
        node->data = (void *)class;
        node->object = node->real = node->value;
        node->identity = irl_value_in_memory(&node->value) ? node->value.place.address : 0;
        return true;
    }
    class->open(&(struct irl_box){viewer, viewer->stop, node,
                                  irl_value_field(viewer->stop, &node->value, &class->base)});
    if (!irl_is_unknown_layout(node->trouble))
        return node->viewed; // a view clears it to decline
    irl_open_unknown_layout(viewer, node, node->trouble);
    node->is_ir_object = class->open == irl_box_open_ir; // so a pointer to it reads as the mark too
    return true;
}
