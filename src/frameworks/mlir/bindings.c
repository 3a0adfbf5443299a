// The IR that an object of MLIR's own bindings, or of Triton's, stands for.
#include "nodes.h"

#include "irlens/framework.h"

struct bound_class {
    const char *name;
    enum irl_mlir_what what;
};

// The first of the binding's classes that is in a module that fits, and among @p classes.
static const struct bound_class *find_class(const struct irl_binding *binding, const char *module,
                                            const struct bound_class *classes)
{
    IRL_EACH(class, &binding->classes)
        for (const struct bound_class *each = classes; each->name && irl_matches(module, *class);
             each++)
            if (irl_equal(strrchr(*class, '.') + 1, each->name))
                return each;
    return NULL;
}

// ---- MLIR's. Each C++ class starts with a reference to its owner, and then has its handle. ----

static const struct bound_class upstream_classes[] = {
    {"Operation", WHAT_OP},      {"OpView", WHAT_OP},       {"Module", WHAT_OP},
    {"Value", WHAT_VALUE},       {"Type", WHAT_TYPE},       {"Attribute", WHAT_ATTRIBUTE},
    {"Location", WHAT_LOCATION}, {"Block", WHAT_BLOCK},     {"Region", WHAT_REGION},
    {"AffineMap", WHAT_MAP},     {"AffineExpr", WHAT_EXPR}, {NULL}};

struct upstream_object {
    uint64_t owner, owners_binding; // the context, or the op that it is part of
    uint64_t handle;
    // Only in a PyOperation:
    uint64_t own_binding, parent;
    uint8_t is_attached, is_valid;
};

static struct upstream_object read_upstream(struct irl_stop *stop, uint64_t address)
{
    struct upstream_object object = {0};
    uint64_t first = 0;
    irl_read_word(stop, address, &first);
    if (irl_modules_at(stop->modules, first)) // a vtable
        address += sizeof first;
    irl_read_some(stop, address, &object, sizeof object);
    return object;
}

static struct irl_value unwrap_upstream(struct irl_viewer *viewer,
                                        const struct irl_binding *binding,
                                        const struct bound_class *class)
{
    struct irl_stop *stop = viewer->stop;
    struct upstream_object object = read_upstream(stop, binding->payload), op = object;
    uint64_t ops_binding = binding->object;
    if (irl_among(class->name, "OpView Value Block Region")) {
        op = read_upstream(stop, object.owner);
        ops_binding = object.owners_binding;
    }
    bool has_op = irl_among(class->name, "Operation OpView Value Block Region");
    if (has_op && op.own_binding != ops_binding)
        return irl_value_trouble(stop, "<unknown layout: the PyOperation of MLIR's bindings>");
    if (has_op && !op.is_valid)
        return irl_value_trouble(stop, irl_invalid(stop, "the bindings have invalidated its op"));
    return irl_mlir_make(irl_mlir_of(viewer), class->what,
                         irl_equal(class->name, "OpView") ? op.handle : object.handle);
}

// ---- Triton's hold MLIR's own classes. ----

static const struct bound_class triton_classes[] = {
    {"OpState", WHAT_OP_HANDLE},  {"operation", WHAT_OP},
    {"value", WHAT_VALUE},        {"type", WHAT_TYPE},
    {"function_type", WHAT_TYPE}, {"attribute", WHAT_ATTRIBUTE},
    {"location", WHAT_LOCATION},  {"block", WHAT_BLOCK},
    {"region", WHAT_REGION},      {NULL}};

static struct irl_value unwrap_triton(struct irl_viewer *viewer, const struct irl_binding *binding,
                                      enum irl_mlir_what what)
{
    uint64_t address = binding->payload;
    bool is_handle = what != WHAT_OP && what != WHAT_BLOCK && what != WHAT_REGION;
    if (is_handle && !irl_read_word(viewer->stop, binding->payload, &address))
        return irl_value_trouble(viewer->stop, irl_unreadable(viewer->stop, binding->payload));
    return irl_mlir_make(irl_mlir_of(viewer), what == WHAT_OP_HANDLE ? WHAT_OP : what, address);
}

bool irl_mlir_unwrap(struct irl_viewer *viewer, const struct irl_binding *binding,
                     struct irl_value *ret)
{
    const struct bound_class *class = find_class(binding, "*_mlir.ir.*", upstream_classes);
    if (class) {
        *ret = unwrap_upstream(viewer, binding, class);
        return true;
    }
    class = find_class(binding, "*libtriton.ir.*", triton_classes);
    if (class)
        *ret = unwrap_triton(viewer, binding, class->what);
    return class != NULL;
}
