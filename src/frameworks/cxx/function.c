// std::function: which function, lambda or functor it holds, and where that is in the source.
#include "std.h"

#include <dwarf.h>

enum { IN_PLACE_SIZE = 16 };

// libc++'s object has these virtual functions: two destructors, two to clone, two to destroy.
enum { CALL_OPERATOR_SLOT = 6 };

// It follows the vtable pointer.
static const struct irl_fact held_callable = {"std::__function::__func", "__func_ __f_",
                                              .derive = irl_std_from_abi, .candidates = {8, 8}};

struct callable {
    struct irl_value value;
    uint64_t invoker; // the function that calls it
    const char *name; // of its type, if a symbol gives that and no debug info does
};

// libstdc++ keeps a small callable in place if copying its bytes copies it.
static bool is_in_place(struct irl_viewer *viewer, const struct irl_std_origin *origin,
                        struct irl_type *type)
{
    uint64_t stated;
    if (irl_type_size(type) > IN_PLACE_SIZE || irl_type_alignment(type) > IRL_STD_WORD)
        return false;
    if (origin->type)
        IRL_EACH(base, &irl_type_layout(origin->type)->bases)
            IRL_DIE_EACH(child, &base->type->die)
                if (irl_equal(dwarf_diename(&child), "__stored_locally") &&
                    irl_die_constant(&child, &stated))
                    return stated;
    return irl_type_copies_trivially(viewer->arena, type);
}

static const char *find_in_libstdcxx(struct irl_viewer *viewer, const struct irl_std_object *object,
                                     struct callable *ret)
{
    enum { STORAGE, MANAGER, INVOKER };
    struct irl_std_origin origin;
    ret->invoker = object->words[INVOKER];
    if (!object->words[MANAGER])
        return irl_null;
    if (!irl_modules_is_code(viewer->stop->modules, object->words[MANAGER]) ||
        !irl_modules_is_code(viewer->stop->modules, ret->invoker))
        return irl_std_unconstructed(viewer, object);
    if (!irl_std_origin_of_function(viewer, ret->invoker, &origin) &&
        !irl_std_origin_of_function(viewer, object->words[MANAGER], &origin))
        return NULL;
    size_t index = irl_equal(origin.name, "_Function_handler");
    struct irl_type *type = irl_std_origin_argument(viewer, &origin, index);
    ret->name = irl_std_argument_text(viewer, origin.arguments, index);
    if (type)
        ret->value = is_in_place(viewer, &origin, type)
                         ? irl_std_member(object, STORAGE, type)
                         : irl_value_at(type, object->words[STORAGE]);
    return NULL;
}

static const char *find_in_libcxx(struct irl_viewer *viewer, const struct irl_std_object *object,
                                  struct callable *ret)
{
    uint64_t holder = object->words[0], vtable = irl_std_word(viewer, holder);
    struct irl_std_origin origin;
    if (!holder)
        return irl_null;
    ret->invoker = irl_std_word(viewer, vtable + CALL_OPERATOR_SLOT * (uint64_t)IRL_STD_WORD);
    if (!irl_modules_is_code(viewer->stop->modules, ret->invoker))
        return irl_std_unconstructed(viewer, object);
    if (!irl_std_origin_of_vtable(viewer, vtable, &origin) || !irl_equal(origin.name, "__func"))
        return NULL;
    struct irl_type *type = irl_std_origin_argument(viewer, &origin, 0);
    ret->name = irl_std_argument_text(viewer, origin.arguments, 0);
    struct irl_finding place = irl_std_settle(viewer, object->class, &held_callable, origin.type);
    if (!irl_finding_has_value(&place))
        return irl_unknown_layout(viewer->stop, &held_callable);
    if (type && place.source != IRL_FACT_DESCRIBED)
        place.value = irl_std_align(place.value, irl_type_alignment(type));
    if (type)
        ret->value = irl_value_at(type, holder + place.value);
    return NULL;
}

static struct callable callable_of(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    struct callable callable = {0};
    const char *trouble =
        (object->class->libcxx ? find_in_libcxx : find_in_libstdcxx)(viewer, object, &callable);
    if (trouble)
        callable.value = irl_value_trouble(viewer->stop, trouble);
    return callable;
}

static struct irl_value function_target(struct irl_viewer *viewer,
                                        const struct irl_std_object *object)
{
    struct callable callable = callable_of(viewer, object);
    return callable.value.type ? callable.value : object->value;
}

// ---- Its place in the source ----

static bool declared_at(struct irl_module *module, Dwarf_Die *die, struct irl_line *ret)
{
    *ret = (struct irl_line){.file = irl_die_file(module, die, DW_AT_decl_file),
                             .line = (int)irl_die_number(die, DW_AT_decl_line, 0)};
    return ret->file && ret->line;
}

// g++ gives a lambda's code no declaration.
static bool line_at(struct irl_viewer *viewer, uint64_t address, struct irl_line *ret)
{
    struct irl_module *module = irl_modules_at(viewer->stop->modules, address);
    Dwarf_Die function;
    return module && ((irl_module_function_at(module, address, &function) &&
                       declared_at(module, &function, ret)) ||
                      irl_module_line_at(module, address, 0, ret));
}

static bool code_of(struct irl_viewer *viewer, struct irl_module *module, Dwarf_Die *function,
                    struct irl_line *ret)
{
    Dwarf_Addr start;
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(dwarf_attr(function, DW_AT_linkage_name, &attribute));
    if (dwarf_entrypc(function, &start) == 0)
        return line_at(viewer, start + module->bias, ret);
    return symbol && line_at(viewer, irl_module_function(module, symbol), ret);
}

static bool class_source(struct irl_viewer *viewer, struct irl_type *type, struct irl_line *ret)
{
    if (!type->module)
        return false;
    IRL_DIE_EACH(child, &type->die)
        if (irl_starts_with(dwarf_diename(&child), "operator()") &&
            (code_of(viewer, type->module, &child, ret) || declared_at(type->module, &child, ret)))
            return true;
    if (declared_at(type->module, &type->die, ret))
        return true;
    IRL_DIE_EACH(child, &type->die) // a capture
        if (declared_at(type->module, &child, ret))
            return true;
    return false;
}

// ---- Its text ----

static const char *function_name(struct irl_viewer *viewer, uint64_t address)
{
    const char *symbol = irl_modules_symbol_at(viewer->stop->modules, address, NULL);
    if (symbol)
        return irl_demangle(viewer->arena, symbol);
    return irl_arena_format(viewer->arena, "the function at 0x%" PRIx64, address);
}

// What a std::function holds, as its row shows it.
struct held {
    const char *name;
    struct irl_line source;
    bool has_source;
};

static void print_callable(struct irl_printer *printer, struct irl_node *node)
{
    irl_print(printer, ((const struct held *)node->data)->name);
    if (!irl_node_fields(irl_printer_viewer(printer), node)->count)
        return;
    irl_print(printer, " {");
    irl_print_list(printer, node, (struct irl_list_style){.fields = true});
    irl_print(printer, "}");
}

static const struct irl_line *held_source(struct irl_viewer *viewer, const struct irl_node *node)
{
    (void)viewer;
    const struct held *held = node->data;
    return held->has_source ? &held->source : NULL;
}

static void name_class(struct irl_viewer *viewer, struct irl_type *type, struct held *held)
{
    held->has_source = class_source(viewer, type, &held->source);
    if (!irl_type_is_closure(type))
        held->name = irl_simple_name(viewer->arena, irl_type_name(type));
    else if (held->has_source)
        held->name = irl_arena_format(viewer->arena, "lambda at %s:%d",
                                      irl_basename(held->source.file), held->source.line);
    else
        held->name = "lambda";
}

static const char *open_function(struct irl_viewer *viewer, struct irl_node *node,
                                 const struct irl_std_object *object)
{
    static const struct irl_node_ops ops = {.print = print_callable, .source = held_source};
    struct callable callable = callable_of(viewer, object);
    if (callable.value.place.trouble)
        return callable.value.place.trouble;
    struct irl_type *type = callable.value.type ? irl_type_real(callable.value.type) : NULL;
    struct held *held = IRL_NEW(viewer->arena, struct held);
    held->name = callable.name ? callable.name : function_name(viewer, callable.invoker);
    uint64_t address = 0;
    if (!type) {
        node->note = "no debug info describes what this function holds";
    } else if (type->kind == IRL_TYPE_STRUCT) {
        node->object = callable.value;
        name_class(viewer, type, held);
    } else if (!irl_value_read(viewer->stop, &callable.value, &address, sizeof address) &&
               irl_modules_is_code(viewer->stop->modules, address)) {
        held->has_source = line_at(viewer, address, &held->source);
        held->name = function_name(viewer, address);
    }
    node->ops = &ops;
    node->data = held;
    return NULL;
}

const struct irl_std_template irl_std_functions[] = {
    {"function",
     IRL_LIBSTDCXX,
     IRL_STD_FUNCTION,
     open_function,
     {"?_M_functor @0", "_M_manager @16", "_M_invoker @24"},
     function_target},
    {"function", IRL_LIBCXX, IRL_STD_FUNCTION, open_function, {"__f_.__f_ @32"}, function_target},
    {NULL},
};
