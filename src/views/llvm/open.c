// Choosing the view of one of LLVM's classes, and reading its members.
#include "llvm.h"

#include <ctype.h>

/** Where a type has a class that there is a view for. */
struct class
{
    void (*open)(const struct irl_box *box); // NULL if it has none
    struct irl_field base;
    bool adds_members;
};

struct irl_llvm *irl_llvm_state(struct irl_viewer *viewer)
{
    struct irl_views *views = viewer->views;
    return views->llvm = views->llvm ? views->llvm : IRL_NEW(&views->arena, struct irl_llvm);
}

void irl_llvm_destroy(struct irl_llvm *llvm)
{
    if (!llvm)
        return;
    irl_table_deinit(&llvm->classes);
    irl_table_deinit(&llvm->stand_ins);
    irl_table_deinit(&llvm->ir_classes);
    irl_table_deinit(&llvm->slots.numbers);
    irl_table_deinit(&llvm->slots.done);
}

/** libLLVM.so.19.1, libLLVM-19.so and libLLVMCore.so.19.1 all give 19. */
static int version_in_name(const char *name)
{
    for (const char *at = name; irl_starts_with(name, "libLLVM") && *at; at++)
        if (strchr(".-", *at) && isdigit((unsigned char)at[1]))
            return (int)strtol(at + 1, NULL, 10);
    return 0;
}

static struct irl_module *find_library(struct irl_modules *modules)
{
    IRL_EACH(module, &modules->loaded)
        if (version_in_name((*module)->name))
            return *module;
    return NULL;
}

/** By what each version brought, among the symbols that a static link keeps. */
static int version_by_symbols(struct irl_modules *modules)
{
    if (irl_modules_object(modules, "_ZN4llvm11APFloatBase13semIEEEdoubleE"))
        return 22;
    bool before_20 = irl_modules_function(modules, "_ZN4llvm4UsernwEmj");
    return before_20 &&
                   irl_modules_function(
                       modules, "_ZN4llvm15ConstantPtrAuth23handleOperandChangeImplEPNS_5ValueES2_")
               ? 19
               : 0;
}

struct irl_llvm_build *irl_llvm_build(struct irl_viewer *viewer)
{
    struct irl_llvm_build *build = &irl_llvm_state(viewer)->build;
    struct irl_modules *modules = viewer->stop->modules;
    if (build->generation != modules->generation + 1) {
        const struct irl_module *library = find_library(modules);
        *build = (struct irl_llvm_build){
            .generation = modules->generation + 1,
            .version = library ? version_in_name(library->name) : version_by_symbols(modules),
            .packaged = library && !irl_module_embeds_debug(library),
            .epoch = irl_modules_object(modules, "_ZN4llvm23EnableABIBreakingChecksE") ? 8 : 0};
    }
    return build;
}

struct irl_value irl_box_part(const struct irl_box *box, const char *path, struct irl_type *type,
                              uint64_t offset)
{
    struct irl_value part;
    return irl_value_member(box->stop, &box->value, path, &part)
               ? part
               : irl_value_part(&box->value, type, offset);
}

uint64_t irl_box_number(const struct irl_box *box, const char *path, uint64_t offset, size_t size)
{
    struct irl_type *type = irl_type_integer(box->stop->modules, size, false);
    struct irl_value part = irl_box_part(box, path, type, offset);
    if (irl_value_kind(&part) == IRL_TYPE_STRUCT)
        part = irl_value_part(&part, type, 0);
    uint64_t number = 0;
    const char *trouble = irl_value_word(box->stop, &part, &number);
    box->node->trouble = box->node->trouble ? box->node->trouble : trouble;
    return number;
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

struct irl_value irl_llvm_std_string(struct irl_viewer *viewer, uint64_t address)
{
    bool libcxx = false;
    IRL_EACH(module, &viewer->stop->modules->loaded)
        libcxx |= irl_starts_with((*module)->name, "libc++.");
    const char *name = irl_arena_format(
        viewer->arena, "std::%s::basic_string<char, std::char_traits<char>, std::allocator<char> >",
        libcxx ? "__1" : "__cxx11");
    return irl_value_at(irl_llvm_stand_in(viewer, name, libcxx ? 24 : 32), address);
}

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

bool irl_open_llvm(struct irl_viewer *viewer, struct irl_node *node)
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
    return node->viewed; // a view clears it to decline
}
