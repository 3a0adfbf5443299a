// An object's real class. Its deleter's symbol names the class, and its type index is the check:
// a deleter can be null, stripped, or shared with another class by identical code folding.
#include "tvm.h"

#include <elf.h>

static const char *const deleter_templates[] = {
    "tvm::runtime::SimpleObjAllocator::Handler<",
    "tvm::runtime::SimpleObjAllocator::ArrayHandler<",
    "tvm::ffi::SimpleObjAllocator::Handler<",
    "tvm::ffi::SimpleObjAllocator::ArrayHandler<",
    "tvm::ffi::details::SimpleObjAllocator::Handler<",
    "tvm::ffi::details::SimpleObjAllocator::ArrayHandler<",
    NULL};

const char *irl_tvm_stem(struct irl_arena *arena, const char *class_name)
{
    const char *simple = irl_simple_name(arena, class_name);
    size_t length = strlen(simple);
    if (irl_ends_with(simple, "Node"))
        length -= strlen("Node");
    else if (irl_ends_with(simple, "Obj"))
        length -= strlen("Obj");
    return length ? irl_arena_strndup(arena, simple, length) : simple;
}

// Each class keeps its type index in a static whose symbol names the class.
static void read_index_symbols(struct irl_tvm *tvm, struct irl_stop *stop,
                               struct irl_module *module)
{
    static const char function[] = "::_GetOrAllocRuntimeTypeIndex()";
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (const struct irl_symbol *symbol = symbols; symbol && symbol < symbols + count; symbol++) {
        uint32_t index;
        if (symbol->type != STT_OBJECT || symbol->size != sizeof index ||
            !irl_starts_with(symbol->name, "_ZZ") ||
            !strstr(symbol->name, "_GetOrAllocRuntimeTypeIndexEvE6tindex") ||
            !irl_read(stop, symbol->address + module->bias, &index, sizeof index) || !index)
            continue;
        const char *name = irl_demangle(&stop->arena, symbol->name), *end = strstr(name, function);
        // `BinaryOpNode<AddNode>` holds the index of AddNode.
        const char *argument = end ? strstr(name, "OpNode<") : NULL;
        if (argument)
            end = irl_argument_end(name = strchr(argument, '<') + 1);
        if (end)
            irl_table_put(&tvm->named_indices, index,
                          irl_arena_strndup(tvm->arena, name, end - name));
    }
}

static const char *class_by_index(struct irl_tvm *tvm, struct irl_stop *stop, uint32_t index)
{
    if (!irl_table_get(&tvm->named_indices, index) && tvm->named_at != stop->serial) {
        IRL_EACH(module, &stop->modules->loaded)
            read_index_symbols(tvm, stop, *module);
        tvm->named_at = stop->serial;
    }
    return irl_table_get(&tvm->named_indices, index);
}

// Whether the name is plainly that of another registered class.
static bool names_another(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_tvm_class *class,
                          const char *name)
{
    const char *stem = irl_tvm_stem(&stop->arena, name);
    for (uint64_t index = irl_tvm_class_count(tvm, stop); index-- > 0;) {
        const struct irl_tvm_class *other = irl_tvm_class(tvm, stop, index);
        if (other && other != class && irl_equal(other->kind, stem))
            return true;
    }
    return false;
}

static const char *choose_name(struct irl_tvm *tvm, struct irl_stop *stop,
                               struct irl_tvm_shape *shape, const irl_strings *candidates)
{
    struct irl_tvm_class *class = shape->class;
    const char *agreeing = NULL;
    size_t agreements = 0;
    IRL_EACH(candidate, candidates)
        if (irl_equal(irl_tvm_stem(&stop->arena, *candidate), class->kind)) {
            agreeing = *candidate;
            agreements++;
        }
    if (agreements == 1)
        return agreeing;
    // A class that registers no type of its own has its parent's index, so a lone name may well
    // differ.
    if (candidates->count == 1 &&
        (irl_tvm_container(class->key) || !names_another(tvm, stop, class, candidates->at[0])))
        return candidates->at[0];
    const char *indexed =
        irl_tvm_container(class->key) ? NULL : class_by_index(tvm, stop, class->index);
    if (!indexed && candidates->count > 1)
        shape->note = irl_arena_format(
            tvm->arena,
            "its C++ class is ambiguous: %zu classes share its deleter, such as %s and %s",
            candidates->count, candidates->at[0], candidates->at[1]);
    return indexed;
}

// With no table there is no check, so only a lone name will do.
static struct irl_tvm_class *class_by_name(struct irl_tvm *tvm, struct irl_stop *stop,
                                           uint32_t index, const irl_strings *candidates,
                                           struct irl_tvm_shape *shape)
{
    const char *name =
        candidates->count == 1 ? candidates->at[0] : class_by_index(tvm, stop, index);
    struct irl_tvm_class *class = IRL_NEW(tvm->arena, struct irl_tvm_class);
    class->index = index;
    class->kind = name ? irl_tvm_stem(tvm->arena, name) : "Object";
    shape->type_name = name;
    const char *space = irl_starts_with(name, "tvm::") ? name + strlen("tvm::") : "";
    int length = strstr(space, "::") ? (int)strcspn(space, ":") : 0;
    class->key =
        irl_arena_format(tvm->arena, "%.*s%s%s", length, space, length ? "." : "", class->kind);
    if (!name)
        shape->note = irl_arena_format(
            tvm->arena, "the class of type index %u is %s, and TVM's table of types was not found",
            index,
            candidates->count ? "ambiguous, since several share its deleter"
                              : "not named by any symbol");
    return class;
}

static bool take_debug_info(struct irl_stop *stop, struct irl_tvm_shape *shape, const char *name,
                            struct irl_unit *near)
{
    struct irl_type *type = name ? irl_modules_find_type(stop->modules, name, near) : NULL;
    struct irl_field header;
    if (!type || !irl_type_base(type, "tvm::*::Object", &header) || header.hop)
        return false;
    shape->real = type;
    shape->header_offset = header.offset;
    return true;
}

// Members of the header are left to `[raw]`.
static void list_fields(struct irl_viewer *viewer, struct irl_tvm_shape *shape, uint64_t object)
{
    struct irl_modules *modules = viewer->stop->modules;
    uint64_t header_size = irl_tvm_state(viewer)->header.size;
    shape->shown = irl_type_make_struct(modules, shape->type_name, header_size);
    IRL_EACH(field, &irl_type_layout(shape->real)->fields) {
        struct irl_field shown = *field;
        shown.offset -= shape->header_offset;
        if (shown.offset < header_size || field->hop)
            continue;
        // clang may only declare a member's class, which reflection can still describe.
        if (irl_type_strip(field->type)->declared_only)
            IRL_EACH(reflected,
                     &irl_type_layout(irl_tvm_reflected(viewer, shape->class, object))->fields)
                if (reflected->offset == shown.offset)
                    shown.type = reflected->type;
        IRL_PUSH(&modules->arena, &shape->shown->layout->fields, shown);
    }
}

// Neither debug info nor TVM tells all of the class, so the nearest base that has debug info will
// do.
static void describe_in_part(struct irl_viewer *viewer, struct irl_tvm_shape *shape,
                             uint64_t object)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_stop *stop = viewer->stop;
    struct irl_tvm_class *base = shape->class;
    bool has_fields = irl_type_layout(shape->shown)->fields.count;
    while (!has_fields && !shape->real && (base = irl_tvm_parent(tvm, stop, base)))
        take_debug_info(stop, shape, class_by_index(tvm, stop, base->index), NULL);
    if (shape->real)
        list_fields(viewer, shape, object);
    const struct irl_fact *doubt = irl_tvm_reflection_doubt(viewer);
    if (doubt)
        shape->gap = irl_arena_strdup(tvm->arena, irl_unknown_layout(stop, doubt));
    else
        shape->gap = IRL_JOIN(tvm->arena, "<no debug info for ", shape->class->kind, ">");
    if (!shape->note)
        shape->note = IRL_JOIN(
            tvm->arena, "fields are missing: no debug info describes ", shape->type_name, ", and ",
            doubt ? "irlens cannot read how this TVM lists them" : "TVM does not list them",
            ". $dump() gives TVM's own text");
}

static void describe(struct irl_viewer *viewer, struct irl_tvm_shape *shape, const char *name,
                     uint64_t object, uint64_t deleter)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_module *module = irl_modules_at(stop->modules, deleter);
    struct irl_unit *unit = name ? irl_module_unit_at(module, deleter) : NULL;
    if (irl_tvm_container(shape->class->key)) {
        // Only the module that made a container can tell how it was built.
        if (unit)
            take_debug_info(stop, shape, name, unit);
    } else if (take_debug_info(stop, shape, name, unit)) {
        list_fields(viewer, shape, object);
    } else {
        shape->shown = irl_tvm_reflected(viewer, shape->class, object);
        if (!shape->class->is_whole)
            describe_in_part(viewer, shape, object);
    }
}

static const struct irl_rule *rule_for(struct irl_tvm *tvm, struct irl_stop *stop,
                                       const struct irl_tvm_shape *shape)
{
    // Text from only some of the fields could leave out what matters.
    if (shape->gap && !shape->real)
        return NULL;
    const struct irl_rule *rule = shape->real ? irl_rule_for_type(tvm->views, shape->real) : NULL;
    struct irl_tvm_class *class = shape->class;
    while (class && !rule) {
        rule = irl_rule_for_key(tvm->views, class->key);
        class = shape->shown ? irl_tvm_parent(tvm, stop, class) : NULL;
    }
    return rule;
}

const struct irl_tvm_shape *irl_tvm_shape(struct irl_viewer *viewer, uint64_t object,
                                          const struct irl_tvm_head *head)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_stop *stop = viewer->stop;
    uint64_t key = head->deleter ^ (uint64_t)head->index << 47;
    const struct irl_tvm_shape *known = irl_table_get(&tvm->shapes, key);
    if (known && known->generation == stop->modules->generation &&
        (!known->only_at || known->only_at == stop->serial))
        return known;
    struct irl_tvm_shape shape = {.class = irl_tvm_class(tvm, stop, head->index),
                                  .generation = stop->modules->generation};
    irl_strings candidates = irl_deleter_classes(stop, head->deleter, deleter_templates);
    const char *name;
    if (shape.class) {
        name = choose_name(tvm, stop, &shape, &candidates);
    } else {
        shape.class = class_by_name(tvm, stop, head->index, &candidates, &shape);
        name = shape.type_name;
    }
    shape.type_name = irl_arena_strdup(tvm->arena, name ? name : shape.class->key);
    describe(viewer, &shape, name, object, head->deleter);
    shape.rule = rule_for(tvm, stop, &shape);
    // A library that is still starting may settle at a later stop what it cannot at this one.
    if (!tvm->has_table || irl_mentions_unknown_layout(shape.gap))
        shape.only_at = stop->serial;
    struct irl_tvm_shape *kept = irl_arena_copy(tvm->arena, &shape, sizeof shape);
    if (!irl_interrupted())
        irl_table_put(&tvm->shapes, key, kept);
    return kept;
}
