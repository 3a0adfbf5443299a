// An object's real class. Its deleter's symbol names the class, and its type index is the check:
// a deleter can be null, stripped, or shared with another class by identical code folding.
#include "../rules/rules.h"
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
    size_t length = strlen(simple) - (irl_ends_with(simple, "Node")  ? 4
                                      : irl_ends_with(simple, "Obj") ? 3
                                                                     : 0);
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
static void list_fields(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_tvm_shape *shape)
{
    shape->shown = irl_type_make_struct(stop->modules, shape->type_name, tvm->header.size);
    IRL_EACH(field, &irl_type_layout(shape->real)->fields) {
        struct irl_field shown = *field;
        shown.offset -= shape->header_offset;
        if (shown.offset < tvm->header.size || field->hop)
            continue;
        // clang may only declare a member's class, which reflection can still describe.
        if (irl_type_strip(field->type)->declared_only && tvm->table == IRL_TVM_FFI)
            IRL_EACH(reflected,
                     &irl_type_layout(irl_tvm_reflected(tvm, stop, shape->class))->fields)
                if (reflected->offset == shown.offset)
                    shown.type = reflected->type;
        IRL_PUSH(&stop->modules->arena, &shape->shown->layout->fields, shown);
    }
}

// A program that writes `i * 4` never names MulNode, so its debug info lacks the class. In every
// classic release an operator adds only its operands to PrimExprNode.
static bool add_operands(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_tvm_shape *shape)
{
    static const char operators[] =
        " Add Sub Mul Div Mod FloorDiv FloorMod Min Max EQ NE LT LE GT GE And Or Not ";
    const struct irl_tvm_class *class = shape->class;
    if (!shape->real || !irl_equal(irl_type_name(shape->real), "tvm::PrimExprNode") ||
        !irl_starts_with(class->key, "tir.") ||
        !strstr(operators, irl_arena_format(&stop->arena, " %s ", class->kind)))
        return false;
    uint64_t first = irl_type_size(shape->real) - shape->header_offset;
    irl_type_add_field(shape->shown, "a", tvm->handle, first);
    if (!irl_equal(class->kind, "Not"))
        irl_type_add_field(shape->shown, "b", tvm->handle, first + tvm->handle->size);
    return true;
}

static void describe(struct irl_tvm *tvm, struct irl_stop *stop, struct irl_tvm_shape *shape,
                     const char *name, uint64_t deleter)
{
    struct irl_module *module = irl_modules_at(stop->modules, deleter);
    bool described =
        take_debug_info(stop, shape, name, name ? irl_module_unit_at(module, deleter) : NULL);
    if (!described && tvm->table == IRL_TVM_FFI) {
        shape->shown = irl_tvm_reflected(tvm, stop, shape->class);
        if (shape->class->misread)
            shape->note = "irlens does not know how this release describes its classes, so fields "
                          "are missing";
        return;
    }
    struct irl_tvm_class *base = shape->class;
    while (!shape->real && tvm->table && (base = irl_tvm_parent(tvm, stop, base)))
        take_debug_info(stop, shape, class_by_index(tvm, stop, base->index), NULL);
    if (shape->real)
        list_fields(tvm, stop, shape);
    else
        shape->shown = irl_tvm_reflected(tvm, stop, shape->class);
    if (!described && !add_operands(tvm, stop, shape) && !shape->note)
        shape->note = irl_arena_format(
            tvm->arena, "no debug info describes %s, so %s%s; a debug build of TVM has the rest",
            shape->type_name,
            shape->real ? "these are the fields of its base " : "its fields are missing",
            shape->real ? irl_type_name(shape->real) : "");
}

// Only the module that made the map can tell how it was built.
static void learn_map_layout(struct irl_tvm *tvm, struct irl_stop *stop, const char *name,
                             uint64_t deleter)
{
    struct irl_unit *unit = irl_module_unit_at(irl_modules_at(stop->modules, deleter), deleter);
    struct irl_type *type = name && unit ? irl_modules_find_type(stop->modules, name, unit) : NULL;
    tvm->maps_have_marker |= type && irl_type_field(type, "state_marker");
}

const struct irl_tvm_shape *irl_tvm_shape(struct irl_tvm *tvm, struct irl_stop *stop,
                                          uint32_t index, uint64_t deleter)
{
    uint64_t key = deleter ^ (uint64_t)index << 47;
    const struct irl_tvm_shape *known = irl_table_get(&tvm->shapes, key);
    if (known && known->generation == stop->modules->generation)
        return known;
    struct irl_tvm_shape shape = {.class = irl_tvm_class(tvm, stop, index),
                                  .generation = stop->modules->generation};
    if (tvm->table && !shape.class)
        return NULL;
    irl_strings candidates = irl_deleter_classes(stop, deleter, deleter_templates);
    const char *name;
    if (shape.class) {
        name = choose_name(tvm, stop, &shape, &candidates);
    } else {
        shape.class = class_by_name(tvm, stop, index, &candidates, &shape);
        name = shape.type_name;
    }
    shape.type_name = irl_arena_strdup(tvm->arena, name ? name : shape.class->key);
    if (!irl_tvm_container(shape.class->key))
        describe(tvm, stop, &shape, name, deleter);
    else if (irl_equal(shape.class->kind, "Map"))
        learn_map_layout(tvm, stop, name, deleter);
    // Text from only some of the fields could leave out what matters.
    bool has_text = shape.real || !shape.class->misread;
    shape.rule = shape.real ? irl_rules_for_type(tvm->views->rules, shape.real) : NULL;
    for (struct irl_tvm_class *class = shape.class; has_text && class && !shape.rule;) {
        shape.rule = irl_rules_for_key(tvm->views->rules, class->key);
        class = shape.rule || !shape.shown ? NULL : irl_tvm_parent(tvm, stop, class);
    }
    struct irl_tvm_shape *kept = irl_arena_copy(tvm->arena, &shape, sizeof shape);
    if (!irl_interrupted())
        irl_table_put(&tvm->shapes, key, kept);
    return kept;
}
