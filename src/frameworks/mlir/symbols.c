// The C++ classes of types, attributes and ops, as the program's symbols name them.
#include "memory.h"

const char *irl_mlir_argument_in(struct irl_arena *arena, const char *text, const char *template,
                                 size_t index)
{
    const char *argument = text ? strstr(text, template) : NULL;
    if (!argument)
        return NULL;
    argument += strlen(template);
    for (; index; index--) {
        argument = irl_argument_end(argument);
        if (*argument != ',')
            return NULL;
        argument += strspn(argument, ", ");
    }
    const char *end = irl_argument_end(argument);
    if (end > argument && end[-1] == ' ') // as in `A<B<C> >`
        end--;
    return irl_arena_strndup(arena, argument, end - argument);
}

const char *irl_mlir_class_of_id(struct irl_mlir *mlir, uint64_t id)
{
    const char *symbol = irl_modules_symbol_at(mlir->stop->modules, id, NULL);
    if (!symbol)
        return NULL;
    const char *text =
        irl_demangle(mlir->arena, irl_arena_strndup(mlir->arena, symbol, strcspn(symbol, "@")));
    const char *name = irl_mlir_argument_in(mlir->arena, text, "mlir::detail::TypeIDResolver<", 0);
    const char *inline_id = strstr(text, "::resolveTypeID()::id");
    return name || !inline_id ? name : irl_arena_strndup(mlir->arena, text, inline_id - text);
}

const struct irl_mlir_op_class *irl_mlir_op_class(struct irl_mlir *mlir,
                                                  const struct irl_mlir_name *name)
{
    uint64_t vtable = irl_mlir_word(mlir, name->address);
    struct irl_mlir_op_class *class = irl_table_get(&mlir->op_classes, vtable);
    if (class)
        return class;
    struct irl_arena *lasting = &mlir->viewer->views->arena;
    class = IRL_NEW(lasting, struct irl_mlir_op_class);
    class->name = irl_mlir_argument_in(lasting, irl_class_of_vtable(mlir->stop, vtable),
                                       "mlir::RegisteredOperationName::Model<", 0);
    if (class->name) {
        class->unit = irl_mlir_unit_at(mlir, irl_mlir_word(mlir, vtable));
        const char *simple = irl_simple_name(mlir->arena, class->name);
        int scope = (int)(strlen(class->name) - strlen(simple));
        const char *generated =
            irl_arena_format(mlir->arena, "%.*sdetail::%sGenericAdaptorBase::Properties", scope,
                             class->name, simple);
        class->properties = irl_mlir_described(mlir, generated, class->unit);
        if (!class->properties && class->unit)
            class->properties = irl_mlir_described(
                mlir, irl_arena_format(mlir->arena, "%s::Properties", class->name), class->unit);
    }
    if (!irl_interrupted())
        irl_table_put(&mlir->op_classes, vtable, class);
    return class;
}
