// Classes that hold other values in themselves: tuple, optional, variant and any.
#include "std.h"

// ---- tuple ----

// Each element is the only thing in a base whose arguments are its index and its type.
static const struct irl_field *leaf_of(struct irl_type *tuple, size_t index)
{
    IRL_EACH(base, &irl_type_layout(tuple)->bases) {
        const char *name = irl_type_canonical(base->type), *open = strchr(name, '<');
        if (!open)
            continue;
        size_t length = open - name;
        if ((memmem(name, length, "::_Head_base", strlen("::_Head_base")) ||
             memmem(name, length, "::__tuple_leaf", strlen("::__tuple_leaf"))) &&
            strtoull(open + 1, NULL, 10) == index)
            return base;
    }
    return NULL;
}

bool irl_std_tuple_element(struct irl_viewer *viewer, const struct irl_value *tuple, size_t index,
                           struct irl_value *ret)
{
    if (irl_std_is_named(viewer, irl_type_canonical(tuple->type), "pair"))
        return index < 2 && irl_value_member(viewer->stop, tuple, index ? "second" : "first", ret);
    const struct irl_field *inner = irl_type_field(tuple->type, "__base_"); // libc++'s, at offset 0
    const struct irl_field *leaf = leaf_of(inner ? inner->type : tuple->type, index);
    struct irl_type *type = leaf ? irl_std_argument(viewer, leaf->type, 1) : NULL;
    if (!type)
        return false;
    *ret = irl_value_part(tuple, type, leaf->offset);
    return true;
}

static struct irl_entry tuple_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    struct irl_entry entry = {0};
    if (!irl_std_tuple_element(viewer, node->data, index, &entry.value))
        entry.value = irl_value_trouble(viewer->stop,
                                        irl_invalid(viewer->stop, "no debug info describes it"));
    return entry;
}

static void print_tuple(struct irl_printer *printer, struct irl_node *node)
{
    irl_print(printer, "(");
    irl_print_list(printer, node, (struct irl_list_style){0});
    irl_print(printer, ")");
}

static const char *open_tuple(struct irl_viewer *viewer, struct irl_node *node,
                              const struct irl_std_object *object)
{
    static const struct irl_node_ops ops = {.print = print_tuple, .element = tuple_element};
    node->ops = &ops;
    node->data = irl_arena_copy(viewer->arena, &object->value, sizeof object->value);
    for (const char *next = object->class->arguments; *next && *next != '>'; node->count++) {
        next = irl_argument_end(next);
        next += *next == ',';
    }
    return NULL;
}

// ---- What the others share ----

// What is held names its class, since the node's own type does not.
static void show_held(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *held)
{
    irl_node_forward(viewer, node, held);
    if (held->place.trouble)
        return;
    if (!node->type_name)
        node->type_name = irl_type_name(held->type);
    if (!node->kind && !irl_open(viewer, held)->viewed && irl_value_kind(held) == IRL_TYPE_STRUCT)
        node->kind = irl_simple_name(viewer->arena, node->type_name);
}

static const char *open_held(struct irl_viewer *viewer, struct irl_node *node,
                             const struct irl_std_object *object)
{
    struct irl_value held = object->class->template->target(viewer, object);
    show_held(viewer, node, &held);
    return NULL;
}

// ---- optional ----

static struct irl_value optional_target(struct irl_viewer *viewer,
                                        const struct irl_std_object *object)
{
    struct irl_type *type = irl_std_element(viewer, object->class);
    const char *trouble;
    if (object->words[0] > 1)
        trouble = irl_std_unconstructed(viewer, object);
    else if (!object->words[0])
        trouble = irl_null;
    else if (!type)
        trouble = irl_std_undescribed(viewer, object);
    else
        trouble = NULL;
    return trouble ? irl_value_trouble(viewer->stop, trouble) : irl_std_member(object, 1, type);
}

static const char *open_optional(struct irl_viewer *viewer, struct irl_node *node,
                                 const struct irl_std_object *object)
{
    struct irl_value held = optional_target(viewer, object);
    irl_node_forward(viewer, node, &held);
    return NULL;
}

// ---- variant ----

static bool is_valueless(const struct irl_std_object *object)
{
    uint64_t size = irl_type_size(object->class->members[0].type);
    return object->words[0] == UINT64_MAX >> (64 - 8 * size);
}

static struct irl_value variant_target(struct irl_viewer *viewer,
                                       const struct irl_std_object *object)
{
    struct irl_stop *stop = viewer->stop;
    if (is_valueless(object))
        return irl_value_trouble(stop, "<valueless>");
    if (!irl_std_argument_text(viewer, object->class->arguments, object->words[0]))
        return irl_value_trouble(stop, irl_std_unconstructed(viewer, object));
    struct irl_type *type = irl_std_argument(viewer, object->class->type, object->words[0]);
    if (type)
        return irl_std_member(object, 1, type);
    return irl_value_trouble(stop, irl_std_undescribed(viewer, object));
}

static bool variant_method(struct irl_viewer *viewer, const struct irl_std_object *object,
                           const char *name, struct irl_value *ret)
{
    if (irl_equal(name, "index"))
        *ret = irl_std_size(viewer, is_valueless(object) ? UINT64_MAX : object->words[0]);
    else if (irl_equal(name, "valueless_by_exception"))
        *ret = irl_value_bool(viewer->stop, is_valueless(object));
    else
        return false;
    return true;
}

// ---- any: a function of a class that is given the type, and the value or a pointer to it ----

static struct irl_value any_target(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_std_origin origin;
    if (!object->words[0])
        return irl_value_trouble(stop, irl_null);
    if (!irl_modules_is_code(stop->modules, object->words[0]))
        return irl_value_trouble(stop, irl_std_unconstructed(viewer, object));
    struct irl_type *type = NULL;
    if (irl_std_origin_of_function(viewer, object->words[0], &origin))
        type = irl_std_origin_argument(viewer, &origin, 0);
    if (type &&
        (irl_equal(origin.name, "_Manager_internal") || irl_equal(origin.name, "_SmallHandler")))
        return irl_std_member(object, 1, type);
    if (type &&
        (irl_equal(origin.name, "_Manager_external") || irl_equal(origin.name, "_LargeHandler")))
        return irl_value_at(type, object->words[1]);
    const char *name = irl_std_argument_text(viewer, origin.arguments, 0);
    return irl_value_trouble(stop,
                             name ? irl_arena_format(viewer->arena, "<incomplete type %s>", name)
                                  : irl_std_undescribed(viewer, object));
}

const struct irl_std_template irl_std_wrappers[] = {
    {"tuple", IRL_BOTH_LIBRARIES, IRL_STD_TUPLE, open_tuple},
    {"pair", IRL_BOTH_LIBRARIES, IRL_STD_TUPLE},
    {"optional",
     IRL_BOTH_LIBRARIES,
     IRL_STD_OPTIONAL,
     open_optional,
     {"_M_payload._M_engaged __engaged_", "&_M_payload._M_payload __val_"},
     optional_target},
    {"variant",
     IRL_BOTH_LIBRARIES,
     IRL_STD_VARIANT,
     open_held,
     {"_M_index __impl_.__index __impl.__index", "&_M_u __impl_.__data __impl.__data"},
     variant_target,
     variant_method},
    {"any",
     IRL_BOTH_LIBRARIES,
     IRL_STD_ANY,
     open_held,
     {"_M_manager __h_ __h @0", "?_M_storage __s_ __s @8"},
     any_target},
    {NULL},
};
