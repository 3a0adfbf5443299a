// The copies of LLVM in a process, and the debug info of their classes.
#include "ir.h"

static bool holds_llvm(struct irl_module *module)
{
    return irl_module_function(module, "_ZN4llvm5ValueC2EPNS_4TypeEj");
}

static struct irl_ll_copy *copy_in(struct irl_viewer *viewer, struct irl_module *module)
{
    struct irl_llvm *llvm = irl_llvm_state(viewer);
    void *known = irl_table_get(&llvm->copy_in_module, (uintptr_t)module);
    if (known)
        return known == llvm ? NULL : known;
    struct irl_ll_copy *copy = NULL;
    if (!module || holds_llvm(module)) {
        copy = IRL_NEW(&viewer->views->arena, struct irl_ll_copy);
        copy->module = module;
    }
    irl_table_put(&llvm->copy_in_module, (uintptr_t)module, copy ? (void *)copy : llvm);
    return copy;
}

const irl_ll_copy_list *irl_ll_copies(struct irl_viewer *viewer)
{
    struct irl_llvm *llvm = irl_llvm_state(viewer);
    struct irl_modules *modules = viewer->stop->modules;
    if (llvm->copies_generation == modules->generation + 1)
        return &llvm->copies;
    llvm->copies_generation = modules->generation + 1;
    llvm->copies.count = 0;
    IRL_EACH(module, &modules->loaded)
        if (copy_in(viewer, *module))
            IRL_PUSH(&viewer->views->arena, &llvm->copies, copy_in(viewer, *module));
    if (!llvm->copies.count)
        IRL_PUSH(&viewer->views->arena, &llvm->copies, copy_in(viewer, NULL));
    return &llvm->copies;
}

/** Where LLVM's own code tells the layouts, it is not worth reading all debug info for them. */
static bool is_packaged(struct irl_viewer *viewer)
{
    bool packaged = true;
    IRL_EACH(copy, irl_ll_copies(viewer))
        packaged &= (*copy)->module && !irl_module_embeds_debug((*copy)->module);
    return packaged;
}

struct irl_type *irl_ll_class(struct irl_viewer *viewer, const char *name)
{
    struct irl_table *classes = &irl_llvm_state(viewer)->ir_classes;
    struct irl_type *type = irl_table_get(classes, irl_hash_text(name));
    if (type)
        return type;
    struct irl_name_query query = {.kind = IRL_NAME_TYPE,
                                   .name = IRL_JOIN(viewer->arena, "llvm::", name),
                                   .indexed_only = is_packaged(viewer)};
    struct irl_found found;
    if (irl_modules_find(viewer->stop->modules, &query, &found))
        type = irl_type_from_die(found.module, &found.die);
    else
        type = irl_llvm_stand_in(viewer, query.name, 0);
    if (!irl_interrupted())
        irl_table_put(classes, irl_hash_text(name), type);
    return type;
}

struct irl_type *irl_ll_described(struct irl_ll *ll, const char *name)
{
    struct irl_type *type = irl_ll_class(ll->viewer, name);
    bool is_only_copy = irl_ll_copies(ll->viewer)->count == 1;
    return type->module && (is_only_copy || type->module == ll->copy->module) ? type : NULL;
}

uint64_t irl_ll_function(struct irl_stop *stop, struct irl_module *module, const char *symbol)
{
    uint64_t address = module ? irl_module_function(module, symbol) : 0;
    return address ? address : irl_modules_function(stop->modules, symbol);
}

struct irl_value irl_ll_pointer(struct irl_viewer *viewer, const char *class, uint64_t address)
{
    return irl_value_from_bits(viewer->stop, irl_type_pointer_to(irl_ll_class(viewer, class)),
                               address);
}
